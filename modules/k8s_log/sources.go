package k8slog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/preview"
)

// isYetToExist reports that only an earlier task of a --check run would have brought about what the task names.
func (o *options) isYetToExist(ctx context.Context, task *ansible.Task, client *kube.Client) bool {
	earlier := preview.Open(task, client)
	if earlier.IsEmpty() || (o.Name == "") == (len(o.LabelSelectors) == 0) {
		return false
	}
	if o.Name == "" {
		all := kube.Pods.Ref(o.Namespace, "")
		pods, _, err := client.List(ctx, all, kube.Selector{Labels: o.LabelSelectors, MetadataOnly: true})
		return err == nil && len(pods) == 0 && earlier.Explains(all)
	}
	resource, err := earlier.Find(ctx, o.APIVersion, o.Kind)
	if err != nil {
		return false
	}
	ref := resource.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	live, err := client.GetIfExists(ctx, ref)
	return err == nil && live == nil && earlier.Explains(ref)
}

// sources returns the logs to read, still empty.
func (o *options) sources(ctx context.Context, task *ansible.Task, client *kube.Client) ([]containerLog, error) {
	switch {
	case o.Name != "" && len(o.LabelSelectors) > 0:
		return nil, errors.New("Only one of name or label_selectors can be provided")
	case o.Name == "" && len(o.LabelSelectors) == 0:
		return nil, errors.New("name must be provided, or else label_selectors")
	case o.Name == "":
		return o.matching(ctx, task, client, o.Namespace, o.LabelSelectors)
	}
	resource := kube.Pods
	if o.Kind != resource.Kind || o.APIVersion != resource.Version {
		var err error
		if resource, err = client.Find(ctx, o.APIVersion, o.Kind); err != nil {
			return nil, err
		}
	}
	ref := resource.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	if !resource.Is("", "Pod") {
		selector, err := selectorOf(ctx, client, ref)
		if err != nil {
			return nil, err
		}
		return o.matching(ctx, task, client, ref.Namespace, []string{selector})
	}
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

func (o *options) matching(ctx context.Context, task *ansible.Task, client *kube.Client, namespace string, labels []string) ([]containerLog, error) {
	pods, _, err := kube.ListAs[*corev1.Pod](ctx, client, kube.Pods.Ref(namespace, ""), kube.Selector{Labels: labels})
	if err != nil {
		return nil, fmt.Errorf("cannot list pods: %w", err)
	}
	if len(pods) == 0 {
		return nil, fmt.Errorf("No pods in namespace %s matched selector %s", cmp.Or(namespace, "(all)"), strings.Join(labels, ","))
	}
	return o.pick(task, pods), nil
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
	statuses := slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses, p.Status.EphemeralContainerStatuses)
	i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == container })
	switch {
	case i < 0 && (len(statuses) == 0 || p.Status.Phase == corev1.PodPending):
		return "has not started, so it has no log"
	case i < 0 || statuses[i].LastTerminationState.Terminated != nil:
		return ""
	case statuses[i].State.Waiting != nil:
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

func selectorOf(ctx context.Context, client *kube.Client, ref kube.Ref) (string, error) {
	object, err := client.Get(ctx, ref)
	if err != nil {
		return "", explain(ref, err)
	}
	selector, err := kube.PodSelector(object)
	if err != nil {
		return "", fmt.Errorf("%s has an unreadable spec.selector: %w", ref, err)
	}
	if selector == "" {
		return "", fmt.Errorf("%s does not support the log subresource, and has no spec.selector to find pods by; use label_selectors", ref)
	}
	return selector, nil
}
