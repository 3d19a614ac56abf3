package k8s_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// ownFinalizer counts as Kubernetes' own. No controller knows it, so the test says when the object goes.
const ownFinalizer = "kubernetes.io/test"

func terminate(h *harness.H, kind, name string) {
	h.Kubectl("patch", kind, name, "--type=merge", "-p", `{"metadata": {"finalizers": ["`+ownFinalizer+`"]}}`)
	h.Kubectl("delete", kind, name, "--wait=false")
}

// releasedOnceAwaited runs a module, and lets the object go when the module has begun to watch it.
func releasedOnceAwaited(t *testing.T, h *harness.H, kind, name, args string) *harness.Result {
	began := time.Now()
	running := startModule(t, h, args)
	require.Eventually(t, func() bool {
		return running.Output() != "" || slices.ContainsFunc(h.Requests(), func(r harness.Request) bool { return r.Verb == "watch" && r.Received.After(began) })
	}, time.Minute, 50*time.Millisecond)
	h.Kubectl("patch", kind, name, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	return running.Result()
}

func TestPresentAwaitsTheEndOfATerminatingObject(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ kind, args string }{
		"patch":     {"configmap", "kind: ConfigMap, definition: {data: {a: b}}"},
		"apply":     {"configmap", "kind: ConfigMap, definition: {data: {a: b}}, " + ways["apply"]},
		"server":    {"configmap", "kind: ConfigMap, definition: {data: {a: b}}, " + ways["server"]},
		"configmap": {"configmap", "module: k8s_configmap, data: {a: b}"},
		"secret":    {"secret", "module: k8s_secret, generate: [password]"},
		"service":   {"service", "module: k8s_service, ports: [{port: 80}]"},
	} {
		t.Run(name, func(t *testing.T) {
			h, args := harness.New(t), "name: app, "+c.args
			first := succeeds(t, h, args)
			old := h.Get(c.kind, "app").Text("metadata.uid")
			terminate(h, c.kind, "app")

			check := succeeds(t, h, "_ansible_check_mode: true, "+args)
			assert.Equal(t, []any{true, first.Get("method")}, []any{check.Changed(), check.Get("method")})
			late := fails(t, h, "wait_timeout: 0, "+args)
			assert.Regexp(t, "(?s)can be created only once it has gone.*"+ownFinalizer, late.Msg())
			assert.False(t, late.Changed())

			result := releasedOnceAwaited(t, h, c.kind, "app", args)
			require.False(t, result.Failed(), result.Msg())
			assert.Equal(t, []any{true, first.Get("method")}, []any{result.Changed(), result.Get("method")})
			assert.Empty(t, result.Warnings())
			assert.NotEqual(t, old, h.Get(c.kind, "app").Text("metadata.uid"))
			assert.False(t, succeeds(t, h, args).Changed())
		})
	}
}

func TestTerminatingObjectIsStillPatched(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{port: 80}]}}\n" + configMap("app"))
	terminate(h, "service", "app")
	terminate(h, "configmap", "app")
	const now = "name: app, wait_timeout: 0, "
	assert.Empty(t, converges(t, h, now+"kind: ConfigMap, state: patched, definition: {data: {a: b}}").Warnings())
	assert.Contains(t, warnings(converges(t, h, now+"kind: Service, definition: {metadata: {labels: {a: b}}}")), "is being deleted")
	assert.Contains(t, fails(t, h, now+"_ansible_check_mode: true, kind: ConfigMap, definition: {data: {a/b: c}}").Msg(), "Failed to create object")
	succeeds(t, h, now+"kind: ConfigMap, definition: {metadata: {finalizers: null}}")
	assert.Empty(t, names(h, "configmaps"))
}

func TestTerminatingNamespaceAndCRDAreCreatedAgainWithTheirContents(t *testing.T) {
	h := harness.New(t)
	home := h.Namespace + "-app"
	h.WriteFile("holders.yml", "{kind: Namespace, metadata: {name: "+home+"}}\n"+widgetsOfKind(h, "Ratchet"))
	h.WriteFile("contents.yml", fmt.Sprintf("{kind: ConfigMap, metadata: {name: app, namespace: %s}}\n---\n{apiVersion: %s, kind: Ratchet, metadata: {name: app}}\n", home, widgetVersion(h)))
	h.WriteFile("all.yml", h.ReadFile("holders.yml")+"---\n"+h.ReadFile("contents.yml"))
	succeeds(t, h, "src: all.yml")
	terminate(h, "namespace", home)
	h.Kubectl("patch", widgetResource(h), "app", "--type=merge", "-p", `{"metadata": {"finalizers": ["`+ownFinalizer+`"]}}`)
	h.Kubectl("delete", "crd", widgetResource(h), "--wait=false")
	h.Kubectl("wait", "--for=condition=Terminating", "crd/"+widgetResource(h))

	all := []any{true, true, true, true}
	assert.Equal(t, all, succeeds(t, h, "src: all.yml, _ansible_check_mode: true").Get("result.results.*.changed"))
	assert.Equal(t, all, succeeds(t, h, "src: all.yml, _ansible_check_mode: true, prune_set: app, namespace: "+home).Get("result.results.*.changed"))
	for _, task := range play(h, `
		- {name: holders, kubego.core.k8s: {src: holders.yml}}
		- {name: contents, kubego.core.k8s: {src: contents.yml}}
	`, "--check").Tasks {
		assert.Equal(t, []any{"create", "create"}, task.Get("result.results.*.method"), task.Name)
	}

	h.Kubectl("patch", widgetResource(h), "app", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	// The namespace controller may be minutes behind with other tests' namespaces, so the test does its work.
	h.Kubectl("delete", "configmap", "app", "--ignore-not-found", "-n", home)
	h.KubectlInput(`{"metadata": {"name": "`+home+`", "finalizers": ["`+ownFinalizer+`"]}}`, "replace", "--raw", "/api/v1/namespaces/"+home+"/finalize", "-f-")
	result := releasedOnceAwaited(t, h, "namespace", home, "src: all.yml")
	assert.Equal(t, all, result.Get("result.results.*.changed"), result.Msg())
	assert.Equal(t, "Active", h.Get("namespace", home).Get("status.phase"))
}
