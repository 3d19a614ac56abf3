package helm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAnObjectThatIsNowAnothersIsNeverDeleted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		module    string
		arguments args
	}{
		"an upgrade":   {"helm", args{"chart_ref": "./chart", "values": args{"data": false}}},
		"a rollback":   {"helm_rollback", args{"revision": 1}},
		"an uninstall": {"helm", args{"state": "absent", "wait": true, "timeout": "30s"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			objects := annotated("to-release", "", "") + annotated("to-set", "", "") + annotated("own", "", "")
			chart := write(t, h, "chart", files{"Chart.yaml": chartYAML("app", "0.1.0"), "templates/all.yaml": "{{ if .Values.data }}\n" + objects + "{{ end }}"})
			other := write(t, h, "other", files{"Chart.yaml": chartYAML("other", "0.1.0"), "templates/all.yaml": annotated("to-release", "", "")})
			for _, data := range []bool{false, true} {
				ok(t, h.Module("helm", with(release(h, "a", chart), args{"values": args{"data": data}})))
			}
			ok(t, h.Module("helm", with(release(h, "b", other), args{"take_ownership": true})))
			ok(t, h.Module("k8s", args{"namespace": h.Namespace, "prune_set": "set", "kind": "ConfigMap", "name": "to-set"}))

			for _, mode := range []args{checkMode, nil} {
				result := ok(t, h.Module(c.module, with(with(args{"name": "a", "namespace": h.Namespace, "_ansible_diff": true}, c.arguments), mode)))
				warnings := strings.Join(result.Warnings(), "\n")
				assert.Regexp(t, "to-release .* release "+h.Namespace+"/b, so it is kept", warnings)
				assert.Regexp(t, "to-set .* a prune_set, so it is kept", warnings)
				assert.Equal(t, "ConfigMap "+h.Namespace+"/own", result.Get("diff.before_header"), "the one diff")
			}
			assert.Equal(t, "configmap/to-release\nconfigmap/to-set\n", h.Kubectl("get", "configmap", "to-release", "to-set", "own", "--ignore-not-found", "-o", "name"))
		})
	}
}

func TestADeleteSparesASuccessorOfTheObjectThatWasRead(t *testing.T) {
	h := harness.New(t)
	ok(t, h.Module("helm", release(h, "app", write(t, h, "chart", app))))
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/configmaps/app") {
			h.KubectlInput(configMap("app", "owner: another"), "replace", "--force", "-f", "-")
		}
		pass.ServeHTTP(w, r)
	})
	ok(t, h.Module("helm", args{"name": "app", "namespace": h.Namespace, "state": "absent", "kubeconfig": kubeconfig}))
	assert.Equal(t, "another", h.Get("configmap", "app").Get("data.owner"))
}

func TestAtomicTakesNothingBackAndUndoesAnUnansweredWrite(t *testing.T) {
	h := harness.New(t)
	moved := annotated("moved", "", "")
	chart := write(t, h, "chart", with(app, files{"templates/moved.yaml": moved}))
	ok(t, h.Module("helm", release(h, "a", chart)))
	other := write(t, h, "other", files{"Chart.yaml": chartYAML("other", "0.1.0"), "templates/all.yaml": moved})
	ok(t, h.Module("helm", with(release(h, "b", other), args{"take_ownership": true})))
	var stalled atomic.Bool
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && !stalled.Swap(true) {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			harness.Stall(r)
			return
		}
		pass.ServeHTTP(w, r)
	})
	upgrade := with(release(h, "a", write(t, h, "chart", app)), args{"values": args{"colour": "blue"}, "atomic": true, "kubeconfig": kubeconfig, "request_timeout": 5})
	assert.Contains(t, failure(t, h.Module("helm", upgrade)), "has been rolled back")
	assert.Contains(t, h.Get("configmap", "a").Text("data.values"), "red")
	assert.Equal(t, "b", h.Get("configmap", "moved").Map("metadata.annotations")["meta.helm.sh/release-name"])
}
