package k8sjob

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/podlog"
	"kubego/module_utils/retry"
)

var (
	errNotStarted    = errors.New("started no container")
	errNoneAfterInit = errors.New("started no container after an init container")
)

func hasRun(status corev1.ContainerStatus) bool {
	return status.State.Running != nil || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
}

func hasStarted(p *corev1.Pod) bool { return slices.ContainsFunc(pod.Statuses(p), hasRun) }

// startup is how far a Job's pods have come towards running their containers.
type startup struct {
	// initialized counts the init containers that no longer hold up the next container.
	initialized int
	// initializing says that one is at work, or is being retried, and over that an ordinary container has run.
	initializing, over bool
}

func startupOf(pods []*corev1.Pod) (s startup) {
	for _, p := range pods {
		s.over = s.over || slices.ContainsFunc(p.Status.ContainerStatuses, hasRun)
		for _, container := range p.Spec.InitContainers {
			switch status := pod.StatusOf(p, container.Name); {
			case status == nil || !hasRun(*status):
			case status.State.Terminated != nil && status.State.Terminated.ExitCode == 0,
				podlog.IsSidecar(p, container.Name) && status.Started != nil && *status.Started:
				s.initialized++
			default:
				s.initializing = true
			}
		}
	}
	return s
}

// stopUnlessStarting ends the wait once a whole period has passed in which no container ran or began to. When in doubt it
// waits on, since that stops the Job.
func (j *job) stopUnlessStarting(ctx context.Context, selector kube.Selector, period time.Duration, stop context.CancelCauseFunc) {
	var before startup
	for retry.Sleep(ctx, period) == nil {
		pods, _, err := kube.ListAs[*corev1.Pod](ctx, j.client, kube.Pods.Ref(j.ref.Namespace, ""), selector)
		now := startupOf(pods)
		if err != nil || now.over {
			return
		}
		if now.initializing || now != before {
			before = now
			continue
		}
		switch live, err := j.client.Get(ctx, j.ref); {
		case err != nil || hasEndedPods(live):
		case now.initialized > 0:
			stop(errNoneAfterInit)
		default:
			stop(errNotStarted)
		}
		return
	}
}
