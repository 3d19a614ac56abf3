package main

import (
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/sdk/generate"
	"kubego/sdk/project"
)

const fragment = `"""%s"""


class ModuleDocFragment:
    DOCUMENTATION = r"""
%s"""
`

// addFragments documents the options of the plugins whose logic is a command of a binary.
func addFragments(p *project.Project, output *generate.Output) {
	for _, plugin := range []struct{ fragment, binary, command string }{
		{"inventory", "kubego", "k8s-inventory"},
		{"k8s_lookup", "kubego", "k8s-lookup"},
		{"kustomize_lookup", "kubego-helm", "kustomize-lookup"},
	} {
		var description ansible.Description
		must(p.Ask(&description, "", plugin.binary, plugin.command, "--describe"))
		text, err := output.OptionsYAML(description.Options)
		must(err)
		output.Files["plugins/doc_fragments/"+plugin.fragment+".py"] = fmt.Sprintf(fragment, generate.Notice, text)
	}
}
