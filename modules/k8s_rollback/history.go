package k8srollback

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

const (
	revisionKey      = "deployment.kubernetes.io/revision"
	formerNumbersKey = "deployment.kubernetes.io/revision-history"
	changeCauseKey   = "kubernetes.io/change-cause"
	// restoredKey holds "number=name" of the last to_revision. Unlike a ReplicaSet, a ControllerRevision
	// keeps no trace of the number that it had before it was restored.
	restoredKey = "kubego.core/restored-revision"
)

var controllerRevisions = kube.Resource{Group: "apps", Version: "v1", Kind: "ControllerRevision", Plural: "controllerrevisions", Namespaced: true}

type revision struct {
	*kube.Object
	number   int64
	former   []string
	template map[string]any
	// current means that the workload has this template.
	current bool
}

// history has the newest revision first.
type history []*revision

func readHistory(ctx context.Context, client *kube.Client, ref kube.Ref, live *kube.Object) (history, error) {
	selector, err := kube.PodSelector(live)
	if err != nil {
		return nil, err
	}
	revisionKind := controllerRevisions
	if ref.Kind == "Deployment" {
		revisionKind = kube.ReplicaSets
	}
	objects, _, err := client.List(ctx, revisionKind.Ref(ref.Namespace, ""), kube.Selector{Labels: []string{selector}})
	if err != nil {
		return nil, err
	}
	return historyOf(live, objects), nil
}

// historyOf picks the workload's own revisions from ReplicaSets or ControllerRevisions.
func historyOf(live *kube.Object, objects []*kube.Object) history {
	var all history
	template := templateAt(live, "spec", "template")
	for _, object := range objects {
		if metav1.IsControlledBy(object, live) {
			r := revisionOf(object, live)
			r.current = reflect.DeepEqual(r.template, template)
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b *revision) int { return cmp.Compare(b.number, a.number) })
	// A ControllerRevision lacks the defaults that a newer Kubernetes adds to the workload, so the templates
	// may differ. The newest is current all the same, once the controller has seen the workload's spec.
	observed := nested.Get[int64](live.Object, "status", "observedGeneration")
	if live.GetKind() != "Deployment" && len(all) > 0 && observed >= live.GetGeneration() {
		all[0].current = true
	}
	return all
}

func revisionOf(object, owner *kube.Object) *revision {
	r := &revision{Object: object}
	if object.GetKind() == kube.ReplicaSets.Kind {
		r.number, _ = strconv.ParseInt(object.GetAnnotations()[revisionKey], 10, 64)
		r.former = strings.Split(object.GetAnnotations()[formerNumbersKey], ",")
		r.template = templateAt(object, "spec", "template")
		return r
	}
	r.number = nested.Get[int64](object.Object, "revision")
	if number, name, _ := strings.Cut(owner.GetAnnotations()[restoredKey], "="); name == object.GetName() {
		r.former = []string{number}
	}
	r.template = templateAt(object, "data", "spec", "template")
	return r
}

// templateAt returns a pod template without what controllers add to it.
func templateAt(object *kube.Object, path ...string) map[string]any {
	template := nested.Without(nested.Map(object.Object, path...), "$patch")
	template = nested.Without(template, "metadata", "creationTimestamp")
	return nested.Without(template, "metadata", "labels", "pod-template-hash")
}

// find takes 0 for the previous revision. That is not always the second newest: the newest template
// has no revision until its controller gets to it.
func (h history) find(number int64) *revision {
	for _, r := range h {
		if number == 0 && !r.current || number != 0 && (r.number == number || slices.Contains(r.former, strconv.FormatInt(number, 10))) {
			return r
		}
	}
	return nil
}

func (h history) String() string {
	var numbers []string
	for _, r := range slices.Backward(h) {
		numbers = append(numbers, strconv.FormatInt(r.number, 10))
	}
	return cmp.Or(strings.Join(numbers, ", "), "none")
}

// patch restores the change cause too, or the history would show the replaced revision's cause for this one.
func (r *revision) patch(ref kube.Ref, asked int64) map[string]any {
	annotations := map[string]any{changeCauseKey: nil}
	if cause, ok := r.GetAnnotations()[changeCauseKey]; ok {
		annotations[changeCauseKey] = cause
	}
	if asked != 0 && ref.Kind != "Deployment" {
		annotations[restoredKey] = fmt.Sprintf("%d=%s", asked, r.GetName())
	}
	template := map[string]any{"$patch": "replace", "metadata": r.template["metadata"], "spec": r.template["spec"]}
	return map[string]any{"metadata": map[string]any{"annotations": annotations}, "spec": map[string]any{"template": template}}
}
