package kubeadapter

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

var ready = wait.Verdict{State: wait.Ready}

// Readiness awaits the kinds that Helm 3 awaits, and asks no more of them than it does. Charts rely on that, such as
// one whose pods stay unready until they are unsealed. Unlike Helm, it wants at least one ready pod of a rolling update.
func Readiness(jobs bool) wait.Rule {
	return func(object *kube.Object) wait.Verdict {
		onDelete := nested.Get[string](object.Object, "spec", "updateStrategy", "type") == "OnDelete"
		var enough bool
		switch manifests.GroupKind(object) {
		case "Deployment.apps":
			wanted := nested.Get[int64](object.Object, "spec", "replicas")
			enough = nested.Get[bool](object.Object, "spec", "paused") || nested.Get[int64](object.Object, "status", "replicas") == wanted &&
				mostlyReady(object, wanted, "updatedReplicas", "readyReplicas", "strategy", false)
		case "DaemonSet.apps":
			enough = onDelete ||
				mostlyReady(object, nested.Get[int64](object.Object, "status", "desiredNumberScheduled"), "updatedNumberScheduled", "numberReady", "updateStrategy", true)
		case "StatefulSet.apps":
			enough = onDelete
		case "Service":
			enough = len(nested.Get[[]any](object.Object, "spec", "externalIPs")) > 0
		case "Job.batch":
			enough = !jobs
		case "Pod", "PersistentVolumeClaim", "ReplicaSet.apps", "ReplicationController", manifests.CRDKind:
		default:
			enough = true
		}
		if enough {
			return ready
		}
		return wait.Everything(object)
	}
}

// mostlyReady reports whether every pod is of the new revision, and no more are unready than the strategy allows.
func mostlyReady(object *kube.Object, wanted int64, updatedField, readyField, strategy string, roundUp bool) bool {
	allowed := intstr.FromInt(int(nested.Get[int64](object.Object, "spec", strategy, "rollingUpdate", "maxUnavailable")))
	if share := nested.Get[string](object.Object, "spec", strategy, "rollingUpdate", "maxUnavailable"); share != "" {
		allowed = intstr.FromString(share)
	}
	spare, _ := intstr.GetScaledValueFromIntOrPercent(&allowed, int(wanted), roundUp)
	return nested.Get[int64](object.Object, "status", "observedGeneration") >= object.GetGeneration() &&
		nested.Get[int64](object.Object, "status", updatedField) == wanted && nested.Get[int64](object.Object, "status", readyField) >= max(1, wanted-int64(spare))
}

// hookFinished awaits the end of a Job or a Pod.
func hookFinished(object *kube.Object) wait.Verdict {
	switch verdict := wait.Workload(object); {
	case verdict.State != wait.Ready:
		return verdict
	case nested.Get[string](object.Object, "status", "phase") == "Succeeded", nested.Get[string](object.Object, "status", "completionTime") != "":
		return ready
	}
	return wait.Verdict{State: wait.Pending, Reason: "it has not finished"}
}
