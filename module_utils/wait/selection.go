package wait

import (
	"context"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
)

// selection is the objects that match a selector at the moment: they may come and go during a wait.
type selection struct {
	resource kube.Resource
	rule     Rule
	matches  map[string]*Target
	// count is how many matches are in each state.
	count map[State]int
	// lost is the latest match to be deleted.
	lost *Target
}

func (s *selection) see(key string, object *kube.Object) {
	if previous := s.matches[key]; previous != nil {
		s.count[previous.Verdict.State]--
		delete(s.matches, key)
		if object == nil {
			previous.update(nil)
			s.lost = previous
		}
	}
	if object != nil {
		target := &Target{Ref: s.resource.RefOf(object), Rule: s.rule}
		target.update(object)
		s.matches[key] = target
		s.count[target.Verdict.State]++
	}
}

func (s *selection) settled() bool {
	return s.count[Failed] > 0 || s.count[Ready] > 0 && s.count[Pending] == 0
}

// AwaitMatches waits until something matches and all that matches is ready, and returns the matches
// also when it fails. If nothing ever matches, that is no failure.
func (w *Waiter) AwaitMatches(ctx context.Context, ref kube.Ref, selector kube.Selector) ([]*kube.Object, error) {
	deadline := time.Now().Add(w.Timeout)
	w.WarnOfUnusedFields(ref.Resource)
	s := &selection{resource: ref.Resource, rule: w.rule(ref.Resource), matches: map[string]*Target{}, count: map[State]int{}}
	f := &feed{ref: ref, selector: selector, see: s.see, done: s.settled}
	if ref.Name != "" {
		f.named = []kube.Ref{ref}
		// Only a controller would bring back an object of the same name.
		f.done = func() bool { return s.settled() || s.lost != nil && metav1.GetControllerOfNoCopy(s.lost.Object) == nil }
	}
	if err := w.follow(ctx, deadline, f); err != nil {
		return nil, err
	}
	var targets, companions []*Target
	var objects []*kube.Object
	for _, key := range slices.Sorted(maps.Keys(s.matches)) {
		target := s.matches[key]
		targets, objects = append(targets, target), append(objects, target.Object)
		companions = append(companions, w.Targets(target.Ref, target.Object)[1:]...)
	}
	if targets == nil && s.lost != nil {
		targets = []*Target{s.lost}
	} else if targets == nil {
		if f.fault == nil && w.task != nil {
			w.task.Warn("No %s matched within %s, so the wait ends with nothing.", ref, w.Timeout)
		}
		return nil, f.fault
	}
	if err := w.failure(ctx, targets, []*feed{f}); err != nil {
		return objects, err
	}
	rest := *w
	rest.Timeout = time.Until(deadline)
	return objects, rest.Await(ctx, companions...)
}
