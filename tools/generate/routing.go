package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

const requiresAnsible = ">=2.16.0"

// Each version lies just above the last release stood in for: requirements on the real collection
// are met, and ansible-galaxy does not take the redirects for a copy that is already installed.
var redirectVersions = map[string]string{"kubernetes.core": "6.5.999", "community.kubernetes": "2.0.999"}

func addRouting(files output, modules []module) {
	routes, redirected := dict{}, dict{}
	groups, compatGroups := map[string][]string{"k8s": {}, "helm": {}}, map[string][]string{"k8s": {}, "helm": {}}
	for _, m := range modules {
		// Routing the action instead would leak module_defaults from one module to another.
		routes[m.Name] = dict{"action_plugin": "kubego.core.run_module"}
		redirected[m.Name] = dict{"redirect": "kubego.core." + m.Name}
		if m.Group != "" {
			groups[m.Group] = append(groups[m.Group], m.Name)
		}
		if m.CompatGroup != "" {
			compatGroups[m.CompatGroup] = append(compatGroups[m.CompatGroup], "kubego.core."+m.Name)
		}
	}
	files["meta/runtime.yml"] = toYAML(dict{"requires_ansible": requiresAnsible, "action_groups": groups, "plugin_routing": dict{"modules": routes}})

	redirects := otherPluginRedirects()
	redirects["modules"] = redirected
	for collection, version := range redirectVersions {
		namespace, name, _ := strings.Cut(collection, ".")
		folder := "redirects/" + collection + "/"
		files[folder+"meta/runtime.yml"] = toYAML(dict{"requires_ansible": requiresAnsible, "action_groups": compatGroups, "plugin_routing": redirects})
		files[folder+"galaxy.yml"] = toYAML(dict{
			"namespace": namespace, "name": name, "version": version, "readme": "README.md", "license": []string{"Apache-2.0"},
			"description": "Redirects to kubego.core", "authors": []string{"The kubego.core maintainers"},
		})
		files[folder+"README.md"] = fmt.Sprintf("<!-- %s -->\n# %s, redirected\n\nThis collection holds no code. It sends the names of `%[2]s` to `kubego.core`, which must be installed too.\nRemove it to get the real collection back.\n", notice, collection)
	}
}

func otherPluginRedirects() dict {
	redirects := dict{}
	for _, kind := range []string{"connection", "filter", "inventory", "lookup"} {
		paths, err := filepath.Glob("plugins/" + kind + "/*.py")
		must(err)
		names := dict{}
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".py")
			names[name] = dict{"redirect": "kubego.core." + name}
			redirects[kind] = names
		}
	}
	return redirects
}
