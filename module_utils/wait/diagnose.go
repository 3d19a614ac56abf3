package wait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

const (
	diagnoseTimeout = 5 * time.Second
	maxEvents       = 3
)

var (
	events = kube.Resource{Version: "v1", Kind: "Event", Plural: "events", Namespaced: true}
	claims = kube.Resource{Version: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}
)

// Diagnose looks into why each target has its verdict. It does with what it can read in a few seconds.
func Diagnose(ctx context.Context, client *kube.Client, unready []*Target) []Diagnostic {
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	diagnostics := make([]Diagnostic, len(unready))
	parallel.Each(len(unready), maxExplained, func(i int) bool {
		ref := unready[i].Ref
		diagnostics[i] = Diagnostic{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Reason: brief(unready[i].Verdict.Reason), title: ref.String()}
		if object := unready[i].Object; object != nil && i < maxExplained {
			(&inquiry{client: client, object: object, concerned: map[string]bool{}}).fill(ctx, &diagnostics[i], unready[i].Rule != nil)
		}
		return true
	})
	return diagnostics
}

type inquiry struct {
	client *kube.Client
	object *kube.Object
	// concerned holds the UIDs whose events matter.
	concerned map[string]bool
}

func (q *inquiry) fill(ctx context.Context, d *Diagnostic, withPods bool) {
	q.concerned[string(q.object.GetUID())] = true
	n := fields(q.object.Object)
	if q.object.GetDeletionTimestamp() != nil {
		d.Finalizers = q.object.GetFinalizers()
		for _, kind := range []string{"NamespaceContentRemaining", "NamespaceFinalizersRemaining", "NamespaceDeletionDiscoveryFailure"} {
			if n.holds(kind) {
				d.Reason += "; " + brief(n.condition(kind).text("message"))
			}
		}
	}
	if withPods {
		pods := slices.DeleteFunc(q.currentPods(ctx), func(p *kube.Object) bool { return pod(p.Object).State == Ready })
		for _, p := range pods {
			q.concerned[string(p.GetUID())] = true
		}
		d.Pods, d.Claims = troublesOf(pods), q.unboundClaims(ctx, pods)
	}
	d.Events = q.warnings(ctx)
}

func (q *inquiry) list(ctx context.Context, resource kube.Resource, selector kube.Selector) []*kube.Object {
	objects, _, _ := q.client.List(ctx, resource.Ref(cmp.Or(q.object.GetNamespace(), "default"), ""), selector)
	return objects
}

// currentPods leaves out older revisions, whose troubles the task may be curing.
func (q *inquiry) currentPods(ctx context.Context) []*kube.Object {
	selector, _ := kube.PodSelector(q.object)
	owner, labels := q.object, []string{selector}
	switch groupKind(q.object) {
	case "Pod":
		return []*kube.Object{q.object}
	case "Deployment.apps":
		sets := q.list(ctx, kube.ReplicaSets, kube.Selector{Labels: labels, MetadataOnly: true})
		i := slices.IndexFunc(sets, func(set *kube.Object) bool {
			return metav1.IsControlledBy(set, q.object) && set.GetAnnotations()[revisionAnnotation] == q.object.GetAnnotations()[revisionAnnotation]
		})
		if i < 0 {
			return nil
		}
		owner = sets[i]
		q.concerned[string(owner.GetUID())] = true
	case "StatefulSet.apps", "Job.batch", "ReplicaSet.apps", "ReplicationController":
		// An old pod that is unready blocks a StatefulSet's rollout, so it is part of the answer.
	case "DaemonSet.apps":
		labels = append(labels, "pod-template-generation="+q.object.GetAnnotations()["deprecated.daemonset.template.generation"])
	default:
		return nil
	}
	return slices.DeleteFunc(q.list(ctx, kube.Pods, kube.Selector{Labels: labels}), func(p *kube.Object) bool { return !metav1.IsControlledBy(p, owner) })
}

func (q *inquiry) unboundClaims(ctx context.Context, pods []*kube.Object) []string {
	needed := map[string]bool{}
	for _, p := range pods {
		for _, volume := range fields(p.Object).list("spec.volumes") {
			if name := volume.text("persistentVolumeClaim.claimName"); name != "" {
				needed[name] = true
			}
		}
	}
	if len(needed) == 0 {
		return nil
	}
	var unbound []string
	for _, found := range q.list(ctx, claims, kube.Selector{}) {
		if needed[found.GetName()] && claim(found.Object).State != Ready && len(unbound) < maxTroubles {
			unbound = append(unbound, found.GetName())
			q.concerned[string(found.GetUID())] = true
		}
	}
	return unbound
}

func (q *inquiry) warnings(ctx context.Context) []string {
	all := slices.DeleteFunc(q.list(ctx, events, kube.Selector{Fields: []string{"type=Warning"}}), func(event *kube.Object) bool {
		return !q.concerned[fields(event.Object).text("involvedObject.uid")]
	})
	when := func(event *kube.Object) string {
		n := fields(event.Object)
		return cmp.Or(n.text("series.lastObservedTime"), n.text("lastTimestamp"), n.text("eventTime"))
	}
	slices.SortStableFunc(all, func(a, b *kube.Object) int { return strings.Compare(when(b), when(a)) })
	var found []string
	seen := map[string]bool{}
	for _, event := range all {
		n := fields(event.Object)
		// Many pods report the same thing, each under its own name.
		key := strings.NewReplacer(n.text("involvedObject.name"), "", n.text("involvedObject.uid"), "").Replace(n.why())
		if !seen[key] && len(found) < maxEvents {
			found = append(found, brief(n.why()))
		}
		seen[key] = true
	}
	return found
}

// brief makes one short line of the cluster's words.
func brief(words string) string {
	words = strings.Join(strings.Fields(words), " ")
	if short := fmt.Sprintf("%.400s", words); short != words {
		return short + "..."
	}
	return words
}
