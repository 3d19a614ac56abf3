package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/applyset"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

func (b *batch) setNamespace() string { return cmp.Or(b.options.Namespace, b.client.Namespace) }

// runAsSet is run with prune_set: record, write, and only if all went well, prune.
func (b *batch) runAsSet(ctx context.Context) error {
	whole := b.options.removesWholeSet(b.task)
	if len(b.steps) == 0 && !whole {
		return errors.New("prune_set refuses an input with no objects, which would delete the whole set; " +
			"to do that, give state: absent and leave out definition, src and template")
	}
	if whole && b.options.Namespace == "" && isMentioned(b.task, "namespace") {
		return errors.New("namespace is empty, so the set in the context's would be deleted; if that is meant, leave the option out")
	}
	set, err := applyset.Open(ctx, b.client, b.setNamespace(), b.options.PruneSet)
	if err != nil {
		return err
	}
	if serverSide := b.options.ServerSideApply; serverSide != nil {
		set.FieldManager = serverSide.FieldManager
	}
	if whole {
		return b.removeSet(ctx, set)
	}
	b.recorded = set.Exists()
	steps := b.ordered()
	members, err := b.memberRefs(ctx, steps)
	if err != nil {
		return err
	}
	if err := set.RefuseOtherSetsMembers(ctx, members); err != nil {
		return err
	}
	if b.options.State != "absent" {
		if steps, err = b.addMembers(ctx, set, steps, members); err != nil {
			return err
		}
	} else if last := steps[len(steps)-1]; b.isSetNamespace(last) {
		// The record goes with its namespace, so the members elsewhere must go first.
		if err := b.runAndPrune(ctx, set, steps[:len(steps)-1]); err != nil {
			return err
		}
		return b.run(ctx, []*step{last})
	}
	return b.runAndPrune(ctx, set, steps)
}

func (b *batch) isSetNamespace(s *step) bool {
	return isNamespace(s.object) && s.object.GetName() == b.setNamespace()
}

// memberRefs returns the address of each step's object. With state: absent, a kind that is not served has an empty one.
func (b *batch) memberRefs(ctx context.Context, steps []*step) ([]kube.Ref, error) {
	refs := make([]kube.Ref, len(steps))
	for i, s := range steps {
		ref, err := b.futureRef(ctx, s.object)
		if kube.IsUnknownKind(err) && b.options.State == "absent" {
			continue
		} else if err != nil {
			return nil, err
		}
		refs[i] = ref
	}
	return refs, nil
}

// addMembers labels the documents and records where they go. It returns the steps still to run.
func (b *batch) addMembers(ctx context.Context, set *applyset.Set, steps []*step, members []kube.Ref) ([]*step, error) {
	for i, s := range steps {
		ref := members[i]
		if ref.String() == set.Parent.String() {
			return nil, fmt.Errorf("prune_set: its record would be %s, which the task also defines; choose another name", ref)
		}
		if err := set.Label(s.object); err != nil {
			return nil, fmt.Errorf("%s: metadata.labels must be a dictionary", ref)
		}
	}
	if b.isSetNamespace(steps[0]) {
		if err := b.run(ctx, steps[:1]); err != nil {
			return nil, err
		}
		steps = steps[1:]
	}
	outcome, err := set.Widen(ctx, members)
	outcome.Record(b.task, nil)
	if b.task.CheckMode && (b.lacksOnlyEarlierObject(set.Parent, err) || b.earlier.Excuses(set.Parent, err)) {
		err = nil
	}
	if err == nil && (!set.Exists() || b.earlier.Deletes(set.Parent)) {
		b.earlier.NoteCreated(set.Parent, nil)
	}
	return steps, err
}

// futureRef also knows the kinds that the task's own CRDs will add.
func (b *batch) futureRef(ctx context.Context, object *kube.Object) (kube.Ref, error) {
	resource, err := b.earlier.Find(ctx, object.GetAPIVersion(), object.GetKind())
	if kube.IsUnknownKind(err) {
		for _, s := range b.steps {
			if crd := crdIn(s.object); crd != nil && crd.declares(object) {
				return b.refFor(crd.Resource, object), nil
			}
		}
	}
	return b.refFor(resource, object), err
}

func (b *batch) runAndPrune(ctx context.Context, set *applyset.Set, steps []*step) error {
	if err := b.run(ctx, steps); err != nil {
		return err
	}
	if slices.ContainsFunc(b.steps, func(s *step) bool { return s.err != nil }) {
		b.task.Warn("Nothing was pruned from the set %s, because an object failed.", b.options.PruneSet)
		return nil
	}
	var listed []reconcile.Outcome
	var members []kube.Ref
	for _, s := range b.steps {
		for _, outcome := range s.outcomes {
			listed, members = append(listed, outcome), append(members, outcome.Ref)
		}
	}
	strays, err := set.Strays(ctx, listed)
	if err != nil {
		return err
	}
	kept, err := b.prune(ctx, strays)
	if err != nil {
		return err
	}
	if b.options.State == "absent" {
		return b.removeRecord(ctx, set)
	}
	var outcome reconcile.Outcome
	if !b.task.CheckMode || len(b.created) == 0 && set.Exists() {
		outcome, err = set.Narrow(ctx, append(members, kept...))
	}
	outcome.Record(b.task, nil)
	return err
}

// removeSet deletes every member, and last the record, so that an interrupted run can be repeated.
func (b *batch) removeSet(ctx context.Context, set *applyset.Set) error {
	members, err := set.Members(ctx)
	if err != nil {
		return err
	}
	// With no input to reverse, the stages of concurrency give the order.
	slices.SortStableFunc(members, func(x, y applyset.Stray) int { return cmp.Compare(removalRank(set, y.Ref), removalRank(set, x.Ref)) })
	if _, err := b.prune(ctx, members); err != nil {
		return err
	}
	return b.removeRecord(ctx, set)
}

// removalRank is highest for what goes first. The record goes with its namespace, which therefore comes last.
func removalRank(set *applyset.Set, member kube.Ref) int {
	switch {
	case !member.IsNamespace():
		return kindRanks[member.Kind]
	case member.Name == set.Parent.Namespace:
		return kindRanks["Namespace"] - 1
	}
	return kindRanks["Namespace"]
}

func (b *batch) removeRecord(ctx context.Context, set *applyset.Set) error {
	outcome, err := reconcile.Absent(ctx, b.client, set.Parent, set.IsRecord, metav1.DeleteOptions{})
	outcome = b.earlier.Absent(ctx, outcome)
	outcome.Record(b.task, nil)
	b.earlier.Note(outcome)
	return err
}

// prune deletes the members that are no longer listed, and returns those that it had to keep.
func (b *batch) prune(ctx context.Context, strays []applyset.Stray) (kept []kube.Ref, err error) {
	request := b.options.DeleteOptions.request()
	request.Preconditions = nil
	var targets []*wait.Target
	for _, stray := range strays {
		if b.earlier.Deletes(stray.Ref) {
			continue
		}
		if stray.Spared != "" {
			b.task.Warn("%s was not pruned, because %s. Delete it with state: absent, or remove its label %s to take it out of the set.",
				stray.Ref, stray.Spared, applyset.MemberLabel)
			kept = append(kept, stray.Ref)
			continue
		}
		outcome, err := reconcile.Delete(ctx, b.client, stray.Ref, stray.Object, request)
		outcome.Record(b.task, b.hidden)
		b.earlier.Note(outcome)
		if outcome.Changed {
			b.pruned = append(b.pruned, stray.Ref)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, &wait.Target{Ref: stray.Ref, Object: stray.Object})
	}
	if b.waiter.Enabled && !b.task.CheckMode {
		err = b.waiter.Await(ctx, targets...)
	}
	return kept, err
}
