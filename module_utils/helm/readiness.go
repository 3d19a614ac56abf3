package helm

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

var ready = wait.Verdict{State: wait.Ready}

// readiness awaits the kinds that Helm 3 awaits, and is as patient as it is: charts rely on that, such
// as one whose pods stay unready until they are unsealed. Unlike Helm it never takes no ready pod for enough.
func readiness(jobs bool) wait.Rule {
	return func(object *kube.Object) wait.Verdict {
		onDelete := field[string](object, "spec", "updateStrategy", "type") == "OnDelete"
		var excused bool
		switch groupKind(object) {
		case "Deployment.apps":
			wanted := field[int64](object, "spec", "replicas")
			excused = field[bool](object, "spec", "paused") || field[int64](object, "status", "replicas") == wanted &&
				mostlyReady(object, wanted, "updatedReplicas", "readyReplicas", "strategy", false)
		case "DaemonSet.apps":
			excused = onDelete ||
				mostlyReady(object, field[int64](object, "status", "desiredNumberScheduled"), "updatedNumberScheduled", "numberReady", "updateStrategy", true)
		case "StatefulSet.apps":
			excused = onDelete
		case "Service":
			excused = len(field[[]any](object, "spec", "externalIPs")) > 0
		case "Job.batch":
			excused = !jobs
		case "Pod", "PersistentVolumeClaim", "ReplicaSet.apps", "ReplicationController", crdKind:
		default:
			excused = true
		}
		if excused {
			return ready
		}
		return wait.Everything(object)
	}
}

// mostlyReady reports whether every pod is of the new revision, and no more are unready than the strategy allows.
func mostlyReady(object *kube.Object, wanted int64, updatedField, readyField, strategy string, roundUp bool) bool {
	allowed := intstr.FromInt(int(field[int64](object, "spec", strategy, "rollingUpdate", "maxUnavailable")))
	if share := field[string](object, "spec", strategy, "rollingUpdate", "maxUnavailable"); share != "" {
		allowed = intstr.FromString(share)
	}
	spare, _ := intstr.GetScaledValueFromIntOrPercent(&allowed, int(wanted), roundUp)
	return field[int64](object, "status", "observedGeneration") >= object.GetGeneration() &&
		field[int64](object, "status", updatedField) == wanted && field[int64](object, "status", readyField) >= max(1, wanted-int64(spare))
}

// hookFinished awaits the end of a Job or a Pod, and nothing else.
func hookFinished(object *kube.Object) wait.Verdict {
	verdict, kind := wait.Workload(object), groupKind(object)
	switch {
	case kind != "Pod" && kind != "Job.batch":
		return ready
	case verdict.State != wait.Ready:
		return verdict
	case field[string](object, "status", "phase") == "Succeeded", field[string](object, "status", "completionTime") != "":
		return ready
	}
	return wait.Verdict{State: wait.Pending, Reason: "it has not finished"}
}

// field returns the zero value for one that is missing or of another type.
func field[T any](object *kube.Object, path ...string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	typed, _ := value.(T)
	return typed
}
