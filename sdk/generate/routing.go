package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

const (
	requiresAnsible = ">=2.16.0"
	routingFile     = "meta/runtime.yml"
	// ownRouting is the file whose entries join the generated ones.
	ownRouting = "meta/runtime.in.yml"
)

func (g *generator) addRouting() {
	routes, groups := dict{}, dict{}
	for _, m := range g.modules {
		// Routing the action instead would leak module_defaults from one module to another.
		route := dict{"action_plugin": g.FullName() + ".run_module"}
		if d := m.Deprecated; d != nil {
			route["deprecation"] = dict{removalKey(d.Removal, "removal_version", "removal_date"): d.Removal, "warning_text": d.Why + " " + d.Alternative}
		}
		routes[m.Name] = route
		if m.Group != "" {
			members, _ := groups[m.Group].([]any)
			groups[m.Group] = append(members, m.Name)
		}
	}
	routing := dict{"action_groups": groups, "plugin_routing": dict{"modules": routes}}
	if err := g.addOwnRouting(routing); err != nil {
		g.fail(fmt.Errorf("%s: %w", g.Path(ownRouting), err))
	}
	if routing["requires_ansible"] == nil {
		routing["requires_ansible"] = requiresAnsible
	}
	g.files[routingFile] = "# " + Notice + "\n# Entries of your own go in " + ownRouting + ".\n" + plainYAML(routing)
}

func (g *generator) addOwnRouting(routing dict) error {
	data, err := os.ReadFile(g.Path(ownRouting))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var own dict
	if err := yaml.UnmarshalStrict(data, &own); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if !slices.Contains([]string{"requires_ansible", "action_groups", "plugin_routing", "import_redirection"}, key) {
			return fmt.Errorf("Ansible reads no key %s, only requires_ansible, action_groups, plugin_routing and import_redirection", key)
		}
	}
	plugins, _ := own["plugin_routing"].(dict)
	routes, _ := plugins["modules"].(dict)
	for _, m := range g.modules {
		if routes[m.Name] != nil {
			return fmt.Errorf("it routes the module %s, which still exists: delete or rename the module, or deprecate it in its Spec", m.Name)
		}
	}
	return merge(routing, own, "")
}

// merge adds keys to dictionaries and items to lists, and replaces nothing.
func merge(into, from dict, path string) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if from[key] == nil {
			continue
		}
		switch generated := into[key].(type) {
		case nil:
			into[key] = from[key]
		case dict:
			own, ok := from[key].(dict)
			if !ok {
				return fmt.Errorf("%s%s must be a dictionary", path, key)
			}
			if err := merge(generated, own, path+key+"."); err != nil {
				return err
			}
		case []any:
			own, ok := from[key].([]any)
			if !ok {
				return fmt.Errorf("%s%s must be a list", path, key)
			}
			into[key] = append(generated, own...)
		}
	}
	return nil
}
