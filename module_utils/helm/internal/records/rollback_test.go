package records

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
)

// described takes revisions oldest first, each as "manifest status description".
func described(revisions ...string) (history History) {
	for i, text := range revisions {
		parts := append(strings.SplitN(text, " ", 3), "")
		history = append(History{{
			Version: i + 1, Manifest: parts[0], Chart: &chart.Chart{Metadata: &chart.Metadata{}},
			Info: &release.Info{Status: release.Status(parts[1]), Description: parts[2]},
		}}, history...)
	}
	return history
}

func TestPrevious(t *testing.T) {
	for name, c := range map[string]struct {
		history History
		want    int
	}{
		"one revision":             {described("a deployed"), 0},
		"an upgrade":               {described("a superseded", "b deployed"), 1},
		"a failed upgrade":         {described("a superseded", "b deployed", `c failed Upgrade "x" failed: no`), 2},
		"a failed upgrade back":    {described("a superseded", "b deployed", `a failed Upgrade "x" failed: no`), 2},
		"a pending upgrade":        {described("a superseded", "b deployed", "c pending-upgrade"), 2},
		"a failure between":        {described("a superseded", "b failed", "c deployed"), 1},
		"a superseded failure":     {described(`a superseded Release "x" failed: no`, "b deployed"), 0},
		"a reinstall":              {described("a superseded superseded by new release", "b deployed"), 0},
		"a rollback":               {described("a superseded", "b superseded", "a deployed Rollback to 1"), 2},
		"a refused rollback":       {described("a superseded", "b superseded", `a failed Rollback "x" failed: no`), 1},
		"a rollback's failed wait": {described("a superseded", "b deployed", `a failed Release "x" failed: no`), 1},
		"a killed rollback":        {described("a superseded", "b deployed", "a pending-rollback Rollback to 1"), 1},
	} {
		got := 0
		if previous := c.history.Previous(); previous != nil {
			got = previous.Version
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestLastGood(t *testing.T) {
	history := described("a superseded", `b superseded Upgrade "x" failed: no`, `a failed Rollback "x" failed: no`)
	assert.Equal(t, 1, history.LastGood().Version, "a failed rollback supersedes the failed upgrade before it")
	assert.Nil(t, history[:2].LastGood())
}

func TestIsAt(t *testing.T) {
	history := described("a superseded", "b superseded", "a deployed")
	for number, want := range map[int]bool{1: true, 2: false, 3: true, 4: false} {
		assert.Equal(t, want, history.IsAt(number), number)
	}
	history[0].Config = map[string]any{"unused": true}
	assert.False(t, history.IsAt(1), "other values that render the same")
	assert.False(t, described("a deployed", "a failed Rollback to 1").IsAt(1))
	assert.True(t, described("a superseded", "a deployed Rollback to 1")[:1].IsAt(1), "a pruned target")
}
