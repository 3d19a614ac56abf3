package k8s

import (
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// minStreak is how many unchanged steps in a row suggest that more will follow.
const minStreak = 6

// lookahead dry-runs the coming steps side by side, so that a task with nothing to change does not
// wait for one request after another. A dry run stands for the real step if it shows that the step
// writes nothing, or if the task is in check mode.
type lookahead struct {
	steps     int
	checkMode bool
	// dryRunFrom prepares the dry runs of the steps from first on, which may then run concurrently.
	dryRunFrom func(first int) func(step int) attempt
	perform    func(step int) attempt
	forecast   func(step int) reconcile.Forecast
	// follows reports a step whose dry run must see those before it.
	follows func(step int) bool

	// ready are the dry runs that stand for the next steps.
	ready []attempt
	// unchangedStreak counts the latest steps in a row that neither wrote nor failed.
	unchangedStreak int
	// cutShort says that the dry run of the step after those that are ready wrote or failed, so that step is performed.
	cutShort bool
}

// next returns a step's attempt: its dry run if that can stand for it, or else the real one. The steps must be taken in order.
func (l *lookahead) next(step int) attempt {
	if step == 0 {
		l.unchangedStreak = minStreak // most runs change nothing
	}
	if len(l.ready) == 0 && !l.cutShort {
		l.ready, l.cutShort = l.dryRunAhead(step, l.unchangedStreak >= minStreak)
	}
	var done attempt
	if len(l.ready) > 0 {
		done, l.ready = l.ready[0], l.ready[1:]
	} else {
		if l.cutShort {
			l.cutShort, l.unchangedStreak = false, 0
		}
		done = l.perform(step)
	}
	l.unchangedStreak++
	if done.err != nil || done.writes() && !l.checkMode {
		l.unchangedStreak = 0
	}
	return done
}

// discard drops the dry runs that are ready, when time has passed since they read the cluster.
func (l *lookahead) discard() { l.ready, l.cutShort = nil, false }

// reach counts the steps from first on that are worth a dry run: those that are forecast to write nothing, and
// in a streak the uncertain ones too.
func (l *lookahead) reach(first int, inStreak bool) int {
	for step := first; step < l.steps; step++ {
		forecast := l.forecast(step)
		if forecast != reconcile.NoWrite && !inStreak || forecast == reconcile.WillWrite && !l.checkMode || step > first && l.follows(step) {
			return step - first
		}
	}
	return l.steps - first
}

// dryRunAhead returns the dry runs up to the first that would write or fail, because a dry run says
// nothing of the time after a write.
func (l *lookahead) dryRunAhead(first int, inStreak bool) (standing []attempt, cutShort bool) {
	count := l.reach(first, inStreak)
	// One step gains nothing by a dry run, unless a fresh read settles it with no request.
	if count == 0 || count == 1 && (first > 0 || l.forecast(first) != reconcile.NoWrite) {
		return nil, false
	}
	dryRun := l.dryRunFrom(first)
	attempts, usable := make([]attempt, count), make([]bool, count+1)
	parallel.Each(count, parallel.Requests, func(i int) bool {
		attempts[i] = dryRun(first + i)
		usable[i] = attempts[i].err == nil && (l.checkMode || !attempts[i].writes())
		return usable[i]
	})
	end := slices.Index(usable, false)
	// A server that does not answer would only be waited for again.
	if end < count && kube.IsTimeout(attempts[end].err) {
		end++
	}
	return attempts[:end], end < count
}
