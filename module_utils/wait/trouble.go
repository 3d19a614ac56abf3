package wait

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
)

const (
	maxTroubles    = 3
	runningUnready = "running but not ready"
	runningDeleted = "running when its pod was deleted"
)

// PodTrouble is one thing that is wrong with one or more pods.
type PodTrouble struct {
	// The first pod that has this trouble.
	Pod string `json:"pod"`
	// How many pods have it.
	Count int `json:"count"`
	// The container, unless the pod has not got that far.
	Container string `json:"container,omitempty"`
	// The container's image.
	Image string `json:"image,omitempty"`
	// The kubelet's or the scheduler's word for it, such as `CrashLoopBackOff` or `Unschedulable`.
	Reason string `json:"reason"`
	// Their explanation.
	Message string `json:"message,omitempty"`
	// The container's latest exit code.
	ExitCode *int64 `json:"exit_code,omitempty"`
	// With `log_lines`, the end of the container's log.
	//kubego:added 0.3.0
	Log string `json:"log,omitempty"`
	// Why all or part of that log is missing.
	//kubego:added 0.3.0
	LogError string `json:"log_error,omitempty"`

	podUID types.UID
}

func (t PodTrouble) cause() string {
	cause := t.Reason
	if t.Container != "" {
		cause = fmt.Sprintf("container %s (image %s): %s", t.Container, t.Image, t.Reason)
	}
	if t.ExitCode != nil {
		cause += fmt.Sprintf(", exit code %d", *t.ExitCode)
	}
	return cause
}

func (t PodTrouble) String() string { return joinWords(": ", t.who(), t.cause(), t.Message) }

func (t PodTrouble) who() string {
	if t.Count > 1 {
		return fmt.Sprintf("pod %s and %d more", t.Pod, t.Count-1)
	}
	return "pod " + t.Pod
}

// troublesOf groups pods by what is wrong with them, the most common first.
func troublesOf(pods []*kube.Object) []PodTrouble {
	var troubles []PodTrouble
	index := map[string]int{}
	for _, p := range pods {
		for _, trouble := range podTroubles(p.Object) {
			if _, known := index[trouble.cause()]; !known {
				index[trouble.cause()] = len(troubles)
				trouble.Pod, trouble.podUID, trouble.Message = p.GetName(), p.GetUID(), oneLine(trouble.Message)
				troubles = append(troubles, trouble)
			}
			troubles[index[trouble.cause()]].Count++
		}
	}
	slices.SortStableFunc(troubles, func(a, b PodTrouble) int { return b.Count - a.Count })
	return troubles[:min(len(troubles), maxTroubles)]
}

func podTroubles(n fields) []PodTrouble {
	if scheduled := n.condition("PodScheduled"); scheduled.text("status") == "False" {
		return []PodTrouble{{Reason: scheduled.text("reason"), Message: scheduled.text("message")}}
	}
	specs := map[string]fields{}
	for _, container := range containers(n, "spec") {
		specs[container.text("name")] = container
	}
	var troubles []PodTrouble
	var typed corev1.Pod
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(n, &typed) // the server has validated it
	for _, status := range slices.Concat(n.list("status.initContainerStatuses"), n.list("status.containerStatuses")) {
		spec := specs[status.text("name")]
		// A sidecar is killed when its pod ends.
		if typed.Status.Phase == corev1.PodFailed && podlog.IsSidecar(&typed, status.text("name")) {
			continue
		}
		if trouble, troubled := containerTrouble(n, status); troubled {
			trouble.Image = spec.text("image")
			troubles = append(troubles, trouble)
		}
	}
	if troubles == nil {
		return []PodTrouble{{Reason: joinWords(", ", n.text("status.phase"), n.text("status.reason")), Message: n.text("status.message")}}
	}
	return troubles
}

func containerTrouble(pod, status fields) (PodTrouble, bool) {
	trouble := PodTrouble{Container: status.text("name"), Reason: runningUnready}
	for _, state := range []string{"lastState", "state"} {
		if code, ended := status.at(state + ".terminated.exitCode").(int64); ended {
			trouble.ExitCode = &code
		}
	}
	ready := status.isTrue("ready")
	if reason := status.text("state.waiting.reason"); reason != "" {
		trouble.Reason, trouble.Message = reason, status.text("state.waiting.message")
	} else if reason := status.text("state.terminated.reason"); reason != "" {
		trouble.Reason = reason
		// Any other termination message is the program's own output, which may hold secrets.
		if reason == "StartError" {
			trouble.Message = status.text("state.terminated.message")
		}
	} else if trouble.ExitCode != nil && pod.text("spec.restartPolicy") == "OnFailure" {
		// A Job gives up just after it has restarted the container, which may then look healthy.
		trouble.Reason, ready = status.text("lastState.terminated.reason"), false
	} else if pod.at("metadata.deletionTimestamp") != nil {
		trouble.Reason, ready = runningDeleted, false
	}
	return trouble, !ready && trouble.Reason != "PodInitializing" && trouble.Reason != "Completed"
}
