package pod

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// maxDescribed is how many pods an error tells the state of.
const maxDescribed = 3

// ErrNoneRunning says that a target exists, and has no pod to work in.
var ErrNoneRunning = errors.New("no pod is running")

// Running returns the pod that kubectl would choose, of those that run and are not being deleted. A pod in which the
// named container runs comes first, and may still be initializing.
func (m Match) Running(container string) (*corev1.Pod, error) {
	runsContainer := func(p *corev1.Pod) bool {
		status := StatusOf(p, container)
		return status != nil && status.State.Running != nil
	}
	usable := slices.DeleteFunc(slices.Clone(m.Pods), func(p *corev1.Pod) bool {
		return p.DeletionTimestamp != nil || p.Status.Phase != corev1.PodRunning && !runsContainer(p)
	})
	if len(usable) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrNoneRunning, m.describe())
	}
	return slices.MinFunc(usable, func(a, b *corev1.Pod) int {
		sinceA, readyA := readySince(a)
		sinceB, readyB := readySince(b)
		return cmp.Or(
			trueFirst(runsContainer(a), runsContainer(b)), trueFirst(readyA, readyB), sinceA.Compare(sinceB),
			cmp.Compare(restarts(a), restarts(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
		)
	}), nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func readySince(p *corev1.Pod) (since time.Time, ready bool) {
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return condition.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}

func restarts(p *corev1.Pod) (most int32) {
	for _, status := range p.Status.ContainerStatuses {
		most = max(most, status.RestartCount)
	}
	return most
}

func (m Match) describe() string {
	if len(m.Pods) == 0 {
		return "none matches " + m.Selector
	}
	var states []string
	for _, p := range m.Pods[:min(len(m.Pods), maxDescribed)] {
		states = append(states, p.Name+" is "+stateOf(p))
	}
	if more := len(m.Pods) - maxDescribed; more > 0 {
		states = append(states, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(states, ", ")
}

func stateOf(p *corev1.Pod) string {
	if p.DeletionTimestamp != nil {
		return "being deleted"
	}
	for _, status := range Statuses(p) {
		if waiting := status.State.Waiting; waiting != nil {
			return fmt.Sprintf("%s (%s)", p.Status.Phase, waiting.Reason)
		}
	}
	return string(p.Status.Phase)
}
