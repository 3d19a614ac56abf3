package wait

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
)

// selection is the objects that match a selector or a name at the moment: they may come and go during a wait.
type selection struct {
	waiter  *Waiter
	ref     kube.Ref
	rule    Rule
	matches map[string]*match
	// lastDeleted is the latest match to be deleted.
	lastDeleted *Target
	// successorDue holds the wait from the deletion of a controller's pod until the next list, which should show its successor.
	successorDue bool
	// onChange may fail a pending match. It may be nil.
	onChange func(*Target)
	// mu is held while matches change, and while progress reads them from another goroutine.
	mu sync.Mutex
}

type match struct {
	*Target
	// pod is nil unless the wait is for pods by selector.
	pod  *podInfo
	role podRole
	// reviewed says that role was decided since the pod last ended or began to terminate.
	reviewed bool
}

// final reports a role that no later event can change. A rollback can make a live pod current again.
func (m *match) final() bool { return m.role == superseded && !m.pod.live() }

func (s *selection) observe(key string, object *kube.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := s.matches[key]
	delete(s.matches, key)
	if object == nil {
		if previous != nil {
			previous.update(nil, s.rule)
			s.lastDeleted = previous.Target
			s.successorDue = s.successorDue || previous.pod != nil && previous.pod.controller != nil && previous.role != superseded
		}
		return
	}
	m := &match{Target: &Target{Ref: s.ref.RefOf(object), Rule: s.rule}}
	m.update(object, s.rule)
	s.matches[key] = m
	switch {
	case !s.ref.Is("", "Pod"):
	case s.ref.Name == "":
		m.pod = podInfoOf(object, m.Verdict)
		if previous != nil && previous.Object.GetUID() == object.GetUID() &&
			(previous.role == superseded || previous.pod.terminating == m.pod.terminating && previous.pod.ended == m.pod.ended) {
			m.role, m.reviewed = previous.role, previous.reviewed
		}
	case m.Verdict.State == Failed && podInfoOf(object, m.Verdict).controlledBy("StatefulSet"):
		// Its successor will have the same name.
		m.Verdict.State = Pending
	}
	if s.onChange != nil {
		s.onChange(m.Target)
	}
}

func (s *selection) pods() []*podInfo {
	var pods []*podInfo
	for _, m := range s.matches {
		if m.pod != nil {
			pods = append(pods, m.pod)
		}
	}
	return pods
}

// undecided returns the matches that may be superseded, now or later.
func (s *selection) undecided() []*match {
	var found []*match
	suspect := candidates(s.pods())
	for _, m := range s.matches {
		if (suspect[m.pod] || m.role != current) && !m.final() {
			found = append(found, m)
		}
	}
	return found
}

// review decides which pods are superseded. It reports whether any newly is: the controller that says so may
// have made the replacement after the pods were listed, so they must be listed again.
func (s *selection) review(ctx context.Context) (listAgain bool, _ error) {
	s.successorDue = false
	undecided, pods := s.undecided(), s.pods()
	objects := make([]*kube.Object, len(undecided))
	for i, m := range undecided {
		objects[i] = m.Object
	}
	owners, err := s.waiter.readControllers(ctx, objects)
	if err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range undecided {
		next := podRoleOf(m.pod, pods, owners)
		listAgain = listAgain || next == superseded && m.role != superseded
		m.role, m.reviewed = next, true
	}
	return listAgain, nil
}

func (s *selection) needsReview() bool { return s.successorDue || len(s.undecided()) > 0 }

// verdicts has the verdict of each match that is not superseded. A pod that may yet be is neither ready nor failed.
func (s *selection) verdicts() map[*match]Verdict {
	verdicts := map[*match]Verdict{}
	for _, m := range s.matches {
		if m.role != superseded {
			verdicts[m] = m.Verdict
		}
	}
	for _, m := range s.undecided() {
		if m.role == awaitingReplacement {
			verdicts[m] = pending("%s", joinWords("; ", m.Verdict.Reason, "its controller has not replaced it yet"))
		} else if !m.reviewed {
			verdicts[m] = pending("%s", joinWords("; ", m.Verdict.Reason, "its controller was not read"))
		}
	}
	return verdicts
}

func (s *selection) done() bool {
	count := map[State]int{}
	for _, verdict := range s.verdicts() {
		count[verdict.State]++
	}
	// Only a controller would bring back an object of the same name.
	goneForGood := s.ref.Name != "" && s.lastDeleted != nil && metav1.GetControllerOfNoCopy(s.lastDeleted.Object) == nil
	return goneForGood || count[Failed] > 0 || count[Ready] > 0 && count[Pending] == 0 && !s.successorDue
}

// targets returns the matches that count, in order. With only superseded ones, it returns those as pending.
func (s *selection) targets() []*Target {
	var targets []*Target
	verdicts := s.verdicts()
	for _, key := range slices.Sorted(maps.Keys(s.matches)) {
		m := s.matches[key]
		verdict, counts := verdicts[m]
		if len(verdicts) == 0 {
			verdict, counts = pending("%s", joinWords("; ", m.Verdict.Reason, "it is superseded, and no other pod matches")), true
		}
		if counts {
			targets = append(targets, &Target{Ref: m.Ref, Object: m.Object, Rule: m.Rule, Verdict: verdict})
		}
	}
	return targets
}

// snapshot is targets for progress, which also has something to say while nothing matches.
func (s *selection) snapshot() []*Target {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.matches) == 0 {
		return []*Target{{Ref: s.ref, Verdict: pending("nothing matches yet")}}
	}
	return s.targets()
}

// AwaitMatches waits until something matches and all that matches is ready, and returns the matches
// also when it fails. If nothing ever matches, that is no failure. Pods that match a selector but are
// superseded are neither awaited nor returned.
func (w *Waiter) AwaitMatches(ctx context.Context, ref kube.Ref, selector kube.Selector) ([]*kube.Object, error) {
	deadline := time.Now().Add(w.Timeout)
	w, release := w.withRecorder(ctx)
	defer release()
	w.WarnOfUnusedFields(ref.Resource)
	s := &selection{waiter: w, ref: ref, rule: w.forResource(ctx, ref.Resource, w.rule(ref.Resource)), matches: map[string]*match{}}
	f := &feed{ref: ref, selector: selector, observe: s.observe, done: s.done, reviewer: s}
	if ref.Name != "" {
		f.named = []kube.Ref{ref}
	}
	early, recording := w.newFailFast(), w.startRecording(ctx)
	s.onChange = func(target *Target) {
		early.judge(ctx, target)
		recording.track(target)
	}
	endProgress := w.showProgress(deadline, s.snapshot)
	err := w.follow(ctx, deadline, f)
	endProgress()
	recording.stop()
	if err != nil {
		return nil, err
	}
	targets := s.targets()
	var related []*Target
	var objects []*kube.Object
	for _, target := range targets {
		objects = append(objects, target.Object)
		related = append(related, w.Targets(target.Ref, target.Object)[1:]...)
	}
	if targets == nil && s.lastDeleted != nil {
		targets = []*Target{s.lastDeleted}
	} else if targets == nil {
		if f.readErr == nil && w.task != nil {
			w.task.Warn("No %s matched within %s, so the wait ends with nothing.", ref, w.Timeout)
		}
		return nil, f.readErr
	}
	if err := w.failure(ctx, targets, []*feed{f}); err != nil {
		return objects, err
	}
	rest := *w
	rest.Timeout = time.Until(deadline)
	return objects, rest.Await(ctx, related...)
}
