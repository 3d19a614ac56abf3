// Command kubego holds every module that does not need Helm.
package main

import (
	"kubego/inventory"
	"kubego/lookup"
	"kubego/module_utils/ansible"
	"kubego/modules/k8s"
	k8sinfo "kubego/modules/k8s_info"
)

func main() {
	ansible.Main([]ansible.Module{
		k8s.Module,
		k8sinfo.Module,
	}, inventory.Script, inventory.K8s, inventory.OpenShift, lookup.K8s, lookup.ResourceName)
}
