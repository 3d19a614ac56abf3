// Command kubego holds every module that does not need Helm.
package main

import (
	"kubego/connection"
	"kubego/inventory"
	"kubego/lookup"
	"kubego/module_utils/ansible"
	"kubego/modules/k8s"
	k8scp "kubego/modules/k8s_cp"
	k8sexec "kubego/modules/k8s_exec"
	k8sinfo "kubego/modules/k8s_info"
	k8slog "kubego/modules/k8s_log"
)

func main() {
	ansible.Main([]ansible.Module{
		k8s.Module,
		k8scp.Module,
		k8sexec.Module,
		k8sinfo.Module,
		k8slog.Module,
	}, connection.Command, inventory.Script, inventory.K8s, inventory.OpenShift, lookup.K8s, lookup.ResourceName)
}
