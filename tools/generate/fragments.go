package main

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

const fragment = `"""%s"""


class ModuleDocFragment:
    DOCUMENTATION = r"""
%s"""
`

// addFragments documents the options of the plugins whose logic is a command of a binary.
func addFragments(files output) {
	for _, plugin := range []struct{ fragment, binary, command string }{
		{"inventory", "kubego", "k8s-inventory"},
		{"k8s_lookup", "kubego", "k8s-lookup"},
		{"kustomize_lookup", "kubego-helm", "kustomize-lookup"},
	} {
		var description ansible.Description
		runAndDecode(&description, plugin.binary, plugin.command, "--describe")
		text, err := yaml.Marshal(dict{"options": entries(description.Options, "suboptions")})
		must(err)
		files["plugins/doc_fragments/"+plugin.fragment+".py"] = fmt.Sprintf(fragment, notice, text)
	}
}
