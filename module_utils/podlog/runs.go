package podlog

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// IsSidecar reports an init container that runs beside the pod's containers, and is killed when they end.
// Since Kubernetes 1.35 an ordinary init container may have a restartPolicy too.
func IsSidecar(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == container && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
	})
}

// Failure returns the pod's first container whose latest run to end has failed, and how it ended. That is nil if
// there is none. It passes over sidecars.
func Failure(pod *corev1.Pod) (container string, _ *corev1.ContainerStateTerminated) {
	for _, status := range statuses(pod) {
		// With restartPolicy OnFailure, a container that failed is soon waiting or running again.
		ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		if ended != nil && ended.ExitCode != 0 && !IsSidecar(pod, status.Name) {
			return status.Name, ended
		}
	}
	return "", nil
}

func statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// The exit codes of a process that SIGKILL or SIGTERM ended.
const exitKilled, exitTerminated = 137, 143

// undoKills shows as still running the containers that the pod's deletion has killed.
func undoKills(pod *corev1.Pod) {
	for _, all := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i, status := range all {
			switch ended := status.State.Terminated; {
			case ended == nil || ended.Reason == "OOMKilled" || ended.ExitCode != exitKilled && ended.ExitCode != exitTerminated:
			case status.ContainerID == "":
				all[i].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: ended.Reason}}
			default:
				all[i].State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
			}
		}
	}
}

// stage is how far one run of a container has come.
type stage int

const (
	running stage = iota
	ended
	// previous is a run that the container has left behind. The API serves its log under that name.
	previous
	// superseded is an older one, whose log the API no longer serves.
	superseded
)

// run is one run of a container, from its start to its exit.
type run struct {
	// id is the container runtime's.
	id     string
	stage  stage
	failed bool
}

// runsOf returns the runs that a status tells of, oldest first.
func runsOf(status corev1.ContainerStatus) (runs []run) {
	if last := status.LastTerminationState.Terminated; last != nil && last.ContainerID != "" {
		runs = append(runs, run{last.ContainerID, previous, last.ExitCode != 0})
	}
	if end := status.State.Terminated; end != nil && end.ContainerID != "" {
		runs = append(runs, run{end.ContainerID, ended, end.ExitCode != 0})
	} else if status.State.Running != nil {
		runs = append(runs, run{id: status.ContainerID})
	}
	return runs
}
