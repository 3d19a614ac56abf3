package k8s_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// requestRuns names the requests in order of arrival, with a count for each run of like ones.
func requestRuns(result *harness.Result) (runs []string) {
	last, count := "", 0
	for _, request := range result.Requests() {
		name := request.Verb
		switch {
		case request.IsDryRun():
			name = "dry " + name
		case strings.HasPrefix(request.URI, "/openapi"):
			name = "openapi"
		case request.ObjectRef.Resource == "":
			name = "discovery"
		}
		if name != last {
			runs, last, count = append(runs, ""), name, 0
		}
		count++
		runs[len(runs)-1] = fmt.Sprint(count, " ", name)
	}
	return runs
}

func TestOrderedWritesWaitForNoReadOfTheirOwn(t *testing.T) {
	h := harness.New(t)
	// The Roles never change. No controller writes any of these kinds, which would cost a conflict.
	source := func(version int) string {
		var text strings.Builder
		for _, document := range []string{
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {v: 'VERSION'}}",
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: NAME}}",
			"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: NAME}, spec: {podSelector: {matchLabels: {v: 'VERSION'}}}}",
		} {
			for i := range 4 {
				text.WriteString("---\n" + strings.NewReplacer("NAME", fmt.Sprint("app-", i), "VERSION", fmt.Sprint(version)).Replace(document) + "\n")
			}
		}
		return "src: " + h.WriteFile("app.yml", text.String())
	}
	reads := func(r *http.Request) bool { return r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/app-") }
	schemas := func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/openapi") }

	created := succeeds(t, h, source(1)+", apply: true, kubeconfig: "+together(t, h, 12, reads))
	assert.Equal(t, []string{"3 discovery", "12 get", "12 create"}, requestRuns(created))

	// Only a read from after the ConfigMaps' writes can spare the Roles theirs.
	changed := succeeds(t, h, source(2)+", apply: true, kubeconfig: "+together(t, h, 2, schemas))
	assert.Equal(t, []string{"3 discovery", "12 get", "2 openapi", "4 patch", "4 get", "4 patch"}, requestRuns(changed))

	deleted := succeeds(t, h, source(2)+", state: absent, kubeconfig: "+together(t, h, 12, reads))
	assert.Equal(t, []string{"3 discovery", "12 get", "12 delete"}, requestRuns(deleted))
	for _, request := range harness.Writes(deleted.Requests()) {
		assert.NotEmpty(t, request.Body.Get("preconditions.uid"))
	}
}

// beforeFirstWrite gives a kubeconfig under which rival runs after the task's reads and before its writes.
func beforeFirstWrite(h *harness.H, rival func()) string {
	var once sync.Once
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
			once.Do(rival)
		}
		pass.ServeHTTP(w, r)
	})
}

// labelledMaps gives a ConfigMap with the label app=shop for each name=value.
func labelledMaps(prefix, pairs string) (text string) {
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		text += fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s%s, labels: {app: shop}}, data: {a: '%s'}}\n", prefix, name, value)
	}
	return text
}

func TestStaleReadNeitherSparesNorMisreportsAWrite(t *testing.T) {
	h := harness.New(t)
	for name, way := range map[string]string{
		"patch": ways["patch"], "apply": ways["apply"], "replace": "force: true",
		"server": "apply: true, server_side_apply: {field_manager: test, force_conflicts: true}",
	} {
		write := func(file, pairs, options string) *harness.Result {
			return succeeds(t, h, "src: "+h.WriteFile(file, labelledMaps(name+"-", pairs))+", "+way+options)
		}
		write("old.yml", "spoiled=2 lost=2 edited=1 done=1 removed=1", "")
		kubeconfig := beforeFirstWrite(h, func() {
			write("rival.yml", "spoiled=9 edited=9 done=2", "")
			h.Kubectl("delete", "configmap", name+"-lost", name+"-removed")
		})
		result := write("new.yml", "first=2 spoiled=2 lost=2 edited=2 done=2 removed=2", ", kubeconfig: "+kubeconfig)
		assert.Equal(t, []any{true, true, true, true, false, true}, result.Get("result.results.*.changed"), name)
		assert.Equal(t, []any{"2", "2", "2", "2", "2", "2"}, result.Get("result.results.*.result.data.a"), name)
		for i, want := range map[int]any{1: "9", 2: nil, 3: "9", 5: nil} {
			assert.Equal(t, want, result.Get(fmt.Sprintf("result.results.%d.diff.before.data.a", i)), "%s: object %d", name, i)
		}
	}
}

func TestStaleReadNeitherSparesNorMisdirectsADelete(t *testing.T) {
	h := harness.New(t)
	h.Apply(labelledMaps("", "edited=1 replaced=1 relabelled=1 gone=1 ending=1 first=1"))
	h.Kubectl("patch", "configmap", "ending", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	kubeconfig := beforeFirstWrite(h, func() {
		h.Kubectl("delete", "configmap", "replaced", "gone", "ending", "--wait=false")
		h.Apply(labelledMaps("", "edited=9 replaced=9 appeared=9"))
		h.Kubectl("label", "configmap", "relabelled", "app=other", "--overwrite")
	})
	source := h.WriteFile("all.yml", labelledMaps("", "edited=1 replaced=1 appeared=1 relabelled=1 gone=1 ending=1 first=1"))
	result := succeeds(t, h, "state: absent, label_selectors: [app=shop], src: "+source+", kubeconfig: "+kubeconfig)
	assert.Equal(t, []any{true, true, true, false, false, false, true}, result.Get("result.results.*.changed"))
	for i := range 3 {
		assert.Equal(t, "9", result.Get(fmt.Sprintf("result.results.%d.diff.before.data.a", i)), i)
	}
	assert.Equal(t, []string{"ending", "relabelled"}, names(h, "configmaps"))
	h.Kubectl("patch", "configmap", "ending", "-p", `{"metadata": {"finalizers": null}}`)
}
