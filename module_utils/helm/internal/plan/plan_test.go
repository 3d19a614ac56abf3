package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/release"
)

func deployed(edit func(*State)) State {
	state := State{Revision: 3, Status: release.StatusDeployed, EverDeployed: true}
	edit(&state)
	return state
}

func TestDecide(t *testing.T) {
	unchanged := deployed(func(*State) {})
	onlyFailed := State{Revision: 1, Status: release.StatusFailed}
	failed := State{Revision: 3, Status: release.StatusFailed, EverDeployed: true}
	for name, c := range map[string]struct {
		state   State
		options Options
		action  Action
		reason  string
	}{
		"never installed":                {State{}, Options{}, Install, "it is not installed"},
		"never installed, with force":    {State{}, Options{Force: true}, Install, "it is not installed"},
		"uninstalled":                    {State{Revision: 2, Status: release.StatusUninstalled, EverDeployed: true}, Options{}, Install, "it is not installed"},
		"unchanged":                      {unchanged, Options{}, None, ""},
		"unchanged, with replace":        {unchanged, Options{Replace: true}, None, ""},
		"unchanged, with force":          {unchanged, Options{Force: true}, Upgrade, "force is set"},
		"failed":                         {failed, Options{}, Upgrade, "its last revision is failed"},
		"failed, with replace":           {failed, Options{Replace: true}, Upgrade, "its last revision is failed"},
		"only ever failed":               {onlyFailed, Options{}, Upgrade, "its last revision is failed"},
		"only ever failed, with replace": {onlyFailed, Options{Replace: true}, Install, "its last revision is failed"},
		"version before values":          {deployed(func(s *State) { s.VersionDiffers, s.ValuesDiffer = true, true }), Options{}, Upgrade, "the chart's version differs"},
		"values before content":          {deployed(func(s *State) { s.ValuesDiffer, s.ContentDiffers = true, true }), Options{}, Upgrade, "the values differ"},
		"content":                        {deployed(func(s *State) { s.ContentDiffers = true }), Options{}, Upgrade, "the chart's content differs"},
		"rendering":                      {deployed(func(s *State) { s.RenderingDiffers = true }), Options{}, Upgrade, "the rendered manifest differs"},
		"drift":                          {deployed(func(s *State) { s.Drifted = true }), Options{}, Repair, "its objects have drifted"},
		"CRDs alone":                     {deployed(func(s *State) { s.CRDsDiffer = true }), Options{}, UpgradeCRDs, "its CRDs differ"},
		"CRDs and drift":                 {deployed(func(s *State) { s.CRDsDiffer, s.Drifted = true, true }), Options{}, Repair, "its objects have drifted"},
		"an upgrade repairs drift too":   {deployed(func(s *State) { s.Drifted, s.ValuesDiffer = true, true }), Options{}, Upgrade, "the values differ"},
	} {
		assert.Equal(t, Plan{Action: c.action, Reason: c.reason}, Decide(c.state, c.options), name)
	}
}

func TestDecideWhileAnOperationIsInProgress(t *testing.T) {
	for _, status := range []release.Status{release.StatusPendingInstall, release.StatusPendingUpgrade, release.StatusPendingRollback, release.StatusUninstalling} {
		state := State{Revision: 4, Status: status, PendingFor: 10 * time.Minute}
		stuck := "revision 4 has been " + status.String() + " for 10m0s"

		refused := Decide(state, Options{Force: true})
		assert.Equal(t, Refuse, refused.Action)
		assert.Contains(t, refused.Reason, stuck+"; if no other run owns it, set recover_pending")

		young := Decide(state, Options{RecoverPending: new(time.Hour)})
		assert.Equal(t, Refuse, young.Action)
		assert.Contains(t, young.Reason, "less than recover_pending (1h0m0s)")
		assert.Empty(t, young.MarkFailed)

		assert.Equal(t, Plan{Action: Upgrade, Reason: "its last revision is failed", MarkFailed: stuck}, Decide(state, Options{RecoverPending: new(time.Minute)}))
		assert.Equal(t, Install, Decide(state, Options{RecoverPending: new(time.Minute), Replace: true}).Action)
	}
}

func TestDecideDuringAnOutage(t *testing.T) {
	version, kinds := Outage{API: "metrics.k8s.io/v1beta1"}, Outage{API: "metrics.k8s.io/v1beta1", KindsNeeded: true}
	for name, c := range map[string]struct {
		state   State
		action  Action
		warning string
	}{
		"it renders the same":                          {deployed(func(s *State) { s.Outage = version }), None, ""},
		"it renders differently":                       {deployed(func(s *State) { s.Outage, s.RenderingDiffers = version, true }), None, "starts no upgrade"},
		"the values differ":                            {deployed(func(s *State) { s.Outage, s.ValuesDiffer = version, true }), Upgrade, "counted as served"},
		"it cannot be rendered":                        {deployed(func(s *State) { s.Outage = kinds }), None, "starts no upgrade"},
		"it cannot be rendered, and drifted":           {deployed(func(s *State) { s.Outage, s.Drifted = kinds, true }), Repair, "starts no upgrade"},
		"it cannot be rendered, and the values differ": {deployed(func(s *State) { s.Outage, s.ValuesDiffer = kinds, true }), Refuse, ""},
		"it cannot be rendered for an install":         {State{Outage: kinds}, Refuse, ""},
		"it cannot be rendered, and is stuck":          {State{Revision: 1, Status: release.StatusPendingInstall, PendingFor: time.Hour, Outage: kinds}, Refuse, ""},
	} {
		got := Decide(c.state, Options{RecoverPending: new(time.Minute)})
		assert.Equal(t, c.action, got.Action, name)
		assert.Contains(t, got.Warning, c.warning, name)
		assert.Equal(t, c.warning == "", got.Warning == "", name)
		assert.Empty(t, got.MarkFailed, name)
		if c.action == Refuse {
			assert.Contains(t, got.Reason, "metrics.k8s.io/v1beta1", name)
		}
	}
}
