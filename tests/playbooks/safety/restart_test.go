package safety

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// waitingFor makes a module wait until its objects have a label.
func (x *trial) waitingFor(label string, seconds int) args {
	limit := "wait_timeout"
	if x.takes("timeout") {
		limit = "timeout"
	}
	return args{"wait": true, limit: seconds, "wait_for": []args{{"jsonpath": "{.metadata.labels." + label + "}"}}}
}

// Each module that can wait for anything waits for a label, which comes after the restart.
func TestWaitsOutliveTheAPIServer(t *testing.T) {
	w := newWorld(t, harness.Private(t))
	var trials []*trial
	for _, s := range scenarios(t) {
		if s.takes("wait_for") && !slices.ContainsFunc(trials, func(x *trial) bool { return x.module.Name == s.module.Name }) {
			x := w.stage(s)
			x.reset()
			trials = append(trials, x)
		}
	}
	require.NotEmpty(t, trials)
	began := time.Now()
	var waiting []*harness.ModuleProcess
	for _, x := range trials {
		waiting = append(waiting, x.start(x.waitingFor("released", 300), args{"request_timeout": 600}))
	}
	require.Eventually(t, func() bool {
		watches := slices.DeleteFunc(w.Requests(), func(r harness.Request) bool { return r.Verb != "watch" || r.Received.Before(began) })
		return len(watches) >= len(trials) || slices.ContainsFunc(waiting, func(m *harness.ModuleProcess) bool { return m.Output() != "" })
	}, 3*time.Minute, 200*time.Millisecond, "not every module came to wait")

	w.RestartAPIServer()
	for i, x := range trials {
		require.Empty(t, waiting[i].Output(), "%s ended too early", x.scenario)
	}
	w.Kubectl("label", "secrets,configmaps,deployments", "--all", "released=now")
	for i, x := range trials {
		x.succeeded(waiting[i].Result(), true, x.String())
	}
}
