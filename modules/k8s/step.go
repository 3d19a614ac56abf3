package k8s

import (
	"slices"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// phase is how far a step has come. A step's error belongs to its latest phase.
type phase int

const (
	// pending is a step that the task has not reached.
	pending phase = iota
	// attempted is a step whose requests were made, whether or not they succeeded.
	attempted
	// awaited is a step that was written and then waited for.
	awaited
)

// step is one document, and what came of it.
type step struct {
	object *kube.Object
	// saved says that the document is text that a server once gave.
	saved bool
	// vaulted says that it came from a vaulted file.
	vaulted bool
	// read is from before the first write, and forecast is what it suggests.
	read     reconcile.Read
	forecast reconcile.Forecast
	// distinct says that the step is about one named object, which no earlier step is about.
	distinct bool
	phase    phase
	attempt
	// diffs has an item, which may be nil, for each outcome.
	diffs   []*ansible.Diff
	targets []*wait.Target
	waited  time.Duration
}

// mayDependOn reports whether a step's outcome may depend on the writes of the steps before it, other than by a refusal.
// Of a row of Namespaces and CRDs, it is the first step after them that does.
func (s *step) mayDependOn(before []*step) bool {
	if !s.distinct || !before[len(before)-1].distinct {
		return true
	}
	holds := func(s *step) bool { return isNamespace(s.object) || crdIn(s.object) != nil }
	for _, earlier := range slices.Backward(before) {
		if holds(s) || !holds(earlier) {
			break
		}
		if earlier.forecast != reconcile.NoWrite {
			return true
		}
	}
	return false
}

// attempt has one outcome, except for a delete by selector or of a whole kind.
type attempt struct {
	outcomes []reconcile.Outcome
	// key is the creation of the Secret that restart_on_config needs.
	key reconcile.Outcome
	// note says why nothing was done.
	note     string
	warnings []string
	err      error
	// dryRun is the client of an attempt that was made ahead of its turn.
	dryRun *kube.Client
}

func (a attempt) changed() bool {
	return slices.ContainsFunc(a.outcomes, func(o reconcile.Outcome) bool { return o.Changed })
}

// writes also counts a difference that hidden_fields keeps from being a change, which must still be written.
func (a attempt) writes() bool {
	return a.key.Changed || slices.ContainsFunc(a.outcomes, func(o reconcile.Outcome) bool {
		return o.Changed || o.Before != nil && o.After != nil && diff.Changed(o.Before.Object, o.After.Object, nil)
	})
}

func outcomesOf(steps []*step) (outcomes []reconcile.Outcome) {
	for _, s := range steps {
		outcomes = append(outcomes, s.outcomes...)
	}
	return outcomes
}
