package k8sscale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// preconditionError is a precondition that does not hold.
type preconditionError struct{ error }

// replicaField is where an object's number is set: a field of spec, in the object or in its scale subresource.
type replicaField struct {
	ref  kube.Ref
	name string
}

func replicaFieldOf(ref kube.Ref) (replicaField, error) {
	switch {
	case ref.Is("batch", "Job"):
		return replicaField{ref, "parallelism"}, nil
	case slices.Contains(ref.Subresources, "scale"):
		return replicaField{ref.Sub("scale"), "replicas"}, nil
	}
	return replicaField{}, fmt.Errorf("Failed to retrieve the available count for %s: this kind has no scale subresource", describe(ref))
}

func (field replicaField) objectWith(count int64) *kube.Object {
	return &kube.Object{Object: map[string]any{"spec": map[string]any{field.name: count}}}
}

func describe(ref kube.Ref) string {
	return fmt.Sprintf("object kind=%s name=%s namespace=%s", ref.Kind, ref.Name, ref.Namespace)
}

func number(object *kube.Object, path ...string) int64 {
	return nested.Get[int64](object.Object, path...)
}

// scale returns a nil entry if it fails before changing the object.
func (s *scaler) scale(ctx context.Context, ref kube.Ref) (*entry, error) {
	field, err := replicaFieldOf(ref)
	if err != nil {
		return nil, err
	}
	outcome, err := s.setReplicas(ctx, field)
	if _, unmet := errors.AsType[preconditionError](err); unmet {
		s.task.Warn("%s for %s.", err, describe(ref))
		return &entry{}, nil
	} else if err != nil {
		if outcome.Changed {
			s.task.SetChanged()
			s.task.AddChange(ref.Change(ansible.Updated))
		}
		return nil, err
	}
	was, wanted := number(outcome.Before, "spec", field.name), int64(s.Replicas)
	item := s.emptyEntry()
	item.Changed = outcome.Changed
	shown := reconcile.Outcome{Ref: ref, Before: field.objectWith(was), After: field.objectWith(number(outcome.After, "spec", field.name)), Changed: outcome.Changed}
	if difference := shown.Record(s.task, nil); difference != nil {
		item.Diff = difference
	}
	if stored := number(outcome.After, "spec", field.name); stored != wanted {
		return item, fmt.Errorf("Scale request failed: %s: the server accepted %d %s but stored %d; look for an admission webhook or policy that resets it",
			ref, wanted, field.name, stored)
	}
	object, err := s.client.Get(ctx, ref)
	if err != nil {
		return item, fmt.Errorf("Failed to retrieve requested object: %s: %w", ref, err)
	}
	item.Result = object.Object
	if s.waiter.Enabled && !s.task.CheckMode {
		item.target = s.target(ctx, ref, object)
	}
	return item, nil
}

// needsWrite decides on an object's count and resourceVersion, and returns a preconditionError if they rule the write out.
func (o *options) needsWrite(count int64, version string, mayHaveWritten bool) (bool, error) {
	switch {
	case mayHaveWritten && count == int64(o.Replicas):
		// An earlier try whose answer was lost has changed what the preconditions compare.
		return false, nil
	case o.ResourceVersion != "" && o.ResourceVersion != version:
		return false, preconditionError{fmt.Errorf("expected resource version %s does not match with actual %s", o.ResourceVersion, version)}
	case o.CurrentReplicas != nil && *o.CurrentReplicas != count:
		return false, preconditionError{fmt.Errorf("current replicas %d does not match with actual %d", *o.CurrentReplicas, count)}
	}
	return count != int64(o.Replicas), nil
}

// setReplicas checks the preconditions against the resourceVersion that its write is pinned to.
func (s *scaler) setReplicas(ctx context.Context, field replicaField) (reconcile.Outcome, error) {
	mayHaveWritten := false
	return reconcile.Edit(ctx, s.client, field.ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			_, err := s.client.Get(ctx, field.ref)
			return nil, fmt.Errorf("Failed to retrieve requested object: %s: %w", field.ref, cmp.Or(err, errors.New("not found")))
		}
		needed, err := s.needsWrite(number(live, "spec", field.name), live.GetResourceVersion(), mayHaveWritten)
		if err != nil {
			return nil, err
		}
		if !needed {
			return live, nil
		}
		after, err := s.client.Patch(ctx, field.ref, types.MergePatchType, reconcile.Pin(field.objectWith(int64(s.Replicas)).Object, live), kube.WriteOptions{})
		if err != nil {
			mayHaveWritten = mayHaveWritten || kube.IsTransient(err)
			return nil, fmt.Errorf("Scale request failed: %s: %w", field.ref, err)
		}
		return after, nil
	})
}
