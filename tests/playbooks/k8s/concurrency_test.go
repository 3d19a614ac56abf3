package k8s_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestConcurrencyWritesThatManyAtOnce(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("many.yml", configMaps("app", 12))
	result := succeeds(t, h, "src: many.yml, concurrency: 4, kubeconfig: "+together(t, h, 4, isRealPost))
	var inOrder, headers []any
	for i := range 12 {
		inOrder, headers = append(inOrder, fmt.Sprint("app-", i)), append(headers, fmt.Sprintf("ConfigMap %s/app-%d", h.Namespace, i))
	}
	assert.Equal(t, inOrder, result.Get("result.results.*.result.metadata.name"))
	assert.Equal(t, headers, result.Get("diff.*.after_header"))

	var open, tooMany atomic.Int32
	counting := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if isRealPost(r) {
			answer := httptest.NewRecorder()
			if open.Add(1) > 2 {
				tooMany.Add(1)
			}
			pass.ServeHTTP(answer, r)
			open.Add(-1)
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
			return
		}
		pass.ServeHTTP(w, r)
	})
	succeeds(t, h, "src: "+h.WriteFile("more.yml", configMaps("more", 12))+", concurrency: 2, kubeconfig: "+counting)
	assert.Zero(t, tooMany.Load())
}

func TestConcurrencyWritesInStagesAndDeletesBackwards(t *testing.T) {
	h := harness.New(t)
	home := h.Namespace + "-app"
	h.WriteFile("app.yml", fmt.Sprintf(`
{apiVersion: %s, kind: Pinion, metadata: {name: user}}
---
{kind: Pod, metadata: {name: user}, spec: {serviceAccountName: account, schedulerName: none, containers: [{name: app, image: pause}]}}
---
{kind: sa, metadata: {name: account}}
`, widgetVersion(h))+widgetsOfKind(h, "Pinion")+namespaceManifest(home))
	args := "src: app.yml, concurrency: 8, namespace: " + home
	write, removal := converges(t, h, args), converges(t, h, args+", state: absent")
	assert.Equal(t, []any{"Pinion", "Pod", "ServiceAccount", "CustomResourceDefinition", "Namespace"}, write.Get("result.results.*.result.kind"))
	written, deleted := writtenNames(write), writtenNames(removal)
	slices.Reverse(deleted)
	for _, order := range [][]string{written, deleted} {
		assert.ElementsMatch(t, []string{home, widgetResource(h)}, order[:2])
		assert.Equal(t, []string{"account", "user"}, order[2:])
	}
}

func TestConcurrencyKeepsTheOrderOfOneObjectsDocuments(t *testing.T) {
	h := harness.New(t)
	manifest := ""
	for i, kind := range []string{"ConfigMap", "cm", "configmaps", "ConfigMap"} {
		manifest += fmt.Sprintf("---\n{kind: %s, metadata: {name: app}, data: {a: '%d'}}\n", kind, i)
	}
	result := succeeds(t, h, "concurrency: 8, src: "+h.WriteFile("app.yml", manifest))
	assert.Equal(t, []any{nil, "0", "1", "2"}, result.Get("result.results.*.diff.before.data.a"))
	assert.Equal(t, "3", h.Get("configmap", "app").Get("data.a"))
}

func TestConcurrentFailureReportsAllThatHappened(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("app.yml", configMap("Bad_1")+configMap("good")+configMap("Bad_2")+"---\n{kind: Service, metadata: {name: later}, spec: {ports: [{port: 80}]}}")
	failed := fails(t, h, "src: app.yml, concurrency: 3, kubeconfig: "+together(t, h, 3, isRealPost))
	assert.True(t, failed.Changed())
	assert.Regexp(t, `(?s)^Failed to create object: \S+ \S+/Bad_1.*\nAlso failed:\n.*/Bad_2.*\nChanged before the failure: ConfigMap \S+/good$`, failed.Msg())
	assert.Equal(t, []any{false, true, false}, failed.Get("result.results.*.changed"))
	assert.Empty(t, names(h, "services"))

	passedOver := succeeds(t, h, "src: app.yml, concurrency: 3, continue_on_error: true")
	assert.Equal(t, []any{false, false, false, true}, passedOver.Get("result.results.*.changed"))
	assert.Contains(t, passedOver.Text("result.results.2.error.msg"), "Bad_2")
}

func TestConcurrencyWaitsSideBySideAndBeforeTheNextStage(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("app.yml", configMaps("app", 2)+"---\n{kind: Service, metadata: {name: later}, spec: {ports: [{port: 80}]}}")
	waiting := together(t, h, 2, func(r *http.Request) bool { return strings.Contains(r.URL.RawQuery, "fieldSelector") })
	const args = "src: app.yml, concurrency: 2, wait_for: [{kind: ConfigMap, jsonpath: .data.ready}], "
	failed := fails(t, h, args+"wait_timeout: 5, kubeconfig: "+waiting)
	assert.Regexp(t, `(?s)app-0.*Timed out.*Also failed:.*app-1.*Timed out.*Changed before the failure: \S+ \S+/app-0, \S+ \S+/app-1$`, failed.Msg())
	assert.Empty(t, names(h, "services"))

	for _, name := range []string{"app-0", "app-1"} {
		h.Kubectl("patch", "configmap", name, "-p", `{"data": {"ready": "yes"}}`)
	}
	assert.Equal(t, []any{false, false, true}, succeeds(t, h, args).Get("result.results.*.changed"))
}

func TestConcurrencyWithAPruneSet(t *testing.T) {
	h := harness.New(t)
	concurrent := map[string]any{"concurrency": 4}
	applySet(t, h, "shop", configMaps("app", 5), concurrent)
	assert.ElementsMatch(t, []any{"app-3", "app-4"}, applySet(t, h, "shop", configMaps("app", 3), concurrent).Get("pruned.*.name"))
	assert.Equal(t, []string{"app-0", "app-1", "app-2"}, names(h, "configmaps"))
}
