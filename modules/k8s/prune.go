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

// pruner runs a batch as a prune_set.
type pruner struct {
	*invocation
	batch *batch
	set   *applyset.Set
	// steps are all of the task's, in the order in which they are taken.
	steps  []*step
	pruned []kube.Ref
}

// run records the members, writes them, and only if all went well, prunes.
func (p *pruner) run(ctx context.Context, steps []*step) (err error) {
	p.steps = steps
	whole := p.options.removesWholeSet(p.task)
	if len(p.steps) == 0 && !whole {
		return errors.New("prune_set refuses an input with no objects, which would delete the whole set; " +
			"to do that, give state: absent and leave out definition, src and template")
	}
	if whole && p.options.Namespace == "" && isMentioned(p.task, "namespace") {
		return errors.New("namespace is empty, so the set in the context's would be deleted; if that is meant, leave the option out")
	}
	if p.set, err = applyset.Open(ctx, p.client, p.setNamespace(), p.options.PruneSet); err != nil {
		return err
	}
	if serverSide := p.options.ServerSideApply; serverSide != nil {
		p.set.FieldManager = serverSide.FieldManager
	}
	if whole {
		return p.removeSet(ctx)
	}
	p.batch.writer.hasRecord = p.set.Exists()
	members, err := p.memberRefs(ctx, steps)
	if err != nil {
		return err
	}
	if err := p.set.RefuseOtherSetsMembers(ctx, members); err != nil {
		return err
	}
	if p.options.State != stateAbsent {
		if steps, err = p.addMembers(ctx, steps, members); err != nil {
			return err
		}
	} else if last := steps[len(steps)-1]; p.isSetNamespace(last) {
		// The record goes with its namespace, so the members elsewhere must go first.
		if err := p.batch.writer.refuseProtected(ctx, last); err != nil {
			return err
		}
		if err := p.runAndPrune(ctx, steps[:len(steps)-1]); err != nil {
			return err
		}
		return p.batch.run(ctx, []*step{last})
	}
	return p.runAndPrune(ctx, steps)
}

func (p *pruner) isSetNamespace(s *step) bool {
	return isNamespace(s.object) && s.object.GetName() == p.setNamespace()
}

// memberRefs returns the address of each step's object. With state: absent, a kind that is not served has an empty one.
func (p *pruner) memberRefs(ctx context.Context, steps []*step) ([]kube.Ref, error) {
	refs := make([]kube.Ref, len(steps))
	for i, s := range steps {
		ref, err := p.batch.futureRef(ctx, s.object)
		if kube.IsUnknownKind(err) && p.options.State == stateAbsent {
			continue
		} else if err != nil {
			return nil, err
		}
		refs[i] = ref
	}
	return refs, nil
}

// addMembers labels the documents and records where they go. It returns the steps still to run.
func (p *pruner) addMembers(ctx context.Context, steps []*step, members []kube.Ref) ([]*step, error) {
	for i, s := range steps {
		ref := members[i]
		if ref.String() == p.set.Parent.String() {
			return nil, fmt.Errorf("prune_set: its record would be %s, which the task also defines; choose another name", ref)
		}
		if err := p.set.Label(s.object); err != nil {
			return nil, fmt.Errorf("%s: metadata.labels must be a dictionary", ref)
		}
	}
	if p.isSetNamespace(steps[0]) {
		if err := p.batch.run(ctx, steps[:1]); err != nil {
			return nil, err
		}
		steps = steps[1:]
	}
	outcome, err := p.set.Widen(ctx, members)
	outcome.Record(p.task, nil)
	return steps, err
}

func (p *pruner) runAndPrune(ctx context.Context, steps []*step) error {
	if err := p.batch.run(ctx, steps); err != nil {
		return err
	}
	if slices.ContainsFunc(p.steps, func(s *step) bool { return s.err != nil }) {
		p.task.Warn("Nothing was pruned from the set %s, because an object failed.", p.options.PruneSet)
		return nil
	}
	listed := outcomesOf(p.steps)
	var members []kube.Ref
	for _, outcome := range listed {
		members = append(members, outcome.Ref)
	}
	strays, err := p.set.Strays(ctx, listed)
	if err != nil {
		return err
	}
	kept, err := p.prune(ctx, strays)
	if err != nil {
		return err
	}
	if p.options.State == stateAbsent {
		return p.removeRecord(ctx)
	}
	outcome, err := p.set.Narrow(ctx, append(members, kept...))
	outcome.Record(p.task, nil)
	return err
}

// removeSet deletes every member, and last the record, so that an interrupted run can be repeated.
func (p *pruner) removeSet(ctx context.Context) error {
	members, err := p.set.Members(ctx)
	if err != nil {
		return err
	}
	// With no input to reverse, the stages of concurrency give the order.
	slices.SortStableFunc(members, func(x, y applyset.Stray) int {
		return cmp.Compare(removalRank(p.set, y.Ref), removalRank(p.set, x.Ref))
	})
	if _, err := p.prune(ctx, members); err != nil {
		return err
	}
	return p.removeRecord(ctx)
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

func (p *pruner) removeRecord(ctx context.Context) error {
	outcome, err := reconcile.Absent(ctx, p.client, p.set.Parent, p.set.IsRecord, metav1.DeleteOptions{})
	outcome.Record(p.task, nil)
	return err
}

// prune deletes the members that are no longer listed, and returns those that it had to keep.
func (p *pruner) prune(ctx context.Context, strays []applyset.Stray) (kept []kube.Ref, err error) {
	request := p.options.DeleteOptions.request()
	request.Preconditions = nil
	var targets []*wait.Target
	// A stray may be an earlier version of a vaulted document, as under append_hash.
	vaulted := slices.ContainsFunc(p.steps, func(s *step) bool { return s.vaulted })
	for _, stray := range strays {
		if vaulted {
			kube.HideValues(p.task, stray.Ref)
		}
		if stray.Spared != "" {
			wayOut := "Delete it with state: absent"
			if reconcile.IsProtected(stray.Object) {
				wayOut = "Remove that annotation"
			}
			p.task.Warn("%s was not pruned, because %s. %s, or remove its label %s to take it out of the set.",
				stray.Ref, stray.Spared, wayOut, applyset.MemberLabel)
			kept = append(kept, stray.Ref)
			continue
		}
		outcome, err := reconcile.Delete(ctx, p.client, stray.Ref, stray.Object, request)
		if reconcile.IsProtectedError(err) {
			p.task.Warn("%s was not pruned, because %s.", stray.Ref, err)
			kept = append(kept, stray.Ref)
			continue
		}
		outcome.Record(p.task, p.hidden)
		if outcome.Changed {
			p.pruned = append(p.pruned, stray.Ref)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, &wait.Target{Ref: stray.Ref, Object: stray.Object})
	}
	return kept, p.batch.awaiter.awaitGone(ctx, targets)
}
