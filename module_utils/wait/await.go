package wait

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

const firstStatusGrace = 10 * time.Second

// Target is one object to wait for.
type Target struct {
	Ref kube.Ref
	// Object is the latest that is known of it, and nil if it has yet to appear. Await updates it.
	Object *kube.Object
	// Rule says when it is ready. With no rule the wait is for the object to go.
	Rule Rule
	// Verdict is set by Await.
	Verdict Verdict
}

var deleted = Verdict{Failed, "it was deleted during the wait"}

// WasDeleted reports that the wait failed because the object went away.
func (t *Target) WasDeleted() bool { return t.Verdict == deleted }

// update takes nil for a missing object, and the target's Rule as adapted by forResource.
func (t *Target) update(object *kube.Object, rule Rule) {
	switch replaced := object != nil && t.Object != nil && object.GetUID() != t.Object.GetUID(); {
	case rule == nil && (object == nil || replaced):
		t.Verdict = ready
		return
	case rule == nil:
		t.Verdict = pending("it still exists")
	case object == nil && t.Object != nil:
		t.Verdict = deleted
		return
	case object == nil:
		t.Verdict = pending("it does not exist")
	default:
		t.Verdict = rule(object)
		if t.Verdict.State == Ready && object.GetDeletionTimestamp() != nil && object.GetKind() != "Job" {
			t.Verdict = pending("it is being deleted")
		}
	}
	t.Object = object
}

// Await waits for all targets under one deadline, with one watch for each kind and namespace.
// When one fails for good or time runs out, it returns an *Error that says why.
// Nothing comes of a dry run, so a client that makes those takes the wait to have succeeded.
func (w *Waiter) Await(ctx context.Context, targets ...*Target) error {
	if w.Client.IsDryRun() {
		for _, target := range targets {
			if target.Rule == nil {
				w.Client.AssumeGone(target.Ref, target.Object)
			}
		}
		return nil
	}
	deadline := time.Now().Add(w.Timeout)
	w, release := w.withRecorder(ctx)
	defer release()
	if w.Together {
		w.awaitFirstStatus(ctx, targets)
	}
	feeds, err := w.followAll(ctx, deadline, targets)
	if err != nil {
		return err
	}
	return w.failure(ctx, targets, feeds)
}

// awaitFirstStatus gives controllers a moment to notice new custom resources. One with no status
// counts as ready afterwards, because many kinds never get a status.
func (w *Waiter) awaitFirstStatus(ctx context.Context, targets []*Target) {
	hasStatus := func(object *kube.Object) Verdict {
		if object.Object["status"] == nil {
			return pending("it has no status")
		}
		return ready
	}
	copies := map[*Target]*Target{}
	for _, target := range targets {
		if object := target.Object; target.Rule != nil && object != nil && object.Object["status"] == nil &&
			slices.Contains(target.Ref.Subresources, "status") && time.Since(object.GetCreationTimestamp().Time) < time.Minute {
			copies[target] = &Target{Ref: target.Ref, Object: object, Rule: hasStatus}
		}
	}
	// The main wait will get and report the same error.
	_, _ = w.followAll(ctx, time.Now().Add(min(firstStatusGrace, w.Timeout)), slices.Collect(maps.Values(copies)))
	for target, latest := range copies {
		target.Object = latest.Object
	}
}

// followAll follows the targets until all are ready, one has failed or the deadline has passed.
func (w *Waiter) followAll(ctx context.Context, deadline time.Time, targets []*Target) ([]*feed, error) {
	groups, failed := map[string][]*Target{}, false
	// Progress reads the targets from another goroutine.
	var mu sync.Mutex
	early, recording := w.newFailFast(), w.startRecording(ctx)
	defer recording.stop()
	update := func(target *Target, object *kube.Object) {
		next := *target
		next.update(object, w.forResource(ctx, target.Ref.Resource, target.Rule))
		early.judge(ctx, &next)
		recording.track(&next)
		mu.Lock()
		defer mu.Unlock()
		target.Object, target.Verdict = next.Object, next.Verdict
	}
	for _, target := range targets {
		target.Verdict = pending("it was not read")
		if target.Object != nil {
			update(target, target.Object)
		}
		if target.Verdict.State == Failed {
			failed = true
		}
		if target.Verdict.State == Pending {
			key := target.Ref.APIVersion() + " " + target.Ref.Plural + " " + target.Ref.Namespace
			groups[key] = append(groups[key], target)
		}
	}
	if failed || len(groups) == 0 {
		return nil, nil
	}
	defer w.showProgress(deadline, func() (copies []*Target) {
		mu.Lock()
		defer mu.Unlock()
		for _, target := range targets {
			copies = append(copies, new(*target))
		}
		return copies
	})()
	running, stop := context.WithCancel(ctx)
	defer stop()
	var feeds []*feed
	for _, group := range groups {
		feeds = append(feeds, feedFor(group, update, stop))
	}
	refusals := make([]error, len(feeds))
	parallel.Each(len(feeds), len(feeds), func(i int) bool {
		if err := w.follow(running, deadline, feeds[i]); err != nil && running.Err() == nil {
			refusals[i] = fmt.Errorf("cannot wait for %s: %w", feeds[i].ref, err)
			stop()
		}
		return true
	})
	if ctx.Err() != nil {
		return nil, fmt.Errorf("while waiting for %s: %w", targets[0].Ref, context.Cause(ctx))
	}
	return feeds, errors.Join(refusals...)
}

func feedFor(group []*Target, update func(*Target, *kube.Object), stopAll func()) *feed {
	first := group[0].Ref
	f := &feed{ref: first.Ref(first.Namespace, "")}
	if len(group) == 1 {
		f.ref = first
	}
	open := map[string][]*Target{}
	for _, target := range group {
		key := keyOf(target.Ref.Namespace, target.Ref.Name)
		open[key], f.named = append(open[key], target), append(f.named, target.Ref)
	}
	f.done = func() bool { return len(open) == 0 }
	f.observe = func(key string, object *kube.Object) {
		waiting := false
		for _, target := range open[key] {
			update(target, object)
			waiting = waiting || target.Verdict.State == Pending
			if target.Verdict.State == Failed {
				stopAll()
			}
		}
		if !waiting {
			delete(open, key)
		}
	}
	return f
}
