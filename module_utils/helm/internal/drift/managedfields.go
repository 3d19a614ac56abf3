package drift

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Helm 4 writes by server-side apply. To the server, a patch by "helm" and an apply by "helm" come from two
// managers, so Helm 4's next upgrade would conflict with every field that a repair has patched or created.

// appliedServerSide reports whether Helm 4 may have applied a revision. Its record cannot be read for that
// under the SQL driver, so the objects are asked too. If none can tell, the answer is yes: Helm 3 ignores field managers.
func appliedServerSide(deployed *release.Release, objects []Drift) bool {
	if _, madeByUs := fingerprint.SourceOf(deployed); madeByUs {
		return false
	}
	helmUsed := func(operation metav1.ManagedFieldsOperationType) bool {
		return slices.ContainsFunc(objects, func(object Drift) bool {
			return object.Live != nil && slices.ContainsFunc(object.Live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
				return entry.Manager == kubeadapter.FieldManager && entry.Operation == operation
			})
		})
	}
	return helmUsed(metav1.ManagedFieldsOperationApply) || !helmUsed(metav1.ManagedFieldsOperationUpdate)
}

// handOverFields records the fields that Helm's manager has patched as applied by it. It changes no value.
func handOverFields(ctx context.Context, client *kube.Client, ref kube.Ref) error {
	_, err := reconcile.Edit(ctx, client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			return nil, nil
		}
		// The patch holds the resourceVersion.
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(kubeadapter.FieldManager), kubeadapter.FieldManager)
		if err != nil || patch == nil {
			return live, err
		}
		return client.Patch(ctx, ref, types.JSONPatchType, json.RawMessage(patch), kube.WriteOptions{FieldManager: kubeadapter.FieldManager})
	})
	if err != nil {
		return fmt.Errorf("its fields could not be handed to Helm 4, whose next upgrade may need --force-conflicts: %w", err)
	}
	return nil
}
