package k8s_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const stampPath = "spec.template.metadata.annotations.kubego.core/config"

func TestPodsRollWhenTheirConfigChanges(t *testing.T) {
	t.Parallel()
	for way, options := range map[string]string{
		"patch": "concurrency: 4", "apply": "apply: true, prune_set: shop", "server": ways["server"], "replace": "force: true",
	} {
		t.Run(way, func(t *testing.T) {
			h := harness.New(t)
			h.Kubectl("create", "secret", "generic", "db", "--from-literal", "password=first")
			// A replace would take from a Deployment the annotation that its controller adds.
			all := workload("StatefulSet", "web", "replicas: 0, serviceName: web,",
				"image: nginx, envFrom: [{configMapRef: {name: own}}, {secretRef: {name: db}}, {secretRef: {name: extra, optional: true}}]") +
				workload("StatefulSet", "plain", "replicas: 0, serviceName: web,", "image: nginx") + configMap("own")
			h.WriteFile("all.yml", all)
			task := "src: all.yml, restart_on_config: true, " + options
			assertNeverWarned(t, converges(t, h, task))
			assert.False(t, h.Get("statefulset", "plain").Has(stampPath))

			h.WriteFile("all.yml", strings.Replace(all, "a: '1'", "a: '2'", 1))
			edited := converges(t, h, task)
			assert.Equal(t, h.Get("statefulset", "web").Text(stampPath), edited.Check.Text("result.results.0.result."+stampPath))

			h.Kubectl("patch", "secret", "db", "-p", `{"stringData": {"password": "second"}}`)
			assert.Contains(t, converges(t, h, task).Check.Map("diff").JSON(), "kubego.core/config")
			assert.Equal(t, 3, h.Get("statefulset", "web").Get("metadata.generation"))
		})
	}
}

func TestWhatRollsNoPods(t *testing.T) {
	h := harness.New(t)
	createSecret := func() { h.Kubectl("create", "secret", "generic", "db", "--from-literal", "password=hunter2") }
	h.WriteFile("web.yml", workload("Deployment", "web", "replicas: 0,", "image: nginx, envFrom: [secretRef: {name: db}]"))
	const task = "src: web.yml, restart_on_config: true"
	assert.Contains(t, warnings(succeeds(t, h, task)), "uses Secret "+h.Namespace+"/db, which does not exist yet")
	createSecret()
	assert.True(t, succeeds(t, h, task).Changed())

	h.Kubectl("delete", "secret", "db")
	createSecret()
	h.Kubectl("label", "secret", "db", "new=label")
	assert.False(t, succeeds(t, h, task).Changed())
	assert.False(t, succeeds(t, h, "kind: Deployment, name: web, definition: {spec: {replicas: 0}}, restart_on_config: true").Changed(), "a partial definition")
	assert.False(t, succeeds(t, h, "state: patched, kind: Deployment, name: missing, restart_on_config: true").Changed())

	noSecrets := h.ServiceAccountKubeconfig(`[{apiGroups: [apps], resources: [deployments], verbs: [get, patch]}]`)
	assert.Contains(t, fails(t, h, task+", kubeconfig: "+noSecrets).Msg(), "restart_on_config cannot read Secret")

	// The same content under another key.
	before := h.Get("deployment", "web").Text(stampPath)
	h.Kubectl("delete", "secret", "kubego-config-key")
	assert.NotEqual(t, before, succeeds(t, h, task).Text("result."+stampPath))
}
