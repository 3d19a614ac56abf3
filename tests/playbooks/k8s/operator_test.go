package k8s_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func underOperator(h *harness.H, owner string) {
	config := h.OperatorProxy(owner)
	h.Env["KUBECONFIG"], h.Env["K8S_AUTH_KUBECONFIG"] = config, config
}

func TestOperatorsCacheSparesNoWrite(t *testing.T) {
	h := harness.New(t)
	underOperator(h, "shop")
	h.WriteFile("web.yml", workload("Deployment", "web", "replicas: 0, paused: true,", "image: pause"))
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
	h.WriteFile("chart/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: chart}\ndata: {a: '{{ .Values.a }}'}\n")
	res := play(h, `
		- {name: "ok: empty list", kubego.core.k8s_info: {kind: ConfigMap, label_selectors: [app=a]}}
		- {name: create, kubego.core.k8s: &first {kind: ConfigMap, name: a, definition: {metadata: {labels: {app: a}}, data: {a: "1"}}}}
		- {name: "converges: delete", kubego.core.k8s: {kind: ConfigMap, name: a, state: absent, wait: true}}
		- {name: "ok: deleted", kubego.core.k8s_info: {kind: ConfigMap, name: a}}
		- {name: "converges: create again", kubego.core.k8s: *first}
		- {name: patch, kubego.core.k8s_json_patch: {namespace: "{{ ns }}", kind: ConfigMap, name: a, patch: [{op: replace, path: /data/a, value: "2"}]}}
		- {name: patch back, kubego.core.k8s: *first}
		- {name: "ok: list", kubego.core.k8s_info: {kind: ConfigMap, label_selectors: [app=a]}}
		- {name: delete by label, kubego.core.k8s: {kind: ConfigMap, label_selectors: [app=a], state: absent}}
		- {name: workload, kubego.core.k8s: {src: web.yml}}
		- {name: scale, kubego.core.k8s_scale: {namespace: "{{ ns }}", kind: Deployment, name: web, replicas: 1, wait: false}}
		- {name: scale back, kubego.core.k8s_scale: {namespace: "{{ ns }}", kind: Deployment, name: web, replicas: 0, wait: false}}
		- {name: install, kubego.core.helm: &release {namespace: "{{ ns }}", name: shop, chart_ref: ./chart, values: {a: 1}}}
		- {name: upgrade, kubego.core.helm: {<<: *release, values: {a: 2}}}
		- {name: upgrade back, kubego.core.helm: *release}
		- {name: uninstall, kubego.core.helm: {namespace: "{{ ns }}", name: shop, state: absent}}
		- {name: install again, kubego.core.helm: *release}
		- {name: "ok: installed", kubego.core.helm: *release}
	`)
	for _, task := range res.Tasks {
		if !strings.Contains(task.Name, "delete") && !strings.Contains(task.Name, "create again") {
			assert.Equal(t, !strings.HasPrefix(task.Name, "ok:"), task.Changed(), task.Name)
		}
	}
	assertNoWarnings(t, res)
	assert.Empty(t, res.Task("ok: deleted").List("resources"))
	assert.Equal(t, []any{"1"}, res.Task("ok: list").Get("resources.*.data.a"))
	assert.Equal(t, []string{"chart"}, names(h, "configmaps"))
	assert.Equal(t, "1", h.Get("configmap", "chart").Get("data.a"))
	assert.Equal(t, 0, h.Get("deployment", "web").Get("spec.replicas"))
}

func TestWaitUnderAnOperatorWatchesTheServer(t *testing.T) {
	h := harness.New(t)
	underOperator(h, "shop")
	succeeds(t, h, "kind: ConfigMap, name: held, definition: {metadata: {finalizers: [example.com/hold]}}")
	wait := h.StartModule("k8s", map[string]any{"namespace": h.Namespace, "kind": "ConfigMap", "name": "held", "state": "absent", "wait": true})
	assert.Eventually(t, func() bool { return strings.Contains(fmt.Sprint(verbs(h.Requests(), "configmaps")), "watch") }, time.Minute, 50*time.Millisecond)
	h.Kubectl("patch", "configmap", "held", "--type", "merge", "-p", `{"metadata": {"finalizers": null}}`)
	result := wait.Result()
	assert.False(t, result.Failed(), result.Msg())
}

func TestPruneUnderAnOperator(t *testing.T) {
	h := harness.New(t)
	role := func(name string) string {
		return fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s-%s}}\n", h.Namespace, name)
	}
	t.Cleanup(func() {
		h.Kubectl("delete", "clusterrole", h.Namespace+"-ours", h.Namespace+"-theirs", "--ignore-not-found")
	})
	// Another custom resource, whose role gives its set the same name, has made the record.
	underOperator(h, "blog")
	applySet(t, h, "app", configMap("theirs")+role("theirs"))

	underOperator(h, "shop")
	applySet(t, h, "app", configMap("kept")+configMap("dropped")+configMap("adopted")+role("ours"))
	assert.Equal(t, []any{"shop"}, h.Get("configmap", "dropped").Get("metadata.ownerReferences.*.name"))
	h.Kubectl("patch", "configmap", "adopted", "--type", "json", "-p", fmt.Sprintf(
		`[{"op": "add", "path": "/metadata/ownerReferences/-", "value": {"apiVersion": "v1", "kind": "ServiceAccount", "name": "default", "uid": %q, "controller": true}}]`,
		h.Get("serviceaccount", "default").Text("metadata.uid")))

	h.WriteFile("few.yml", configMap("kept"))
	fewer := converges(t, h, "src: few.yml, prune_set: app")
	assert.ElementsMatch(t, []any{"dropped", h.Namespace + "-ours"}, fewer.Get("pruned.*.name"))
	assert.Equal(t, fewer.Get("pruned"), fewer.Check.Get("pruned"))
	assert.Equal(t, []string{"adopted", "kept", "theirs"}, names(h, "configmaps"))
	assert.NotNil(t, h.Get("clusterrole", h.Namespace+"-theirs"))
	assert.Contains(t, warnings(fewer), "its owner, Lease.coordination.k8s.io "+h.Namespace+"/blog, is not in the set")
}
