package k8slog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
)

// target returns what the task names.
func (o *options) target(ctx context.Context, task *ansible.Task, client *kube.Client) (pod.Target, error) {
	namespace := cmp.Or(o.Namespace, client.Namespace)
	switch {
	case o.Name != "" && len(o.LabelSelectors) > 0:
		return pod.Target{}, errors.New("Only one of name or label_selectors can be provided")
	case o.Name == "" && len(o.LabelSelectors) == 0:
		return pod.Target{}, errors.New("name must be provided, or else label_selectors")
	case o.Name == "":
		return pod.Target{Ref: kube.Pods.Ref(o.Namespace, ""), Labels: o.LabelSelectors}, nil
	case o.Kind == kube.Pods.Kind && o.APIVersion == kube.Pods.Version:
		return pod.ParseTarget(namespace, o.Name)
	}
	resource, err := client.Find(ctx, o.APIVersion, o.Kind)
	return pod.Target{Ref: resource.Ref(namespace, o.Name)}, err
}

// sources returns the logs to read, still empty.
func (o *options) sources(ctx context.Context, task *ansible.Task, client *kube.Client, target pod.Target) ([]containerLog, error) {
	if !target.IsPod() {
		return o.matching(ctx, task, client, target)
	}
	ref := target.Ref
	direct := []containerLog{{Namespace: ref.Namespace, Pod: ref.Name, Container: o.Container}}
	if o.Container != "" {
		return direct, nil
	}
	found, err := pod.Read(ctx, client, ref)
	if kube.StatusCode(err) == http.StatusForbidden && !o.AllContainers {
		// A role may grant pods/log alone.
		return direct, nil
	} else if err != nil {
		return nil, explain(ref, err)
	}
	return o.containersOf(found), nil
}

func (o *options) matching(ctx context.Context, task *ansible.Task, client *kube.Client, target pod.Target) ([]containerLog, error) {
	match, err := target.Find(ctx, client)
	switch {
	case errors.Is(err, pod.ErrNoSelector):
		return nil, fmt.Errorf("%s does not support the log subresource, and has no spec.selector to find pods by; use label_selectors", target)
	case err != nil && match.Object == nil && target.Ref.Name != "":
		return nil, explain(target.Ref, err)
	case err != nil:
		return nil, err
	case len(match.Pods) == 0:
		return nil, fmt.Errorf("No pods in namespace %s matched selector %s", cmp.Or(target.Ref.Namespace, "(all)"), match.Selector)
	}
	return o.pick(task, match.Pods), nil
}

// pick chooses the logs to read from one or more pods that match.
func (o *options) pick(task *ansible.Task, pods []*corev1.Pod) []containerLog {
	if !o.AllPods {
		first := slices.IndexFunc(pods, func(p *corev1.Pod) bool {
			lacksLog := slices.ContainsFunc(o.containersOf(p), func(log containerLog) bool { return o.whyNoLog(p, log.Container) != "" })
			return p.DeletionTimestamp == nil && p.Status.Reason != "Evicted" && !lacksLog
		})
		return o.containersOf(pods[max(first, 0)])
	}
	logs := []containerLog{}
	for _, p := range pods {
		for _, log := range o.containersOf(p) {
			if why := o.whyNoLog(p, log.Container); why != "" {
				task.Warn("Pod %s/%s %s.", p.Namespace, p.Name, why)
			} else {
				log.optional = true
				logs = append(logs, log)
			}
		}
	}
	return logs
}

// whyNoLog goes by the container's own status: a pod is Pending until the last of them has started.
// It leaves a container that the pod lacks for the server to refuse.
func (o *options) whyNoLog(p *corev1.Pod, container string) string {
	switch status := pod.StatusOf(p, container); {
	case status == nil && (len(pod.Statuses(p)) == 0 || p.Status.Phase == corev1.PodPending):
		return "has not started, so it has no log"
	case status == nil || status.LastTerminationState.Terminated != nil:
		return ""
	case status.State.Waiting != nil:
		return "has not started container " + container + ", so that has no log"
	case o.Previous:
		return "has not restarted container " + container + ", so that has no previous log"
	}
	return ""
}

func (o *options) containersOf(p *corev1.Pod) (logs []containerLog) {
	if o.AllContainers {
		for _, container := range p.Spec.Containers {
			logs = append(logs, containerLog{Namespace: p.Namespace, Pod: p.Name, Container: container.Name})
		}
		return logs
	}
	name, guessed := pod.Default(p)
	if guessed {
		// The server's refusal lists the containers.
		name = ""
	}
	return []containerLog{{Namespace: p.Namespace, Pod: p.Name, Container: cmp.Or(o.Container, name)}}
}
