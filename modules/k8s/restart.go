package k8s

import (
	"context"
	"slices"
	"strings"

	"kubego/module_utils/configstamp"
	"kubego/module_utils/kube"
	"kubego/module_utils/workload"
)

// stamp is restart_on_config for one document. A dry run tells what the pods will use, since a definition may be partial,
// and admission may add to it.
func (w *writer) stamp(ctx context.Context, client *kube.Client, ref kube.Ref, definition *kube.Object) (configstamp.Stamp, error) {
	if !w.options.RestartOnConfig || !workload.RollsOut(ref.Resource) {
		return configstamp.Stamp{}, nil
	}
	tried, err := w.reconciler.Through(client.DryRun()).Present(ctx, ref, definition)
	if err != nil || tried.After == nil {
		return configstamp.Stamp{}, err
	}
	return configstamp.Compute(ctx, w.task, client, ref, tried.After)
}

// needsEarlierWrites reports a step whose stamp must be worked out after the steps before it.
func (w *writer) needsEarlierWrites(s *step) bool {
	ref, _ := s.read.Found()
	return w.options.RestartOnConfig && workload.RollsOut(ref.Resource)
}

// isConfig reports a ConfigMap or Secret that can be written first. Kubernetes deletes a token's Secret that comes before its account.
func isConfig(object *kube.Object) bool {
	return object.GetAPIVersion() == "v1" && object.Object["type"] != "kubernetes.io/service-account-token" &&
		slices.Contains([]string{"configmap", "configmaps", "cm", "secret", "secrets"}, strings.ToLower(object.GetKind()))
}
