package safety

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

type fault struct {
	name string
	// code is the answer. Without one the connection is dropped, at once or when the client gives up.
	code   int
	stalls bool
	// reachesServer says that the server acts on the request, and signal that the module is then sent SIGTERM.
	reachesServer, signal bool
	// transient says that a read must be retried and succeed.
	transient bool
}

var faults = []fault{
	{name: "409", code: http.StatusConflict},
	{name: "410", code: http.StatusGone},
	{name: "429", code: http.StatusTooManyRequests, transient: true},
	{name: "500", code: http.StatusInternalServerError, transient: true},
	{name: "503", code: http.StatusServiceUnavailable, transient: true},
	{name: "a dropped connection", transient: true},
	{name: "a lost answer", reachesServer: true, transient: true},
	{name: "504 from a gateway", reachesServer: true, code: http.StatusGatewayTimeout, transient: true},
	{name: "a stall", reachesServer: true, stalls: true},
	{name: "SIGTERM", reachesServer: true, signal: true},
	{name: "SIGTERM in a stall", reachesServer: true, signal: true, stalls: true},
}

// appliesTo picks the faults for a request. The main one, which is the first write or else the last read,
// gets all. Other writes skip those that cost a wait, and other reads get one permanent and one transient fault.
func (f fault) appliesTo(target step, main bool) bool {
	switch {
	case main, *thorough:
		return true
	case target.write:
		return !f.stalls && f.code != http.StatusTooManyRequests
	}
	return f.code == http.StatusGone || f.code == http.StatusInternalServerError
}

// Faults are injected at each request that a normal run makes. Watches have tests of their own.
func TestFaults(t *testing.T) {
	each(t, always, func(_ *testing.T, x *testCase) {
		x.reset()
		steps := x.recordRequests(step{}, nil, func() { x.requireSuccess(x.run(args{"kubeconfig": x.proxied}), true, "undisturbed") }).steps
		main := slices.IndexFunc(steps, step.isWrite)
		if main < 0 {
			main = len(steps) - 1
		}
		untouched := false
		for i, target := range steps {
			for _, f := range faults {
				if f.appliesTo(target, i == main) {
					if !untouched {
						x.reset()
					}
					untouched = x.checkFault(f, target)
				}
			}
		}
		if untouched {
			x.requireSuccess(x.run(), true, "the last rerun")
		}
	})
}

func (f fault) answer(w http.ResponseWriter, r *http.Request) {
	if f.code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	switch {
	case f.code != 0:
		harness.Answer(w, f.code)
	case f.stalls:
		harness.Stall(r)
	default:
		harness.Drop()
	}
}

func (x *testCase) runWithFault(f fault, target step) (result *harness.Result, seen *requestLog) {
	options := args{"kubeconfig": x.proxied}
	if f.stalls && !f.signal {
		options["request_timeout"], options["download_timeout"] = 0.5, 0.5
	}
	started := make(chan int, 1)
	seen = x.recordRequests(target, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if f.reachesServer {
			pass.ServeHTTP(httptest.NewRecorder(), r)
		}
		if f.signal {
			_ = syscall.Kill(<-started, syscall.SIGTERM)
		}
		f.answer(w, r)
	}, func() {
		process := x.start(options)
		started <- process.Pid()
		overdue := time.AfterFunc(3*time.Minute, func() { _ = syscall.Kill(process.Pid(), syscall.SIGKILL) })
		defer overdue.Stop()
		result = process.Result()
	})
	return result, seen
}

// checkFault checks one run with a fault. If that claims to have changed nothing, the next run serves as its
// rerun, and has to find all the work still to do.
func (x *testCase) checkFault(f fault, target step) (untouched bool) {
	t, when := x.t, fmt.Sprintf("%s at %s", f.name, target)
	result, seen := x.runWithFault(f, target)
	again := target
	again.earlier++
	hit, retry := slices.Index(seen.steps, target), slices.Index(seen.steps, again)
	throttled := f.code == http.StatusTooManyRequests && target.retried()
	if throttled && retry >= 0 {
		assert.GreaterOrEqual(t, seen.times[retry].Sub(seen.times[hit]), time.Second, "%s: Retry-After", when)
	}
	landed := target.write && f.reachesServer && hit >= 0
	if x.Unrepeatable && landed {
		assert.False(t, slices.ContainsFunc(seen.steps[hit+1:], step.isWrite), "%s: it was repeated: %v", when, seen.steps)
	}
	if !result.Failed() {
		x.requireSuccess(result, true, when)
		if x.converges() {
			x.requireSuccess(x.run(), false, "the rerun after "+when)
		}
		return x.Changes == "never"
	}
	assert.False(t, throttled || f.transient && !target.write && target.retried(), "%s must not fail it: %s", when, result.Msg())
	assert.NotEmpty(t, result.Msg(), when)
	assert.NotRegexp(t, "internal error|did not stop in time|%!", result.Msg(), when)
	assert.Empty(t, x.files(x.Env["TMPDIR"]), when)
	if !result.Changed() {
		assert.False(t, x.Changes == "always" && landed, "%s: it may have had its effect: %s", when, result.Msg())
		return true
	}
	recovery := args{}
	if f.stalls && !f.signal {
		// On a busy machine the short timeout also cuts off the request that unlocks a release.
		recovery["recover_pending"] = "1ms"
	}
	rerun := x.run(recovery)
	require.False(t, rerun.Failed(), "the rerun after %s: %s", when, rerun.Msg())
	if x.converges() && rerun.Changed() {
		x.requireSuccess(x.run(), false, "the second rerun after "+when)
	}
	return false
}
