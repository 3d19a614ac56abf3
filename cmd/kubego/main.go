// Command kubego holds every module that does not need Helm.
package main

import (
	"kubego/module_utils/ansible"
	"kubego/modules/k8s"
	k8sinfo "kubego/modules/k8s_info"
)

func main() {
	ansible.Main([]ansible.Module{
		k8s.Module,
		k8sinfo.Module,
	})
}
