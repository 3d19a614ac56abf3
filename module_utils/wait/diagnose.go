package wait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/podlog"
	"kubego/module_utils/text"
)

const (
	diagnoseTimeout = 5 * time.Second
	maxEvents       = 3
)

var (
	events = kube.Resource{Version: "v1", Kind: "Event", Plural: "events", Namespaced: true}
	claims = kube.Resource{Version: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}
)

// Diagnose looks into why each target has its verdict. It uses only what it can read in a few seconds.
func (w *Waiter) Diagnose(ctx context.Context, unready []*Target) []Diagnostic {
	w, release := w.withRecorder(ctx)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, diagnoseTimeout)
	defer cancel()
	diagnostics := make([]Diagnostic, len(unready))
	parallel.Each(len(unready), maxExplained, func(i int) bool {
		ref := unready[i].Ref
		diagnostics[i] = Diagnostic{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Reason: oneLine(unready[i].Verdict.Reason), title: ref.String()}
		if object := unready[i].Object; object != nil && i < maxExplained {
			newDiagnosis(w.Client, object).fill(ctx, &diagnostics[i], w.Recorder, unready[i].Rule != nil)
		}
		return true
	})
	return diagnostics
}

type diagnosis struct {
	client *kube.Client
	object *kube.Object
	// eventSubjects holds the UIDs whose events matter.
	eventSubjects map[string]bool
}

func newDiagnosis(client *kube.Client, object *kube.Object) *diagnosis {
	return &diagnosis{client: client, object: object, eventSubjects: map[string]bool{}}
}

func (g *diagnosis) fill(ctx context.Context, d *Diagnostic, recorder *podlog.Recorder, withPods bool) {
	g.eventSubjects[string(g.object.GetUID())] = true
	n := fields(g.object.Object)
	if g.object.GetDeletionTimestamp() != nil {
		d.Finalizers = g.object.GetFinalizers()
		for _, kind := range []string{"NamespaceContentRemaining", "NamespaceFinalizersRemaining", "NamespaceDeletionDiscoveryFailure"} {
			if n.holds(kind) {
				d.Reason += "; " + oneLine(n.condition(kind).text("message"))
			}
		}
	}
	if withPods {
		pods := g.causes(ctx, recorder)
		for _, p := range pods {
			g.eventSubjects[string(p.GetUID())] = true
		}
		d.Pods, d.Claims = troublesOf(pods), g.unboundClaims(ctx, pods)
	}
	d.Events = g.warnings(ctx)
}

func (g *diagnosis) list(ctx context.Context, resource kube.Resource, selector kube.Selector) []*kube.Object {
	objects, _, _ := g.client.List(ctx, resource.Ref(cmp.Or(g.object.GetNamespace(), "default"), ""), selector)
	return objects
}

func (g *diagnosis) unreadyPods(ctx context.Context) []*kube.Object {
	return slices.DeleteFunc(g.currentPods(ctx), isReadyPod)
}

// causes returns the pods that explain the verdict, with those that the recorder saw before they were deleted.
func (g *diagnosis) causes(ctx context.Context, recorder *podlog.Recorder) []*kube.Object {
	pods := g.currentPods(ctx)
	for _, p := range pods {
		recorder.Note(p)
	}
	if kind := groupKind(g.object); kind != "Job.batch" && kind != "Pod" {
		return slices.DeleteFunc(pods, isReadyPod)
	}
	var own, killed []*kube.Object
	// The newest come first, since the logs of older ones may have been dropped.
	for _, p := range slices.Backward(recorder.Pods(g.object)) {
		content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(p) // it was converted from one
		object := &kube.Object{Object: content}
		switch _, failure := podlog.Failure(p); {
		case p.Status.Phase == corev1.PodSucceeded:
		case p.DeletionTimestamp != nil:
			killed = append(killed, object)
		case failure != nil || !isReadyPod(object):
			own = append(own, object)
		}
	}
	// A Job that fails kills its other pods.
	if own == nil {
		return killed
	}
	return own
}

func isReadyPod(p *kube.Object) bool { return pod(p.Object).State == Ready }

// currentPods leaves out older revisions, whose failures the task may be fixing.
func (g *diagnosis) currentPods(ctx context.Context) []*kube.Object {
	selector, _ := kube.PodSelector(g.object)
	owner, labels := g.object, []string{selector}
	switch groupKind(g.object) {
	case "Pod":
		return []*kube.Object{g.object}
	case "Deployment.apps":
		sets := g.list(ctx, kube.ReplicaSets, kube.Selector{Labels: labels, MetadataOnly: true})
		i := slices.IndexFunc(sets, func(set *kube.Object) bool {
			return metav1.IsControlledBy(set, g.object) && set.GetAnnotations()[revisionAnnotation] == g.object.GetAnnotations()[revisionAnnotation]
		})
		if i < 0 {
			return nil
		}
		owner = sets[i]
		g.eventSubjects[string(owner.GetUID())] = true
	case "StatefulSet.apps", "Job.batch", "ReplicaSet.apps", "ReplicationController":
		// An old pod that is unready blocks a StatefulSet's rollout, so it is part of the answer.
	case "DaemonSet.apps":
		labels = append(labels, "pod-template-generation="+g.object.GetAnnotations()["deprecated.daemonset.template.generation"])
	default:
		return nil
	}
	return slices.DeleteFunc(g.list(ctx, kube.Pods, kube.Selector{Labels: labels}), func(p *kube.Object) bool { return !metav1.IsControlledBy(p, owner) })
}

func (g *diagnosis) unboundClaims(ctx context.Context, pods []*kube.Object) []string {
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
	for _, found := range g.list(ctx, claims, kube.Selector{}) {
		if needed[found.GetName()] && claim(found.Object).State != Ready && len(unbound) < maxTroubles {
			unbound = append(unbound, found.GetName())
			g.eventSubjects[string(found.GetUID())] = true
		}
	}
	return unbound
}

func (g *diagnosis) warnings(ctx context.Context) []string {
	all := slices.DeleteFunc(g.list(ctx, events, kube.Selector{Fields: []string{"type=Warning"}}), func(event *kube.Object) bool {
		return !g.eventSubjects[fields(event.Object).text("involvedObject.uid")]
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
			found = append(found, oneLine(n.why()))
		}
		seen[key] = true
	}
	return found
}

// oneLine shortens a message from the cluster to one line.
func oneLine(words string) string {
	words = strings.Join(strings.Fields(text.Printable(words)), " ")
	if short := fmt.Sprintf("%.400s", words); short != words {
		return short + "..."
	}
	return words
}
