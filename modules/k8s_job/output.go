package k8sjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/retry"
)

const maxLogBytes = 32 << 20

// output is what one run of one container left.
type output struct {
	pod, container string
	// previous says that the container has been restarted since, and started that it has run at all.
	previous, started bool
	// exitCode is nil unless it failed.
	exitCode *int32
	log      string
	// err is why the log is missing or cut short.
	err error
}

// podSelector matches by the Job's UID, which the server puts in the selector.
func (j *job) podSelector() kube.Selector {
	selector, _ := kube.PodSelector(j.object) // the server has validated it
	return kube.Selector{Labels: []string{selector}}
}

func (j *job) pods(ctx context.Context, selector kube.Selector) ([]*corev1.Pod, error) {
	pods, _, err := kube.ListAs[*corev1.Pod](ctx, j.client, kube.Pods.Ref(j.ref.Namespace, ""), selector)
	return pods, err
}

// output reads the log of the pod that tells most, and falls back on one that was saved.
func (j *job) output(ctx context.Context, saved output) output {
	pods, err := j.pods(ctx, j.podSelector())
	out := output{err: err}
	if len(pods) > 0 {
		out = j.read(ctx, outputOf(decisive(pods, j.hasCompleted()), j.hasCompleted()))
	} else if err == nil && hasEndedPods(j.object) {
		out.err = errors.New("its pods have been deleted")
	}
	// A pod that is being deleted shows how it was killed, and not how it failed.
	sawItFail := saved.pod == out.pod && saved.exitCode != nil && saved.err == nil
	if saved.started && !j.hasCompleted() && (!out.started || out.err != nil || sawItFail) {
		return saved
	}
	return out
}

// decisive returns the newest pod that ended as the Job did, or else the newest that has run, or else the newest.
func decisive(pods []*corev1.Pod, completed bool) *corev1.Pod {
	phase := corev1.PodFailed
	if completed {
		phase = corev1.PodSucceeded
	}
	rank := func(p *corev1.Pod) int {
		switch {
		case !hasStarted(p):
			return 0
		case p.Status.Phase != phase:
			return 1
		}
		return 2
	}
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
}

// outputOf picks the first container that failed, or else an init container that still runs, or else the default one.
// It passes over sidecars, which are killed when the others end.
func outputOf(p *corev1.Pod, completed bool) output {
	name, _ := pod.Default(p)
	for i, container := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		status, isInit := pod.StatusOf(p, container.Name), i < len(p.Spec.InitContainers)
		if completed || status == nil || isInit && container.RestartPolicy != nil {
			continue
		}
		// With restartPolicy OnFailure, a container that failed is soon waiting or running again.
		ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		if ended != nil && ended.ExitCode != 0 {
			return output{pod: p.Name, container: container.Name, started: true, previous: status.State.Terminated == nil, exitCode: &ended.ExitCode}
		}
		if isInit && status.State.Running != nil {
			name = container.Name
		}
	}
	status := pod.StatusOf(p, name)
	return output{pod: p.Name, container: name, started: status != nil && status.State.Waiting == nil}
}

func (j *job) read(ctx context.Context, out output) output {
	if !out.started {
		return out
	}
	log := &pod.Capture{Name: "the log", Limit: maxLogBytes}
	container := pod.Container{Client: j.client, Pod: kube.Pods.Ref(j.ref.Namespace, out.pod), Name: out.container}
	query := url.Values{"previous": {strconv.FormatBool(out.previous)}, "limitBytes": {strconv.Itoa(maxLogBytes)}}
	if out.err = container.Log(ctx, query, log); out.err != nil {
		return out
	}
	if out.log = log.String(); len(out.log) == maxLogBytes {
		out.err = fmt.Errorf("only its first %d MiB are returned", maxLogBytes>>20)
	}
	return out
}

// saveOutputOfLostPods serves a Job that deletes its pod when it fails, as one does at its activeDeadlineSeconds and with
// restartPolicy OnFailure. It reads the log whenever a container fails or a pod is being deleted, until latest is called.
func (j *job) saveOutputOfLostPods(ctx context.Context) (latest func() output) {
	spec := nested.Map(j.object.Object, "spec")
	if spec["activeDeadlineSeconds"] == nil && nested.Get[string](spec, "template", "spec", "restartPolicy") != "OnFailure" {
		return func() output { return output{} }
	}
	watching, stop := context.WithCancel(ctx)
	selector, done := j.podSelector(), make(chan output)
	go func() {
		var saved output
		for watching.Err() == nil {
			// Without a version, a watch starts with the pods as they are.
			_ = j.client.Watch(watching, kube.Pods.Ref(j.ref.Namespace, ""), selector, "", func(object *kube.Object, _ bool) bool {
				var p corev1.Pod
				if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &p) != nil {
					return true
				}
				// Deleting the pod kills a container that was restarted, whose exit code must not hide the real one.
				leaving := p.DeletionTimestamp != nil
				if out := outputOf(&p, false); !leaving && out.exitCode != nil || leaving && saved.exitCode == nil {
					if out = j.read(ctx, out); out.started && (out.err == nil || !saved.started) {
						saved = out
					}
				}
				return true
			})
			_ = retry.Sleep(watching, time.Second)
		}
		done <- saved
	}()
	return func() output {
		stop()
		return <-done
	}
}
