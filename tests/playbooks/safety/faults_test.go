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
	// lands says that the server acts on the request, and signal that the module is then sent SIGTERM.
	lands, signal bool
	// passing says that a read must outlast it.
	passing bool
}

var faults = []fault{
	{name: "409", code: http.StatusConflict},
	{name: "410", code: http.StatusGone},
	{name: "429", code: http.StatusTooManyRequests, passing: true},
	{name: "500", code: http.StatusInternalServerError, passing: true},
	{name: "503", code: http.StatusServiceUnavailable, passing: true},
	{name: "a dropped connection", passing: true},
	{name: "a lost answer", lands: true, passing: true},
	{name: "504 from a gateway", lands: true, code: http.StatusGatewayTimeout, passing: true},
	{name: "a stall", lands: true, stalls: true},
	{name: "SIGTERM", lands: true, signal: true},
	{name: "SIGTERM in a stall", lands: true, signal: true, stalls: true},
}

// meets picks the faults for a request. The main one, which is the first write or else the last read,
// meets all. Other writes are spared those that cost a wait, and other reads meet one that is final
// and one that passes.
func (f fault) meets(target step, main bool) bool {
	switch {
	case main, *thorough:
		return true
	case target.write:
		return !f.stalls && f.code != http.StatusTooManyRequests
	}
	return f.code == http.StatusGone || f.code == http.StatusInternalServerError
}

// Faults meet each request that an undisturbed run makes. Watches have tests of their own.
func TestFaults(t *testing.T) {
	each(t, always, func(_ *testing.T, x *trial) {
		x.reset()
		steps := x.observe(step{}, nil, func() { x.succeeded(x.run(args{"kubeconfig": x.proxied}), true, "undisturbed") }).steps
		main := slices.IndexFunc(steps, step.isWrite)
		if main < 0 {
			main = len(steps) - 1
		}
		untouched := false
		for i, target := range steps {
			for _, f := range faults {
				if f.meets(target, i == main) {
					if !untouched {
						x.reset()
					}
					untouched = x.suffer(f, target)
				}
			}
		}
		if untouched {
			x.succeeded(x.run(), true, "the last rerun")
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

func (x *trial) inflict(f fault, target step) (result *harness.Result, seen *journal) {
	options := args{"kubeconfig": x.proxied}
	if f.stalls && !f.signal {
		options["request_timeout"], options["download_timeout"] = 0.5, 0.5
	}
	started := make(chan int, 1)
	seen = x.observe(target, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if f.lands {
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

// suffer judges one disturbed run. If that claims to have changed nothing, the next run serves as its
// rerun, and has to find all the work still to do.
func (x *trial) suffer(f fault, target step) (untouched bool) {
	t, when := x.t, fmt.Sprintf("%s at %s", f.name, target)
	result, seen := x.inflict(f, target)
	again := target
	again.earlier++
	hit, retry := slices.Index(seen.steps, target), slices.Index(seen.steps, again)
	throttled := f.code == http.StatusTooManyRequests && target.retried()
	if throttled && retry >= 0 {
		assert.GreaterOrEqual(t, seen.times[retry].Sub(seen.times[hit]), time.Second, "%s: Retry-After", when)
	}
	landed := target.write && f.lands && hit >= 0
	if x.Unrepeatable && landed {
		assert.False(t, slices.ContainsFunc(seen.steps[hit+1:], step.isWrite), "%s: it was repeated: %v", when, seen.steps)
	}
	if !result.Failed() {
		x.succeeded(result, true, when)
		if x.converges() {
			x.succeeded(x.run(), false, "the rerun after "+when)
		}
		return x.Changes == "never"
	}
	assert.False(t, throttled || f.passing && !target.write && target.retried(), "%s must not fail it: %s", when, result.Msg())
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
		x.succeeded(x.run(), false, "the second rerun after "+when)
	}
	return false
}
