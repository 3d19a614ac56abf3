package k8s

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

const maxConcurrency = 100

// kindRanks orders the kinds for a task with concurrency. Any other kind has rank 0.
var kindRanks = map[string]int{
	"Namespace": -3, "CustomResourceDefinition": -3,
	// Kubernetes deletes a token's Secret if the account does not exist.
	"ServiceAccount": -2,
	// The server looks these up when it admits another object, or a pod reads them as it starts.
	"ConfigMap": -1, "Secret": -1, "Role": -1, "ClusterRole": -1, "LimitRange": -1, "ResourceQuota": -1,
	"PriorityClass": -1, "RuntimeClass": -1, "StorageClass": -1, "IngressClass": -1,
	// These send requests to a workload, and would fail the writes that bring it up.
	"MutatingWebhookConfiguration": 1, "ValidatingWebhookConfiguration": 1, "APIService": 1,
}

// stages groups the steps, whose objects are at refs, so that those of one stage do not depend on
// each other. Each further document for the same object comes one stage later. Deletion takes the ranks backwards.
func stages(steps []*step, refs []kube.Ref, deleting bool) [][]*step {
	type position struct{ rank, occurrence int }
	grouped, seen := map[position][]*step{}, map[string]int{}
	for i, s := range steps {
		at := position{rank: kindRanks[refs[i].Kind]}
		if deleting {
			at.rank = -at.rank
		}
		// The name leaves out the group and version, since several may serve one object.
		if name := refs[i].String(); refs[i].Name != "" {
			at.occurrence = seen[name]
			seen[name]++
		}
		grouped[at] = append(grouped[at], s)
	}
	var ordered [][]*step
	for _, at := range slices.SortedFunc(maps.Keys(grouped), func(a, b position) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.occurrence, b.occurrence))
	}) {
		ordered = append(ordered, grouped[at])
	}
	return ordered
}

// runInStages writes each stage's steps side by side. After a failure it starts no more, and lets those under way end.
func (b *batch) runInStages(ctx context.Context, steps []*step) error {
	refs := make([]kube.Ref, len(steps))
	for i, s := range steps {
		ref, err := b.futureRef(ctx, s.object)
		// Without the kind, nothing says what the step depends on. In order, it fails in its turn.
		if err != nil && !kube.IsUnknownKind(err) {
			return b.runInOrder(ctx, steps)
		}
		refs[i] = ref
	}
	staged := stages(steps, refs, b.options.State == "absent")
	dryRuns := map[*step]attempt{}
	if all := slices.Concat(staged...); len(all) > 1 {
		for i, done := range b.lookahead(ctx, all).dryRunAhead(0) {
			dryRuns[all[i]] = done
		}
	}
	for _, stage := range staged {
		parallel.Each(len(stage), b.options.Concurrency, func(i int) bool {
			s := stage[i]
			done, stands := dryRuns[s]
			if !stands {
				done = b.perform(ctx, s.object)
			}
			b.finish(ctx, s, done)
			return s.err == nil || b.options.ContinueOnError && ctx.Err() == nil
		})
		var failure error
		for _, s := range stage {
			b.record(s)
			failure = cmp.Or(failure, b.tolerate(ctx, s.err))
			if s.waited >= longWait {
				clear(dryRuns)
			}
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}
