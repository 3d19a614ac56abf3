package main

import (
	"maps"

	"kubego/module_utils/ansible"
	"kubego/tools/internal/redirects"
)

const requiresAnsible = ">=2.16.0"

func addRouting(files output, modules []module) {
	routes, groups := dict{}, map[string][]string{}
	var descriptions []ansible.Description
	for _, m := range modules {
		// Routing the action instead would leak module_defaults from one module to another.
		routes[m.Name] = dict{"action_plugin": "kubego.core.run_module"}
		if m.Group != "" {
			groups[m.Group] = append(groups[m.Group], m.Name)
		}
		descriptions = append(descriptions, m.Description)
	}
	files["meta/runtime.yml"] = toYAML(dict{"requires_ansible": requiresAnsible, "action_groups": groups, "plugin_routing": dict{"modules": routes}})

	redirected, err := redirects.Generate(descriptions)
	must(err)
	maps.Copy(files, redirected)
}
