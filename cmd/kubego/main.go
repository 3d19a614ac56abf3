// Command kubego holds every module that does not need Helm.
package main

import (
	"kubego/connection"
	"kubego/inventory"
	"kubego/lookup"
	"kubego/module_utils/ansible"
	"kubego/modules/k8s"
	k8sauth "kubego/modules/k8s_auth"
	k8sclusterinfo "kubego/modules/k8s_cluster_info"
	k8sconfigmap "kubego/modules/k8s_configmap"
	k8scp "kubego/modules/k8s_cp"
	k8sdrain "kubego/modules/k8s_drain"
	k8sexec "kubego/modules/k8s_exec"
	k8sinfo "kubego/modules/k8s_info"
	k8sjob "kubego/modules/k8s_job"
	k8sjsonpatch "kubego/modules/k8s_json_patch"
	k8slog "kubego/modules/k8s_log"
	k8sportforward "kubego/modules/k8s_port_forward"
	k8srollback "kubego/modules/k8s_rollback"
	k8srollout "kubego/modules/k8s_rollout"
	k8sscale "kubego/modules/k8s_scale"
	k8ssecret "kubego/modules/k8s_secret"
	k8sservice "kubego/modules/k8s_service"
	k8staint "kubego/modules/k8s_taint"
	k8stoken "kubego/modules/k8s_token"
	"kubego/modules/kubeconfig"
)

func main() {
	ansible.Main([]ansible.Module{
		k8s.Module,
		k8sauth.Module,
		k8sclusterinfo.Module,
		k8sconfigmap.Module,
		k8scp.Module,
		k8sdrain.Module,
		k8sexec.Module,
		k8sinfo.Module,
		k8sjob.Module,
		k8sjsonpatch.Module,
		k8slog.Module,
		k8sportforward.Module,
		k8srollback.Module,
		k8srollout.Module,
		k8sscale.Module,
		k8ssecret.Module,
		k8sservice.Module,
		k8staint.Module,
		k8stoken.Module,
		kubeconfig.Module,
	}, k8sportforward.Command, connection.Command, inventory.Script, inventory.K8s, inventory.OpenShift, lookup.K8s, lookup.ResourceName)
}
