package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func webManifest(image, spec string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: %s}]}}}}`, spec, image)
}

func runQuickStart(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	h.WriteFile("manifests/web.yml", webManifest("nginx", ""))
	require.NoError(t, os.CopyFS(filepath.Join(h.Dir, "charts"), os.DirFS(filepath.Join(h.Checkout, "examples/charts"))))
	assert.Contains(t, changes(r.run(h, "").OK()), true)
	assert.Equal(t, 1, h.Get("deployment", "web").Get("status.readyReplicas"))
	assert.NotNil(t, h.Get("secret", "sh.helm.release.v1.cache.v1"))
	assert.NotContains(t, changes(r.run(h, "").OK()), true)
}

func runReuse(t *testing.T, r recipe) {
	h := harness.New(t)
	relay := h.Relay(0)
	plugin := h.Plugin(relay.Server, "token="+h.AdminToken())
	h.Env["KUBECONFIG"] = plugin.Kubeconfig
	r.run(h, "").OK()
	assert.Equal(t, []int{1, 1}, []int{plugin.Runs(), relay.Connections()})
}

func runModuleDefaults(t *testing.T, r recipe) {
	h := harness.New(t)
	node := h.NeedPods()
	path := h.WriteFile("prod.kubeconfig", h.ReadFile(h.Kubeconfig))
	context := strings.TrimSpace(h.Kubectl("config", "current-context", "--kubeconfig", path))
	h.Kubectl("config", "rename-context", context, "prod", "--kubeconfig", path)
	delete(h.Env, "KUBECONFIG")
	run := r.run(h, "").OK()
	assert.Contains(t, run.Tasks[len(run.Tasks)-1].Get("resources.*.metadata.name"), node)
}

func runConnection(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	// The test images are BusyBox, so a script stands in for nginx.
	h.Apply(`---
{apiVersion: v1, kind: ConfigMap, metadata: {name: nginx}, data: {nginx: "#!/bin/sh\necho nginx got $*"}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web-0}, spec: {volumes: [{name: nginx, configMap: {name: nginx, defaultMode: 0755}}],
  containers: [{name: app, image: pause, env: [{name: PATH, value: "/opt:/usr/local/bin:/usr/bin:/bin"}], volumeMounts: [{name: nginx, mountPath: /opt}]}]}}`)
	h.Kubectl("wait", "--timeout=2m", "--for=condition=Ready", "pod/web-0")
	run := r.with(t, "ansible_kubectl_namespace: shop", "ansible_kubectl_namespace: "+h.Namespace).run(h, "", "-i", "web-0,").OK()
	assert.Contains(t, run.Tasks[0].Text("stdout"), "nginx got -s reload")
}

func runWaitFor(t *testing.T, r recipe) {
	h := harness.New(t)
	r = r.with(t, "worker-3", h.NeedPods())
	group := h.Namespace + ".example.com"
	h.Apply(strings.ReplaceAll(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusters.GROUP},
		spec: {group: GROUP, scope: Namespaced, names: {kind: Cluster, plural: clusters},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, "GROUP", group))
	t.Cleanup(func() { h.Kubectl("delete", "crd", "clusters."+group) })
	h.AwaitCRD("clusters." + group)
	h.WriteFile("database.yml", strings.ReplaceAll(`---
{apiVersion: `+group+`/v1, kind: Cluster, metadata: {name: db, namespace: NS}}
---
{apiVersion: v1, kind: Service, metadata: {name: db, namespace: NS}, spec: {type: LoadBalancer, ports: [{port: 5432}]}}`, "NS", h.Namespace))
	running := r.start(h, "")
	// The test plays the operator and the load balancer.
	h.Kubectl("wait", "--timeout=2m", "--for=create", "clusters."+group+"/db")
	h.Kubectl("patch", "clusters."+group, "db", "--type=merge", "-p", "status: {phase: Healthy}")
	h.Kubectl("wait", "--timeout=2m", "--for=create", "service/db")
	h.Kubectl("patch", "service", "db", "--subresource=status", "-p", "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}")
	run := running.Wait().OK()
	assert.Equal(t, "Healthy", run.Tasks[0].Get("result.results.0.result.status.phase"))
	assert.Equal(t, "192.0.2.1", run.Tasks[0].Get("result.results.1.result.status.loadBalancer.ingress.0.ip"))
	assert.NotEmpty(t, run.Tasks[1].List("resources"))
}

func runRollback(t *testing.T, r recipe) {
	t.Parallel()
	// The healthy version is redis, and a rollback to the one before it would bring nginx.
	for name, c := range map[string]struct{ manifest, defaults, image, failure string }{
		"good rollout":   {webManifest("python", ""), "", "python", ""},
		"refused write":  {webManifest("python", "replicas: -1,"), "", "redis", "Nothing to roll back: Failed to patch object"},
		"failed rollout": {webManifest("nonesuch", ""), "wait_timeout: 1", "redis", `Rolled back: "Deployment" "web": Timed out waiting`},
		"failure beside the template": {
			webManifest("redis", "revisionHistoryLimit: 5,") + "\n---\n{kind: ConfigMap, metadata: {name: Bad_Name}}", "", "redis", "Nothing to roll back: Failed to create object",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			h.NeedPods()
			for _, manifest := range []string{webManifest("nginx", "replicas: 0,"), webManifest("redis", "replicas: 1,")} {
				h.Apply(manifest)
				h.Kubectl("rollout", "status", "--timeout=2m", "deployment/web")
			}
			h.WriteFile("web.yml", c.manifest)
			run := r.run(h, c.defaults)
			assert.Equal(t, c.failure != "", run.Code != 0, run.Output)
			assert.True(t, strings.HasPrefix(run.Tasks[len(run.Tasks)-1].Msg(), c.failure), run.Output)
			live := h.Get("deployment", "web")
			assert.Equal(t, c.image, live.Get("spec.template.spec.containers.0.image"))
			assert.Equal(t, []any{1, 1}, []any{live.Get("status.replicas"), live.Get("status.readyReplicas")})
		})
	}
	t.Run("failed first rollout", func(t *testing.T) {
		h := harness.New(t)
		h.WriteFile("web.yml", webManifest("nonesuch", ""))
		run := r.run(h, "wait_timeout: 0")
		assert.NotZero(t, run.Code)
		assert.Contains(t, run.Tasks[len(run.Tasks)-1].Msg(), "Nothing to roll back")
	})
}

func runDrain(t *testing.T, r recipe) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Node, metadata: {name: " + h.Namespace + "}}")
	t.Cleanup(func() { h.Kubectl("delete", "node", h.Namespace) })
	h.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: web, ownerReferences: [{apiVersion: v1, kind: Namespace, name: %s, uid: %s, controller: true}]},
		spec: {nodeName: %[1]s, terminationGracePeriodSeconds: 0, containers: [{name: app, image: nginx}]}}`, h.Namespace, h.Get("namespace", h.Namespace).Text("metadata.uid")))
	run := r.with(t, "worker-3", h.Namespace).run(h, "").OK()
	assert.Equal(t, []bool{true, true}, changes(run))
	assert.Equal(t, []any{h.Namespace + "/web"}, run.Tasks[0].Get("pods"))
	assert.False(t, h.Get("node", h.Namespace).Has("spec.unschedulable"))
}

func runToken(t *testing.T, r recipe) {
	h := harness.New(t)
	h.Kubectl("create", "serviceaccount", "deployer")
	r.with(t, "https://api.example.com:6443", h.Admin.Server).with(t, "/etc/ssl/shop.pem", h.WriteFile("ca.pem", h.Admin.CA)).run(h, "").OK()
	user := h.Kubectl("auth", "whoami", "--kubeconfig", filepath.Join(h.Home, ".kube/deployer"), "-o=jsonpath={.status.userInfo.username}")
	assert.Equal(t, "system:serviceaccount:"+h.Namespace+":deployer", user)
}

func runGettingStarted(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	namespace := unusedNamespace(t, h)
	playbook := string(r.with(t, ": shop", ": "+namespace))
	assert.Contains(t, h.Playbook(playbook, "--check").OK().Stdout, "+ create  Namespace "+namespace+"\n+ create  Deployment "+namespace+"/web (not validated)\n")
	assert.Len(t, changedTasks(h.Playbook(playbook).OK()), 2)
	assert.Empty(t, changedTasks(h.Playbook(playbook).OK()))
	assert.Contains(t, h.Playbook(playbook, "--check", "-e", "replicas=3").OK().Stdout, "~ change  Deployment "+namespace+"/web\n    spec.replicas: 2 -> 3\n")
}

func runPodTasks(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(webManifest(`busybox, command: [sh, -c, "echo serving; exec sleep 9999"]`, ""))
	h.Kubectl("rollout", "status", "--timeout=2m", "deployment/web")
	run := r.run(h, "").OK()
	assert.Equal(t, "Back at noon\n", run.Tasks[1].Get("stdout"))
	assert.Equal(t, "serving\n", run.Tasks[2].Get("log"))
}

func runPortForward(t *testing.T, r recipe) {
	h := harness.New(t)
	h.NeedPods()
	h.Kubectl("run", "web", "--image=nginx", "--port=80", "--expose")
	// The test image serves only its front page.
	run := r.with(t, "/healthz", "/").run(h, "").OK()
	assert.Equal(t, 200, run.Tasks[len(run.Tasks)-1].Get("status"))
}

func runHistory(t *testing.T, r recipe) {
	h := harness.New(t)
	for _, replicas := range []any{0, -1} {
		h.Module("helm", map[string]any{
			"name": "shop", "namespace": h.Namespace, "chart_ref": filepath.Join(h.Checkout, "examples/charts/cache"), "values": map[string]any{"replicas": replicas},
		})
	}
	run := r.run(h, "").OK()
	failures := run.Tasks[len(run.Tasks)-1].Strings("msg")
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "spec.replicas")
}

func runPreview(t *testing.T, r recipe) {
	h := harness.New(t)
	r = recipe(shop.ReplaceAllString(string(r), "$1: "+h.Namespace+"-new"))
	assert.Equal(t, []bool{true, true, false, true, false}, changes(r.run(h, "", "--check").OK()))
}
