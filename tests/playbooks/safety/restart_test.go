package safety

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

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
		patience := args{"wait_timeout": 300}
		if x.takes("timeout") {
			patience = args{"timeout": 300}
		}
		waiting = append(waiting, x.start(patience, args{"wait": true, "request_timeout": 600,
			"wait_for": []args{{"jsonpath": "{.metadata.labels.released}", "equals": "now"}}}))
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
