package helm

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestASilentRepositoryThatIsNotUsed(t *testing.T) {
	h := harness.New(t)
	repository := publish(t, h, app)
	var silent atomic.Bool
	var unanswered atomic.Int32
	old := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if silent.Load() {
			unanswered.Add(1)
			harness.Stall(r)
		}
		repository.ServeHTTP(w, r)
	}))
	for name, address := range map[string]string{"old": old, "live": serve(t, repository), "other": serve(t, repository)} {
		ok(t, h.Module("helm_repository", args{"name": name, "url": address}))
	}
	publish(t, h, versioned("0.4.0"))
	silent.Store(true)

	umbrella := write(t, h, "umbrella", files{"Chart.yaml": chartYAML("all", "0.1.0") + `dependencies: [{name: app, version: 0.4.0, repository: "@live"}]`})
	ok(t, h.Module("helm_template", args{"chart_ref": umbrella, "dependency_update": true}))
	assert.Zero(t, unanswered.Load())

	result := ok(t, h.Module("helm", with(release(h, "shop", "live/app"), args{"update_repo_cache": true})))
	assert.Equal(t, "app-0.4.0", result.Get("status.chart"))
	assert.Regexp(t, `^Repository "old" was not updated: .*sent nothing for 5s \(the task does not use it\)$`, strings.Join(result.Warnings(), "\n"))
	assert.Contains(t, helm3(h, "show", "chart", "other/app"), "0.4.0")
}

func TestAnAbsentReleaseUpdatesTheCacheToo(t *testing.T) {
	h := harness.New(t)
	addPrivateRepository(t, h)
	publish(t, h, versioned("0.4.0"))
	assert.False(t, ok(t, h.Module("helm", named(h, "none", args{"state": "absent", "update_repo_cache": true}))).Changed())
	assert.Contains(t, helm3(h, "show", "chart", "private/app"), "0.4.0")
}
