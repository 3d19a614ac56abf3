package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const linkCommand = "ansible localhost -m kubernetes.core.link_real"

const virtualMachines = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: virtualmachines.kubevirt.io}
spec:
  group: kubevirt.io
  scope: Namespaced
  names: {plural: virtualmachines, kind: VirtualMachine}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// packaged gives the folder of a collection in the ansible package.
func packaged(t *testing.T, h *harness.H, folder string) string {
	paths, err := filepath.Glob(h.Tool("reference", "../lib/python3.??/site-packages/ansible_collections/"+folder))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	return paths[0]
}

// copyCollection copies a collection's folder into the playbook's own collections path.
func copyCollection(h *harness.H, source string) string {
	namespace := filepath.Join(h.Dir, "collections/ansible_collections", filepath.Base(filepath.Dir(source)))
	h.Command("sh", "-ec", `mkdir -p "$2"; cp -R "$1" "$2"`, "sh", source, namespace).OK()
	return filepath.Join(namespace, filepath.Base(source))
}

// copyRedirects gives a test redirects that it may change.
func copyRedirects(h *harness.H) string {
	return copyCollection(h, h.Env["ANSIBLE_COLLECTIONS_PATH"]+"/ansible_collections/kubernetes/core")
}

func linkReal(h *harness.H, args ...string) *harness.Result {
	return h.Command("ansible", append([]string{"localhost", "-m", "kubernetes.core.link_real", "--playbook-dir", "."}, args...)...).Tasks[0]
}

// useNeighbours runs both collections beside a redirected task. Only module_defaults name the cluster.
func useNeighbours(t *testing.T, h *harness.H) {
	// Two tests do this side by side, and one client-side apply could lose the race to create it.
	h.KubectlInput(virtualMachines, "apply", "--server-side", "-f", "-")
	h.AwaitCRD("virtualmachines.kubevirt.io")
	h.Env["KUBECONFIG"] = "/nonexistent"
	h.WriteFile("templates/app.j2", "{apiVersion: v1, kind: ConfigMap, metadata: {name: okd}, data: {sum: '{{ 1 + 1 }}'}}")
	h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  module_defaults:
		    group/kubernetes.core.k8s: &defaults {kubeconfig: "{{ config }}", namespace: "{{ ns }}"}
		    kubevirt.core.kubevirt_vm: *defaults
		  tasks:
		    - community.okd.k8s: {template: app.j2}
		    - kubevirt.core.kubevirt_vm: {name: vm, spec: {domain: {devices: {}}}}
		    - kubernetes.core.k8s: {kind: ConfigMap, name: ours, definition: {data: {a: b}}}
		    - kubernetes.core.k8s_info: {kind: ConfigMap, name: okd}
		      register: read
		      failed_when: read.resources | length != 1
	`, "-e", "config="+h.Kubeconfig, "-e", "ansible_python_interpreter="+h.Tool("reference", "python3")).OK()
	assert.Equal(t, "2", h.Get("configmap", "okd").Get("data.sum"))
	assert.NotNil(t, h.Get("virtualmachine", "vm"))
	assert.Equal(t, "kubego", h.Get("configmap", "ours", "--show-managed-fields").Get("metadata.managedFields.0.manager"))
}

func TestNeighboursFromTheAnsiblePackage(t *testing.T) {
	h := harness.New(t)
	h.Ansible = "reference"
	copyRedirects(h)
	assert.True(t, linkReal(h, "--check").Changed())
	const connect = `{name: "fails: oc", raw: "true", connection: community.okd.oc, vars: {ansible_connection: community.okd.oc}}`
	unlinked := h.Play(`
		- {name: "fails: action", community.okd.k8s: {kind: ConfigMap, name: app}}
		- {name: "fails: guarded import", community.okd.openshift_route: {service: app, namespace: "{{ ns }}"}}
		- {name: "fails: import", kubevirt.core.kubevirt_vm_info: {}}
		- ` + connect)
	require.Len(t, unlinked.Tasks, 4)
	for _, task := range unlinked.Tasks {
		assert.Contains(t, task.Msg(), linkCommand, task.Name)
	}

	linked := linkReal(h)
	assert.True(t, linked.Changed())
	assert.Equal(t, packaged(t, h, "kubernetes/core"), linked.Text("path"))
	assert.False(t, linkReal(h).Changed())

	h.WriteFile("action_plugins/derived.py", "from ansible_collections.kubernetes.core.plugins.action.k8s import ActionModule\n")
	h.WriteFile("library/derived.py", "from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(ran=True)\n")
	run := h.Play(`
		- {name: derived, derived: {}}
		- {name: lookup, debug: {msg: "{{ query('kubernetes.core.k8s', kind='ns', resource_name=ns, unheard=1) }}"}}
		- ` + connect)
	assert.Equal(t, true, run.Task("derived").Get("ran"))
	assert.Regexp(t, "WARNING.*unheard", run.Output, "only our lookup warns of an unknown option")
	assert.Contains(t, run.Task("oc").Msg(), "oc command not found")
	assert.Contains(t, h.Command("ansible-doc", "--playbook-dir", ".", "community.okd.k8s").OK().Stdout, "kubeconfig")
	useNeighbours(t, h)
}

func TestNeighboursOfACopyThatWasMovedAside(t *testing.T) {
	h := harness.New(t)
	h.Ansible = "ansible-2.16"
	withGo(t, h)
	for _, folder := range []string{"kubernetes/core", "community/okd", "kubevirt/core"} {
		copyCollection(h, packaged(t, h, folder))
	}
	// The second install replaces the links, and must neither follow nor lose them.
	for range 2 {
		install := h.Command("make", "-C", h.Checkout, "-o", "build", "install-compat", "COLLECTIONS_PATH="+h.Dir+"/collections").OK()
		assert.Contains(t, install.Stdout, "Linked the real kubernetes.core")
	}
	aside, err := filepath.Glob(h.Dir + "/collections/kubernetes.core.replaced-*/core")
	require.NoError(t, err)
	require.Len(t, aside, 1)
	h.Command("diff", "-r", aside[0], packaged(t, h, "kubernetes/core")).OK()

	require.NoError(t, os.Rename(h.Dir+"/collections", h.Dir+"/moved"))
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = h.Dir + "/moved"
	useNeighbours(t, h)
}

func TestLinkingWithNoRealCopySaysWhereToInstallOne(t *testing.T) {
	h := harness.Offline(t)
	redirects := copyRedirects(h)
	private := h.Dir + "/collections/kubernetes.core.real"
	assert.Contains(t, linkReal(h).Msg(), "ansible-galaxy collection install --force -p "+private+" kubernetes.core")
	assert.Contains(t, h.Command(h.Checkout+"/scripts/link-real", "collections").OK().Stdout, linkCommand)

	h.WriteFile("collections/kubernetes.core.real/ansible_collections/kubernetes/core/plugins/module_utils/common.py", "real")
	assert.True(t, linkReal(h).Changed())
	assert.Equal(t, "real", h.ReadFile(redirects+"/plugins/module_utils/common.py"))
}

func TestBothNamesShareTheirDefaults(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.WriteFile("collections/ansible_collections/other/tools/plugins/modules/kubeconfig.sh", "#!/bin/sh\n# WANT_JSON\necho '{\"other\": true}'\n")
		run := h.Playbook(`
			- hosts: localhost
			  gather_facts: false
			  module_defaults:
			    group/kubernetes.core.k8s: {namespace: "{{ ns }}"}
			    group/kubego.core.k8s: {kind: ConfigMap}
			    kubernetes.core.k8s: {definition: {data: {a: b}}}
			    kubego.core.k8s_info: {name: old}
			  tasks:
			    - kubernetes.core.k8s: {name: old}
			    - kubego.core.k8s: {name: new}
			    - {name: read, kubernetes.core.k8s_info: {}}
			    - {name: same short name, kubeconfig: {}, collections: [other.tools, kubego.core]}
		`).OK()
		assert.Equal(t, []any{"b"}, run.Task("read").Get("resources.*.data.a"))
		assert.Equal(t, "b", h.Get("configmap", "new").Get("data.a"))
		assert.Equal(t, true, run.Task("same short name").Get("other"))
	})
}

func TestAnsibleDocListsTheRedirectedModules(t *testing.T) {
	h := harness.Offline(t)
	listing := h.ParseJSON(h.Command("ansible-doc", "--json", "--list", "kubernetes.core").OK().Stdout)
	modules := names(t, h.Checkout, "build/modules/*")
	assert.Len(t, listing, len(modules))
	for _, name := range modules {
		assert.Equal(t, "Runs kubego.core."+name, listing["kubernetes.core."+name])
	}
	assert.Contains(t, h.Command("ansible-doc", "kubernetes.core.k8s").OK().Stdout, "prune_set")
}
