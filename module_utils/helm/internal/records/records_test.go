package records

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	helmtime "helm.sh/helm/v3/pkg/time"

	"kubego/module_utils/ansible"
)

// historyOf takes the states oldest first.
func historyOf(states ...release.Status) (history History) {
	for i, state := range states {
		made := helmtime.Unix(int64(i), 0)
		revision := &release.Release{Name: "shop", Namespace: "web", Version: i + 1, Info: &release.Info{Status: state, LastDeployed: made, FirstDeployed: helmtime.Unix(0, 0)}}
		history = append(History{revision}, history...)
	}
	return history
}

func versions(history History) (numbers []int) {
	for _, revision := range history {
		numbers = append(numbers, revision.Version)
	}
	return numbers
}

const (
	deployed    = release.StatusDeployed
	superseded  = release.StatusSuperseded
	failed      = release.StatusFailed
	uninstalled = release.StatusUninstalled
)

// The SDK's own pruning is the reference.
func TestSurplusIsWhatHelmPrunes(t *testing.T) {
	for _, states := range [][]release.Status{{}, {deployed}, {superseded, superseded, deployed}, {superseded, deployed, failed, failed}, {failed, failed}} {
		for limit := range 6 {
			history, reference := historyOf(states...), storage.Init(driver.NewMemory())
			for _, revision := range history {
				require.NoError(t, reference.Create(revision))
			}
			reference.MaxHistory = limit
			require.NoError(t, reference.Create(historyOf(append(states, release.StatusPendingUpgrade)...)[0]))
			left, err := reference.History("shop")
			require.NoError(t, err)
			assert.ElementsMatch(t, append(versions(history), history.Next()), append(versions(left), versions(history.surplus(limit))...), "%v, limit %d", states, limit)
		}
	}
}

func TestCreateAfterAnotherRun(t *testing.T) {
	read := historyOf(superseded, deployed)
	for name, c := range map[string]struct {
		meanwhile History
		overtaken bool
		left      []int
	}{
		"nothing happened":      {read, false, []int{2, 3}},
		"it holds the number":   {historyOf(superseded, deployed, release.StatusPendingUpgrade), true, []int{1, 2, 3}},
		"it pruned the number":  {historyOf(superseded, superseded, superseded, superseded, deployed)[:2], true, []int{4, 5}},
		"it is uninstalling":    {historyOf(superseded, release.StatusUninstalling), true, []int{1, 2}},
		"it purged the release": {nil, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			store := &Store{methods: applyMethods{serverSide: map[int]bool{}}, Driver: driver.NewMemory(), task: ansible.NewTask("helm"), name: "shop", read: read, readIsCurrent: true}
			for _, revision := range c.meanwhile {
				require.NoError(t, storage.Init(store.Driver).Create(revision))
			}
			next := historyOf(superseded, deployed, release.StatusPendingUpgrade)[0]
			next.Info.LastDeployed = helmtime.Now()
			store.LimitHistory(1)
			err := storage.Init(store).Create(next)
			assert.Equal(t, c.overtaken, errors.Is(err, errOvertaken), err)
			left, err := store.Read()
			require.NoError(t, err)
			assert.ElementsMatch(t, c.left, versions(left))
		})
	}
}

func TestBase(t *testing.T) {
	assert.Nil(t, historyOf().Base())
	assert.Nil(t, historyOf(superseded, uninstalled).Base())
	assert.Equal(t, 2, historyOf(superseded, deployed, failed).Base().Version)
	assert.Equal(t, 2, historyOf(failed, failed).Base().Version)
}

func TestRenderedAs(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(newest *release.Info)
		revision int
	}{
		"an upgrade":                {func(*release.Info) {}, 3},
		"a rollback to an upgrade":  {func(info *release.Info) { info.Description = "Rollback to 2" }, 2},
		"a rollback to the install": {func(info *release.Info) { info.Description = "Rollback to 1" }, 1},
		"a second install":          {func(info *release.Info) { info.FirstDeployed = info.LastDeployed }, 1},
	} {
		history := historyOf(superseded, superseded, deployed)
		c.edit(history[0].Info)
		want := chartutil.ReleaseOptions{Name: "shop", Namespace: "web", Revision: c.revision, IsInstall: c.revision == 1, IsUpgrade: c.revision != 1}
		assert.Equal(t, want, history.RenderedAs(), name)
	}
}
