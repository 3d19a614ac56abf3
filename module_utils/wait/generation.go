package wait

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

var unobserved = pending("its controller has not seen the latest change")

// generation reads an observedGeneration, which some controllers, such as Argo Rollouts, write as text.
func (n fields) generation(path string) (_ int64, reported bool) {
	switch value := n.at(path).(type) {
	case int64:
		return value, true
	case string:
		number, err := strconv.ParseInt(value, 10, 64)
		return number, err == nil
	}
	return 0, false
}

// stale reports a status that describes an earlier spec.
func (n fields) stale() bool {
	observed, reported := n.generation("status.observedGeneration")
	return reported && observed < n.number("metadata.generation")
}

// staleCondition is stale for one of the object's conditions, where zero means unset.
func (n fields) staleCondition(condition fields) bool {
	observed, _ := condition.generation("observedGeneration")
	return observed > 0 && observed < n.number("metadata.generation")
}

// forResource adapts a rule to a kind that may have no status subresource. There each status write raises
// metadata.generation, so observedGeneration never catches up, and the object is judged without it.
func (w *Waiter) forResource(ctx context.Context, resource kube.Resource, rule Rule) Rule {
	// Built-in kinds that report a generation all have the subresource, and a CRD's group has a dot.
	if rule == nil || !strings.Contains(resource.Group, ".") {
		return rule
	}
	return func(object *kube.Object) Verdict {
		verdict, n := rule(object), fields(object.Object)
		behind := n.stale() || slices.ContainsFunc(n.list("status.conditions"), n.staleCondition)
		if verdict.State == Pending && behind && !w.hasStatusSubresource(ctx, resource, n) {
			return rule(&kube.Object{Object: nested.Without(object.Object, "metadata", "generation")})
		}
		return verdict
	}
}

// hasStatusSubresource asks discovery only if neither the resource nor the object tells. In doubt it says yes.
func (w *Waiter) hasStatusSubresource(ctx context.Context, resource kube.Resource, object fields) bool {
	if slices.ContainsFunc(object.list("metadata.managedFields"), func(entry fields) bool { return entry.text("subresource") == "status" }) {
		return true
	}
	// A resource that did not come from discovery, such as Helm's, has no verbs and no subresources.
	if resource.Verbs == nil && resource.Subresources == nil {
		var err error
		if resource, err = w.Client.Find(ctx, resource.APIVersion(), resource.Kind); err != nil {
			return true
		}
	}
	return slices.Contains(resource.Subresources, "status")
}
