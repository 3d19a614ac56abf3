package safety

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// waitingFor makes a module wait until its objects have a label.
func (x *testCase) waitingFor(label string, seconds int) args {
	limit := "wait_timeout"
	if x.takes("timeout") {
		limit = "timeout"
	}
	return args{"wait": true, limit: seconds, "wait_for": []args{{"jsonpath": "{.metadata.labels." + label + "}"}}}
}

// Each module that can wait for anything waits for a label, which comes after the restart.
func TestWaitsOutliveTheAPIServer(t *testing.T) {
	w := newTestEnv(t, harness.Private(t))
	var cases []*testCase
	for _, s := range scenarios(t) {
		if s.takes("wait_for") && !slices.ContainsFunc(cases, func(x *testCase) bool { return x.module.Name == s.module.Name }) {
			x := w.newCase(s)
			x.reset()
			cases = append(cases, x)
		}
	}
	require.NotEmpty(t, cases)
	began := time.Now()
	var waiting []*harness.ModuleProcess
	for _, x := range cases {
		waiting = append(waiting, x.start(x.waitingFor("released", 300), args{"request_timeout": 600}))
	}
	require.Eventually(t, func() bool {
		watches := slices.DeleteFunc(w.Requests(), func(r harness.Request) bool { return r.Verb != "watch" || r.Received.Before(began) })
		return len(watches) >= len(cases) || slices.ContainsFunc(waiting, func(m *harness.ModuleProcess) bool { return m.Output() != "" })
	}, 3*time.Minute, 200*time.Millisecond, "not every module came to wait")

	w.RestartAPIServer()
	for i, x := range cases {
		require.Empty(t, waiting[i].Output(), "%s ended too early", x.scenario)
	}
	w.Kubectl("label", "secrets,configmaps,deployments", "--all", "released=now")
	for i, x := range cases {
		x.requireSuccess(waiting[i].Result(), true, x.String())
	}
}
