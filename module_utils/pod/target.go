package pod

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/kube"
)

// Selection is the options that say which one pod a task works in.
type Selection struct {
	// The pod's namespace.
	Namespace string `opt:"namespace,required"`
	// The pod's name, or a workload or Service such as `deployment/web`, of which one running pod is chosen as
	// kubectl chooses it: a ready one, then the one that has been ready for longest, has restarted least, or is oldest. Give this or `label_selectors`.
	Pod string `opt:"pod"`
	// Label selectors that a pod must all match. One running pod is chosen among those that do.
	//kubego:added 0.4.0
	LabelSelectors []string `opt:"label_selectors"`
}

// Target checks the options, and returns what they name.
func (s Selection) Target() (Target, error) {
	switch {
	case s.Namespace == "":
		return Target{}, errors.New("namespace cannot be empty")
	case s.LabelSelectors == nil:
		return ParseTarget(s.Namespace, s.Pod)
	case len(s.LabelSelectors) == 0 || slices.ContainsFunc(s.LabelSelectors, func(term string) bool { return strings.TrimSpace(term) == "" }):
		return Target{}, errors.New("label_selectors cannot be empty or hold an empty selector, which every pod would match")
	}
	return Target{Ref: kube.Pods.Ref(s.Namespace, ""), Labels: s.LabelSelectors}, nil
}

// Target is a pod, an object that selects pods, or the pods that match some labels.
type Target struct {
	// Ref is the collection of pods if there are Labels.
	Ref    kube.Ref
	Labels []string
}

// targetKinds are those in which kubectl can find a pod. Knowing them spares a look-up.
var targetKinds = []kube.Resource{
	targetKind("", "Pod", "po"), targetKind("", "Service", "svc"), targetKind("", "ReplicationController", "rc"),
	targetKind("apps", "Deployment", "deploy"), targetKind("apps", "StatefulSet", "sts"), targetKind("apps", "DaemonSet", "ds"),
	targetKind("apps", "ReplicaSet", "rs"), targetKind("batch", "Job"),
}

func targetKind(group, kind string, shortNames ...string) kube.Resource {
	return kube.Resource{Group: group, Version: "v1", Kind: kind, Plural: strings.ToLower(kind) + "s", ShortNames: shortNames, Namespaced: true}
}

// ParseTarget reads a pod's name, or a kind and name as kubectl spells them, such as deploy/web or deployment.apps/web.
func ParseTarget(namespace, text string) (Target, error) {
	spelled, name, hasKind := strings.Cut(text, "/")
	if !hasKind {
		spelled, name = "pod", text
	}
	kind, group, _ := strings.Cut(spelled, ".")
	resource, known := kube.Named(targetKinds, kind)
	switch {
	case !known || kind == "" || group != "" && group != resource.Group:
		return Target{}, fmt.Errorf("%q is not a valid name: before a / must stand pod, service, deployment, statefulset, daemonset, replicaset, replicationcontroller or job", text)
	case name == "":
		return Target{}, fmt.Errorf("%q names no %s", text, resource.Kind)
	}
	ref := resource.Ref(namespace, name)
	_, err := ref.Path()
	return Target{Ref: ref}, err
}

func (t Target) String() string {
	if t.Labels != nil {
		return fmt.Sprintf("%s with %s", t.Ref, strings.Join(t.Labels, ","))
	}
	return t.Ref.String()
}

// IsPod reports whether the target is one pod by its name.
func (t Target) IsPod() bool { return t.Ref.Is("", "Pod") && t.Ref.Name != "" }

// ErrNoSelector says that a target's object selects no pods.
var ErrNoSelector = errors.New("it has no spec.selector to find pods by")

// Match is what a target stands for at one moment.
type Match struct {
	// Object is the workload or Service, once that has been read.
	Object   *kube.Object
	Selector string
	// Pods are in order of name.
	Pods []*corev1.Pod
}

// Find reads the target's pods, whatever their state.
func (t Target) Find(ctx context.Context, client *kube.Client) (match Match, err error) {
	if t.IsPod() {
		only, err := Read(ctx, client, t.Ref)
		if err != nil {
			return Match{}, err
		}
		return Match{Pods: []*corev1.Pod{only}}, nil
	}
	match.Selector = strings.Join(t.Labels, ",")
	if t.Ref.Name != "" {
		if match.Object, err = client.Get(ctx, t.Ref); err != nil {
			return Match{}, err
		}
		if match.Selector, err = kube.PodSelector(match.Object); err != nil {
			return match, fmt.Errorf("%s has an unreadable spec.selector: %w", t, err)
		} else if match.Selector == "" {
			return match, ErrNoSelector
		}
	}
	match.Pods, _, err = kube.ListAs[*corev1.Pod](ctx, client, kube.Pods.Ref(t.Ref.Namespace, ""), kube.Selector{Labels: []string{match.Selector}})
	if err != nil {
		return match, fmt.Errorf("cannot list pods: %w", err)
	}
	return match, nil
}

// IsYetToExist reports, with a warning, that only an earlier task of a --check run would have brought about the target.
func (t Target) IsYetToExist(ctx context.Context, client *kube.Client) bool {
	if !client.IsDryRun() {
		return false
	}
	cause, refs := client.WouldComeFrom(t.Ref, t.Labels), []kube.Ref{t.Ref}
	if t.Ref.Name == "" {
		pods, _, err := client.List(ctx, t.Ref, kube.Selector{Labels: t.Labels, MetadataOnly: true})
		if refs = nil; err != nil {
			return false
		}
		for _, pod := range pods {
			refs = append(refs, t.Ref.RefOf(pod))
		}
	}
	for _, ref := range refs {
		if _, created := client.IsPredicted(ref); created {
			cause = ref.String()
		} else if cause == "" {
			return false
		} else if live, err := client.GetIfExists(ctx, ref); live != nil || err != nil {
			return false
		}
	}
	if cause != "" {
		client.WarnOfNoWait(t.Ref, cause)
	}
	return cause != ""
}

// Container returns the container of that name, or else the Default, in the target's best running pod.
// A pod that the target names is taken as it is, and read only as Choose does.
func (t Target) Container(ctx context.Context, client *kube.Client, name string) (c Container, guessed bool, err error) {
	c = Container{Client: client, Pod: t.Ref, Name: name}
	if t.IsPod() {
		guessed, err = c.Choose(ctx)
		return c, guessed, err
	}
	match, err := t.Find(ctx, client)
	var best *corev1.Pod
	if err == nil {
		best, err = match.Running(name)
	}
	if err != nil {
		return Container{}, false, fmt.Errorf("%s: %w", t, err)
	}
	c.Pod = kube.Pods.Ref(best.Namespace, best.Name)
	if name == "" {
		c.Name, guessed = Default(best)
	}
	return c, guessed, nil
}
