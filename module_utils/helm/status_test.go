package helm

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/records"
)

func shopRevision(number int, status release.Status) *release.Release {
	return &release.Release{
		Name: "shop", Namespace: "web", Version: number, Config: map[string]any{"size": int64(2)},
		Info:  &release.Info{Status: status, LastDeployed: helmtime.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)},
		Chart: &chart.Chart{Metadata: &chart.Metadata{Name: "app", Version: "0.1.0", AppVersion: "1.0"}, Values: map[string]any{"colour": "red"}},
	}
}

func TestStatusOfARevision(t *testing.T) {
	revision := shopRevision(3, release.StatusDeployed)
	values := map[string]any{"size": 2.0}
	assert.Equal(t, &Status{
		Name: "shop", Namespace: "web", Revision: "3", Updated: "2024-05-06 07:08:09 +0000 UTC", Status: "deployed",
		Chart: "app-0.1.0", AppVersion: "1.0", Values: values, ReleaseValues: values,
	}, statusOf(revision, revision.Config))
	assert.Equal(t, map[string]any{}, statusOf(revision, nil).Values, "no values are an empty dictionary, not null")
}

func TestPredictedValues(t *testing.T) {
	revision, none, two := shopRevision(1, release.StatusDeployed), map[string]any{}, map[string]any{"size": 2.0}
	assert.Equal(t, map[string]any{"current": none, "declared": two}, prediction(nil, revision, revision.Config).Values, "an install")
	assert.Equal(t, map[string]any{"current": two, "declared": none}, prediction(revision, revision, nil).Values, "an uninstall")
}

func TestDetailsOfARevision(t *testing.T) {
	revision := shopRevision(1, release.StatusDeployed)
	revision.Manifest, revision.Info.Notes = "---\n# empty\n---\n{kind: List, items: [{kind: Secret}, {kind: Service}]}\n", "Hello"
	details, err := detailsOf(revision, false)
	require.NoError(t, err)
	assert.Equal(t, []any{map[string]any{"kind": "Secret"}, map[string]any{"kind": "Service"}}, details.Manifest)
	assert.Equal(t, []any{}, details.Hooks)
	assert.Equal(t, "NOTES:\nHello\n", details.Notes)
	assert.Equal(t, map[string]any{"size": 2.0}, details.Values)

	details, err = detailsOf(revision, true)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"size": 2.0, "colour": "red"}, details.Values)
}

func TestWhichRevisionTheStatesSelect(t *testing.T) {
	const none = 0
	for _, c := range []struct {
		newest release.Status
		states []string
		want   int
	}{
		{release.StatusDeployed, nil, 2},
		{release.StatusFailed, nil, 2},
		{release.StatusPendingUpgrade, nil, none},
		{release.StatusUninstalled, nil, none},
		{release.StatusPendingRollback, []string{"pending"}, 2},
		{release.StatusUninstalled, []string{"all"}, 2},
		{release.StatusUninstalling, []string{"uninstalled"}, none},
		{release.StatusDeployed, []string{"superseded"}, 1},
		{release.StatusDeployed, []string{"superseded", "failed"}, none},
	} {
		got := none
		if found := revisionIn(records.History{shopRevision(2, c.newest), shopRevision(1, release.StatusSuperseded)}, c.states); found != nil {
			got = found.Version
		}
		assert.Equal(t, c.want, got, "%s among %v", c.newest, c.states)
	}
	assert.Nil(t, revisionIn(nil, []string{"all"}))
}

func TestDeployOutput(t *testing.T) {
	const facts = "NAME: shop\nLAST DEPLOYED: Mon May  6 07:08:09 2024\nNAMESPACE: web\nSTATUS: deployed\nREVISION: 1\n"
	revision := shopRevision(1, release.StatusDeployed)
	assert.Equal(t, "Release \"shop\" does not exist. Installing it now.\n"+facts+"TEST SUITE: None\n", deployOutput(revision, false))

	revision.Info.Notes, revision.Hooks = "Hello\n", []*release.Hook{{Events: []release.HookEvent{release.HookTest}}}
	assert.Equal(t, "Release \"shop\" has been upgraded. Happy Helming!\n"+facts+"NOTES:\nHello\n", deployOutput(revision, true))
}

func TestCommandLine(t *testing.T) {
	for want, got := range map[string]string{
		"helm upgrade shop --atomic --timeout=5m":     CommandLine(Flags{"timeout": "5m", "atomic": true, "wait": false, "version": ""}, "upgrade", "", "shop"),
		"helm template --show-only=a --show-only=b":   CommandLine(Flags{"show-only": []string{"a", "b"}}, "template"),
		`helm pull 'it'\''s' '--version=>1 <2'`:       CommandLine(Flags{"version": ">1 <2"}, "pull", "it's"),
		"helm pull https://example.com/a.tgz":         CommandLine(nil, "pull", "https://example.com/a.tgz?token=secret"),
		"helm --repo=https://me:********@example.com": CommandLine(Flags{"repo": "https://me:secret@example.com"}),
	} {
		assert.Equal(t, want, got)
	}
}

func TestOutcomeOfAFailure(t *testing.T) {
	task, outcome := ansible.NewTask("helm"), &Outcome{}
	require.NoError(t, outcome.Finish(task, nil))
	assert.Equal(t, &Outcome{}, outcome)

	task.Conceal("hunter2")
	cause := errors.New("bad hunter2")
	err := outcome.Finish(task, cause)
	assert.ErrorIs(t, err, cause)
	assert.ErrorContains(t, err, "Failure when executing Helm command.")
	assert.Equal(t, &Outcome{Stderr: "Error: bad ********\n", RC: 1}, outcome)
}
