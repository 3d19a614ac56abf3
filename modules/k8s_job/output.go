package k8sjob

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/pod"
	"kubego/module_utils/podlog"
)

const maxLogBytes = 32 << 20

// readOutput fills in the pod that tells most, with one container's exit code and log. An error says why all or part of
// the log is missing.
func (j *job) readOutput(ctx context.Context, recorder *podlog.Recorder, out *result) error {
	err := recorder.NoteJob(ctx, j.object)
	pods := recorder.Pods(j.object)
	if len(pods) == 0 {
		if err == nil && hasEndedPods(j.object) {
			err = errors.New("its pods have been deleted")
		}
		return err
	}
	p := decisive(pods, j.hasCompleted())
	container, exitCode := telling(p, j.hasCompleted())
	out.Pod, out.RC = p.Name, exitCode
	out.Log, err = recorder.Log(ctx, p.UID, container)
	return err
}

// decisive returns the newest pod that ended as the Job did, or else the newest that has run, or else the newest.
// A Job that fails deletes its other pods, so one that had not failed before its deletion comes after those that had.
func decisive(pods []*corev1.Pod, completed bool) *corev1.Pod {
	rank := func(p *corev1.Pod) int {
		_, failure := podlog.Failure(p)
		failed := !completed && (failure != nil || p.Status.Phase == corev1.PodFailed)
		switch {
		case !hasStarted(p):
			return 0
		case completed && p.Status.Phase == corev1.PodSucceeded, failed && p.DeletionTimestamp == nil:
			return 4
		case failed && failure != nil:
			return 3
		case p.Status.Phase != corev1.PodSucceeded:
			return 2
		}
		return 1
	}
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
}

// telling picks the first container that failed, or else an init container that still runs, or else the default one.
func telling(p *corev1.Pod, completed bool) (container string, exitCode *int32) {
	if name, failure := podlog.Failure(p); failure != nil && !completed {
		return name, &failure.ExitCode
	}
	container, _ = pod.Default(p)
	for _, status := range p.Status.InitContainerStatuses {
		if status.State.Running != nil && !podlog.IsSidecar(p, status.Name) {
			container = status.Name
		}
	}
	return container, nil
}
