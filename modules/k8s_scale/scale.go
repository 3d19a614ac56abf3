package k8sscale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// unmetError is a precondition that does not hold.
type unmetError struct{ error }

// knob is where an object's number is set: a field of spec, in the object or in its scale subresource.
type knob struct {
	ref   kube.Ref
	field string
}

func knobOf(ref kube.Ref) (knob, error) {
	switch {
	case ref.Is("batch", "Job"):
		return knob{ref, "parallelism"}, nil
	case slices.Contains(ref.Subresources, "scale"):
		return knob{ref.Sub("scale"), "replicas"}, nil
	}
	return knob{}, fmt.Errorf("Failed to retrieve the available count for %s: this kind has no scale subresource", label(ref))
}

func (k knob) at(count int64) *kube.Object {
	return &kube.Object{Object: map[string]any{"spec": map[string]any{k.field: count}}}
}

func label(ref kube.Ref) string {
	return fmt.Sprintf("object kind=%s name=%s namespace=%s", ref.Kind, ref.Name, ref.Namespace)
}

func number(object *kube.Object, path ...string) int64 {
	value, _, _ := unstructured.NestedInt64(object.Object, path...)
	return value
}

// scale returns no entry for an object that it failed on before any change.
func (s *scaler) scale(ctx context.Context, ref kube.Ref) (*entry, error) {
	k, err := knobOf(ref)
	if err != nil {
		return nil, err
	}
	outcome, err := s.turn(ctx, k)
	if _, unmet := errors.AsType[unmetError](err); unmet {
		s.task.Warn("%s for %s.", err, label(ref))
		return &entry{}, nil
	} else if err != nil {
		if outcome.Changed {
			s.task.SetChanged()
		}
		return nil, err
	}
	was, wanted := number(outcome.Before, "spec", k.field), int64(s.Replicas)
	item := s.blank()
	item.Changed = outcome.Changed
	shown := reconcile.Outcome{Ref: ref, Before: k.at(was), After: k.at(number(outcome.After, "spec", k.field)), Changed: outcome.Changed}
	if difference := shown.Record(s.task, nil); difference != nil {
		item.Diff = difference
	}
	if stored := number(outcome.After, "spec", k.field); stored != wanted {
		return item, fmt.Errorf("Scale request failed: %s: the server accepted %d %s but stored %d; look for an admission webhook or policy that resets it",
			ref, wanted, k.field, stored)
	}
	object, err := s.client.Get(ctx, ref)
	if err != nil {
		return item, fmt.Errorf("Failed to retrieve requested object: %s: %w", ref, err)
	}
	// A custom resource may keep its number elsewhere, which only its CRD would tell.
	if spec, _ := object.Object["spec"].(map[string]any); s.task.CheckMode && spec[k.field] == was {
		spec[k.field] = wanted
	}
	item.Result = object.Object
	if s.waiter.Enabled && !s.task.CheckMode {
		item.target = s.target(ctx, ref, object)
	}
	return item, nil
}

// turn checks the preconditions on the very version that its write is pinned to.
func (s *scaler) turn(ctx context.Context, k knob) (reconcile.Outcome, error) {
	faulted := false
	return reconcile.Edit(ctx, s.client, k.ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			_, err := s.client.Get(ctx, k.ref)
			return nil, fmt.Errorf("Failed to retrieve requested object: %s: %w", k.ref, cmp.Or(err, errors.New("not found")))
		}
		count, wanted := number(live, "spec", k.field), int64(s.Replicas)
		switch {
		case faulted && count == wanted: // our own write is what broke the preconditions
			return live, nil
		case s.ResourceVersion != "" && s.ResourceVersion != live.GetResourceVersion():
			return nil, unmetError{fmt.Errorf("expected resource version %s does not match with actual %s", s.ResourceVersion, live.GetResourceVersion())}
		case s.CurrentReplicas != nil && *s.CurrentReplicas != count:
			return nil, unmetError{fmt.Errorf("current replicas %d does not match with actual %d", *s.CurrentReplicas, count)}
		case count == wanted:
			return live, nil
		}
		after, err := s.client.Patch(ctx, k.ref, types.MergePatchType, reconcile.Pin(k.at(wanted).Object, live), kube.WriteOptions{})
		if err != nil {
			faulted = faulted || kube.IsTransient(err)
			return nil, fmt.Errorf("Scale request failed: %s: %w", k.ref, err)
		}
		return after, nil
	})
}
