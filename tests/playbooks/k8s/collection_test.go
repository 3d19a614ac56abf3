package k8s_test

import (
	"debug/elf"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const deploy = `
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/COLLECTION.k8s: {kubeconfig: "{{ config }}", namespace: "{{ ns }}"}
  tasks:
    - name: deploy
      COLLECTION.k8s: {template: web.j2, wait: true}
    - name: pods
      COLLECTION.k8s_info: {kind: Pod, field_selectors: [status.phase=Running]}
`

func TestPlaybookUnderEachName(t *testing.T) {
	t.Parallel()
	for collection, version := range map[string]string{"kubego.core": "ansible", "kubernetes.core": "ansible", "community.kubernetes": "ansible-2.16"} {
		t.Run(collection, func(t *testing.T) {
			h := harness.New(t)
			h.NeedPods()
			h.Ansible, h.Env["KUBECONFIG"] = version, "/nonexistent"
			h.WriteFile("templates/web.j2", workload("Deployment", "web", "replicas: 2,", "image: '{{ image }}'"))
			run := func(args ...string) *harness.Run {
				return h.Playbook(strings.ReplaceAll(deploy, "COLLECTION", collection), append(args, "-e", "config="+h.Kubeconfig)...).OK()
			}
			first := run("-e", "image=nginx")
			assert.True(t, first.Task("deploy").Changed())
			assert.Equal(t, 2, first.Task("deploy").Get("result.status.availableReplicas"))
			assert.Len(t, first.Task("pods").List("resources"), 2)
			assert.False(t, run("-e", "image=nginx").Task("deploy").Changed())

			check := run("-e", "image=redis", "--check", "--diff")
			assert.True(t, check.Task("deploy").Changed())
			assert.Regexp(t, `(?m)^\+.*image.*redis`, check.Output)
			assert.Equal(t, "nginx", h.Get("deployment", "web").Get("spec.template.spec.containers.0.image"))
			assert.Contains(t, verbs(check.Task("deploy").Requests(), "deployments"), "patch")
			assert.Empty(t, harness.Writes(check.Task("deploy").Requests()))
		})
	}
}

func TestShortNamesAndDefaults(t *testing.T) {
	h := harness.New(t)
	res := h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  collections: [kubernetes.core]
		  module_defaults:
		    kubernetes.core.k8s: {namespace: "{{ ns }}", apply: true}
		  tasks:
		    - {name: write, k8s: {kind: ConfigMap, name: app}}
		    - {name: read, k8s_info: {kind: ConfigMap, namespace: "{{ ns }}"}}
		    - {name: background, k8s: {kind: ConfigMap, name: later}, async: 60, poll: 1}
	`).OK()
	assert.Equal(t, "apply", res.Task("write").Get("method"))
	assert.Contains(t, res.Task("read").Get("resources.*.metadata.name"), "app")
	assert.NotNil(t, h.Get("configmap", "later"))
}

func TestAdHoc(t *testing.T) {
	h := harness.New(t)
	h.Command("ansible", "localhost", "-m", "kubego.core.k8s", "-a", "namespace="+h.Namespace+
		` kind=cm name=app wait=yes wait_timeout=5 apply=true server_side_apply=field_manager=me definition='{"metadata": {"labels": {"a": "b", "c": "d"}}}'`).OK()
	found := h.Command("ansible", "localhost", "-m", "kubego.core.k8s_info", "-a", "kind=cm label_selectors=a=b,c=d namespace="+h.Namespace).OK()
	assert.Equal(t, []any{"me"}, found.Tasks[0].Get("resources.0.metadata.managedFields.*.manager"))
	assert.Contains(t, h.Command("ansible", "localhost", "-m", "kubego.core.k8s_info", "-a", "kind=Pod").OK().Stdout, `"api_found": true`)
}

func TestBinariesStandAlone(t *testing.T) {
	h := harness.New(t)
	paths, err := filepath.Glob(filepath.Join(h.Checkout, "build/modules/*"))
	require.NoError(t, err)
	docs := h.ParseJSON(h.Command("ansible-doc", "--json", "--list", "kubego.core").OK().Stdout)
	for _, path := range paths {
		binary, err := elf.Open(path)
		require.NoError(t, err)
		assert.Nil(t, binary.Section(".interp"), "%s is not static", path)
		require.NoError(t, binary.Close())
		assert.NotEmpty(t, docs["kubego.core."+filepath.Base(path)], path)
		answer := h.ParseJSON(h.Command(path, h.WriteFile("bad.json", `{"kind": `)).Stdout)
		assert.Equal(t, true, answer.Get("failed"))
		assert.Contains(t, answer.Text("msg"), "not a usable JSON object")
	}
	assert.Contains(t, h.Command("ansible-doc", "kubego.core.k8s").OK().Stdout, "EXAMPLES")

	h.Env["ANSIBLE_LIBRARY"] = filepath.Join(h.Checkout, "build/modules")
	res := h.Play(`
		- {name: "converges: library", ansible.legacy.k8s: {kind: ConfigMap, name: app, namespace: "{{ ns }}"}}
	`)
	assert.Equal(t, "create", res.Task("library").Get("method"))
	assert.Contains(t, h.Module("k8s", map[string]any{"template": "x.j2"}).Msg(), "action plugin")
}
