package k8s_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// together gives a kubeconfig under which the first count requests that match are answered only once all
// have arrived. If they come one after another, the test fails.
func together(t *testing.T, h *harness.H, count int32, matches func(*http.Request) bool) string {
	var arrived atomic.Int32
	all := make(chan struct{})
	t.Cleanup(func() { assert.GreaterOrEqual(t, arrived.Load(), count) })
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if matches(r) {
			if arrived.Add(1) == count {
				close(all)
			}
			select {
			case <-all:
			case <-time.After(30 * time.Second):
				t.Errorf("%s %s did not come together with %d others", r.Method, r.URL.Path, count-1)
			}
		}
		pass.ServeHTTP(w, r)
	})
}

func isRealPost(r *http.Request) bool {
	return r.Method == http.MethodPost && !r.URL.Query().Has("dryRun")
}

// objectRequests leaves out the look-up of kinds, and sorts the rest.
func objectRequests(result *harness.Result) (found []string) {
	for _, request := range result.Requests() {
		switch {
		case request.IsDryRun():
			found = append(found, "dry "+request.Verb)
		case request.ObjectRef.Resource != "" || strings.HasPrefix(request.URI, "/openapi"):
			found = append(found, request.Verb)
		}
	}
	slices.Sort(found)
	return found
}

func TestUnchangedApplyTakesAtMostTwoRoundTrips(t *testing.T) {
	h := harness.New(t)
	reads, dryRuns := []string{"get", "get", "get"}, []string{"dry patch", "dry patch", "dry patch"}
	for name, c := range map[string]struct {
		way, container string
		want           []string
	}{
		"as-stored":   {ways["apply"], "image: nginx, ports: [{containerPort: 80}]", reads},
		"respelled":   {ways["apply"], "image: nginx, resources: {requests: {cpu: 0.5}}", slices.Concat(dryRuns, reads)},
		"server-side": {ways["server"], "image: nginx", slices.Concat(dryRuns, reads)},
	} {
		manifest := ""
		for i := range 3 {
			manifest += workload("Deployment", fmt.Sprint(name, i), "replicas: 0, paused: true,", c.container)
		}
		args := "src: " + h.WriteFile(name+".yml", manifest) + ", " + c.way
		succeeds(t, h, args)
		// A status that is written between a read and its dry run would cost another of each.
		h.Kubectl("wait", "deployments", "--all", "--for=condition=Available", "--timeout=2m")
		unchanged := succeeds(t, h, args+", kubeconfig: "+together(t, h, 3, func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/deployments/") }))
		assert.False(t, unchanged.Changed(), name)
		assert.Equal(t, c.want, objectRequests(unchanged), name)
	}
}

func TestObjectsThatAListLacksAreCreatedWithoutARead(t *testing.T) {
	h := harness.New(t)
	for name, way := range ways {
		created := succeeds(t, h, "src: "+h.WriteFile("many.yml", configMaps(name, 40))+", "+way)
		write := map[bool]string{false: "create", true: "patch"}[name == "server"]
		sent := slices.DeleteFunc(objectRequests(created), func(verb string) bool { return strings.HasPrefix(verb, "dry") })
		assert.ElementsMatch(t, append(slices.Repeat([]string{write}, 40), "list"), sent, name)
		assert.Equal(t, slices.Repeat([]any{true}, 40), created.Get("result.results.*.changed"), name)
	}
}

func TestObjectThatAppearsAfterTheListIsPatched(t *testing.T) {
	h := harness.New(t)
	for name, way := range ways {
		last := configMap(name+"-same") + configMap(name+"-other")
		var once sync.Once
		kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
				once.Do(func() {
					succeeds(t, h, "src: "+h.WriteFile("rival.yml", last)+", "+way)
					h.Kubectl("patch", "configmap", name+"-other", "-p", `{"data": {"a": null, "theirs": "x"}}`)
				})
			}
			pass.ServeHTTP(w, r)
		})
		result := succeeds(t, h, "src: "+h.WriteFile("many.yml", configMaps(name, 32)+last)+", kubeconfig: "+kubeconfig+", "+way)
		assert.Equal(t, false, result.Get("result.results.32.changed"), name)
		assert.JSONEq(t, `{"data": {"a": "1", "theirs": "x"}}`, harness.Object{"data": result.Get("result.results.33.result.data")}.JSON(), name)
		assert.False(t, result.Has("result.results.33.diff.after.data.theirs"), "%s: the diff starts from the rival's object", name)
	}
}

func TestPartialDefinitionOfAnObjectThatAppearedIsAPatch(t *testing.T) {
	h := harness.New(t)
	const partial = "---\n{kind: Service, metadata: {name: web, labels: {a: b}}}\n"
	var once sync.Once
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		// The dry run has found the Service missing by now.
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/services") {
			once.Do(func() { h.Kubectl("create", "service", "clusterip", "web", "--tcp=80") })
		}
		pass.ServeHTTP(w, r)
	})
	result := succeeds(t, h, "src: "+h.WriteFile("app.yml", partial+configMap("app"))+", kubeconfig: "+kubeconfig)
	assert.Equal(t, []any{"update", "create"}, result.Get("result.results.*.method"))
	assert.Equal(t, "b", h.Get("service", "web").Get("metadata.labels.a"))
}
