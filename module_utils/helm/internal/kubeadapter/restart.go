package kubeadapter

import (
	"cmp"
	"slices"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/configstamp"
	"kubego/module_utils/kube"
	"kubego/module_utils/workload"
)

// stamped is restart_on_config for one object, as it is written. By then hooks have run and the release's own ConfigMaps and
// Secrets are in place. The stamp is thus no part of the stored manifest, and a rollback renews any that it finds.
func (o *Operation) stamped(ref kube.Ref, desired *kube.Object) (*kube.Object, error) {
	c := o.cluster
	if !workload.RollsOut(ref.Resource) || desired.GetAnnotations()[release.HookAnnotation] != "" ||
		!c.RestartOnConfig && (o.options.Kind != Rollback || configstamp.Of(c.stateOf(ref).object) == "") {
		return desired, nil
	}
	stamp, err := configstamp.Compute(c.ctx, c.Task, c.Client, ref, desired)
	stamp.Key.Record(cmp.Or(c.NamespaceTask, c.Task), nil)
	return stamp.On(desired), err
}

// configFirst moves workloads behind the ConfigMaps and Secrets. Helm's own order has them there, unless a List or a post-renderer upsets it.
func (o *Operation) configFirst(resources helmkube.ResourceList) helmkube.ResourceList {
	end := 0
	for i, info := range resources {
		if ref := refOf(info); o.cluster.RestartOnConfig && (ref.Is("", "ConfigMap") || ref.Is("", "Secret")) {
			end = i + 1
		}
	}
	rolls := func(info *resource.Info) bool { return workload.RollsOut(refOf(info).Resource) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(resources[:end]), rolls), resources[:end].Filter(rolls), resources[end:])
}
