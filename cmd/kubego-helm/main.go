// Command kubego-helm holds what needs the Helm SDK, which would slow the start of every other module.
package main

import (
	"kubego/lookup/kustomize"
	"kubego/module_utils/ansible"
	helmplugininfo "kubego/modules/helm_plugin_info"
)

func main() {
	ansible.Main([]ansible.Module{
		helmplugininfo.Module,
	}, kustomize.Lookup)
}
