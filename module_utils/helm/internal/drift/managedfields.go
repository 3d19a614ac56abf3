package drift

import (
	"slices"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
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
