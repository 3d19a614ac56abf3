package generate

const requiresAnsible = ">=2.16.0"

func (g *generator) addRouting() {
	routes, groups := dict{}, map[string][]string{}
	for _, m := range g.modules {
		// Routing the action instead would leak module_defaults from one module to another.
		routes[m.Name] = dict{"action_plugin": g.FullName() + ".run_module"}
		if m.Group != "" {
			groups[m.Group] = append(groups[m.Group], m.Name)
		}
	}
	g.files["meta/runtime.yml"] = toYAML(dict{"requires_ansible": requiresAnsible, "action_groups": groups, "plugin_routing": dict{"modules": routes}})
}
