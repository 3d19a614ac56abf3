package helm

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// Without run_once, each host's fork finds the release missing.
func TestTwoInstallsAtOnce(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "web", web))
	// The post-renderer holds the first between its look at the history and its write.
	first := h.StartModule("helm", with(shop, args{"post_renderer": h.WriteFile("hold",
		"#!/bin/sh\n: >held; until [ -e freed ]; do /bin/sleep 0.1; done; exec /bin/sed s/shop/late/\n")}))
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(h.Dir, "held")); return err == nil }, time.Minute, 20*time.Millisecond)
	ok(t, h.Module("helm", shop))
	h.WriteFile("freed", "")
	assert.Contains(t, failure(t, first.Result()), "already exists")
	assert.Nil(t, h.Get("deployment", "late"))
	steady(t, h, "helm", shop)
}

// heldAt gives a kubeconfig that holds back the first request of a method to a resource. It closes held
// when that has arrived, and passes it on once free is called.
func heldAt(h *harness.H, method, resource string) (kubeconfig string, held chan struct{}, free func()) {
	held = make(chan struct{})
	freed := make(chan struct{})
	var once sync.Once
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == method && strings.Contains(r.URL.Path, "/"+resource) {
			once.Do(func() {
				close(held)
				select {
				case <-freed:
				case <-r.Context().Done():
				}
			})
		}
		pass.ServeHTTP(w, r)
	}), held, func() { close(freed) }
}

// overtake starts a task, holds it at a request while others run, and gives its result.
func overtake(t *testing.T, h *harness.H, slow args, method, resource string, others ...args) *harness.Result {
	t.Helper()
	kubeconfig, held, free := heldAt(h, method, resource)
	process := h.StartModule("helm", with(slow, args{"kubeconfig": kubeconfig}))
	select {
	case <-held:
	case <-time.After(time.Minute):
		require.FailNow(t, "the request never came", process.Output())
	}
	for _, other := range others {
		require.True(t, ok(t, h.Module("helm", other)).Changed())
	}
	free()
	return process.Result()
}

func recordNames(h *harness.H) []string {
	return h.Get("secrets", "-lowner=helm").Strings("items.*.metadata.labels.version")
}

func TestAnOvertakenUpgradeLeavesTheWinnerAlone(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"history_max": 1, "atomic": true})
	colour := func(name string) args { return with(shop, args{"values": args{"colour": name}}) }
	ok(t, h.Module("helm", shop))

	lost := overtake(t, h, colour("slow"), http.MethodGet, "version", colour("two"))
	assert.Contains(t, failure(t, lost), "another operation")
	assert.False(t, lost.Changed())
	assert.Equal(t, []string{"1", "2"}, recordNames(h))

	// By now the number that the slow task wants has been used and pruned.
	lost = overtake(t, h, colour("slow"), http.MethodPost, "secrets", colour("three"), colour("four"), colour("five"))
	assert.Contains(t, failure(t, lost), "another operation")
	assert.Equal(t, []string{"4", "5"}, recordNames(h))
	assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), "five")
	steady(t, h, "helm", colour("five"))
}

func TestAnOvertakenReinstallChangesNothing(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"replace": true, "atomic": true})
	ok(t, h.Module("helm", shop))
	ok(t, h.Module("helm", with(shop, args{"state": "absent", "purge": false})))
	lost := overtake(t, h, shop, http.MethodGet, "version", shop)
	assert.Contains(t, failure(t, lost), "another operation")
	assert.False(t, lost.Changed())
	assert.Equal(t, []string{"superseded", "deployed"}, h.Get("secrets", "-lowner=helm").Strings("items.*.metadata.labels.status"))
}

func TestAnOvertakenUninstallIsOK(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	absent := with(shop, args{"state": "absent"})
	ok(t, h.Module("helm", shop))
	late := ok(t, overtake(t, h, absent, http.MethodPut, "secrets", absent))
	assert.False(t, late.Changed())
	assert.False(t, late.Has("change_reason"))
	assert.Empty(t, late.Warnings())
}

func TestAnUninstallThatIsOvertakenAtAHookIsOK(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"templates/hook.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-delete}}}",
	})))
	absent := with(shop, args{"state": "absent"})
	ok(t, h.Module("helm", shop))
	ok(t, overtake(t, h, absent, http.MethodPost, "configmaps", absent))
	assert.Empty(t, recordNames(h))
}

func TestTwentyTasksAtOnce(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"history_max": 1})
	race := func(arguments args) (changed int, failures []string) {
		var forks []*harness.ModuleProcess
		for range 20 {
			forks = append(forks, h.StartModule("helm", arguments))
		}
		for _, fork := range forks {
			result := fork.Result()
			if result.Changed() {
				changed++
			}
			if result.Failed() {
				failures = append(failures, result.Msg())
			}
		}
		return changed, failures
	}
	blue := with(shop, args{"values": args{"colour": "blue"}})
	for _, arguments := range []args{shop, blue} {
		changed, failures := race(arguments)
		assert.Equal(t, 1, changed)
		for _, message := range failures {
			assert.Contains(t, message, "another operation")
		}
	}
	assert.Equal(t, []string{"1", "2"}, recordNames(h))

	h.Kubectl("delete", "configmap", "shop")
	changed, failures := race(with(blue, args{"repair_drift": true}))
	assert.Equal(t, 1, changed)
	assert.Empty(t, failures)

	changed, failures = race(with(shop, args{"state": "absent"}))
	assert.Positive(t, changed)
	assert.Empty(t, failures)
	assert.Empty(t, h.Kubectl("get", "secrets", "-o", "name"))
}
