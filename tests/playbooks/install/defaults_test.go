package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const notReached = "module_defaults that are meant for this task do not reach"

var oldCollections = []string{"kubernetes.core", "community.kubernetes"}

// moduleGroups gives each module's action group, or "".
func moduleGroups(h *harness.H) map[string]string {
	groups := map[string]string{}
	for _, binary := range []string{"kubego", "kubego-helm"} {
		described := h.Command(filepath.Join(h.Checkout, "build/bin", binary), "--describe").OK().Stdout
		for _, item := range h.ParseJSON(`{"modules": ` + described + `}`).List("modules") {
			module, _ := item.(map[string]any)
			groups[fmt.Sprint(module["name"])], _ = module["group"].(string)
		}
	}
	return groups
}

// withoutRedirects leaves kubego.core alone in the collections path.
func withoutRedirects(t *testing.T, h *harness.H) {
	folder := filepath.Join(h.Dir, "only/ansible_collections")
	require.NoError(t, os.MkdirAll(folder, 0o755))
	require.NoError(t, os.Symlink(h.Env["ANSIBLE_COLLECTIONS_PATH"]+"/ansible_collections/kubego", folder+"/kubego"))
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = filepath.Dir(folder)
}

// underEachOldName runs every module under each of its old names in module_defaults, with an option that no module
// takes. So a task can fail only by refusing that option, which shows that it arrived, or by missing it.
func underEachOldName(t *testing.T, h *harness.H, exists func(entry string) bool, want string) {
	var tasks strings.Builder
	for module, group := range moduleGroups(h) {
		var entries []string
		for _, collection := range oldCollections {
			entries = append(entries, collection+"."+module)
			if group != "" {
				entries = append(entries, "group/"+collection+"."+group)
			}
		}
		if group == "k8s" {
			entries = append(entries, "group/k8s")
		}
		for _, entry := range entries {
			if exists(entry) {
				fmt.Fprintf(&tasks, "- {name: 'fails: %[1]s under %[2]s', kubego.core.%[1]s: {}, module_defaults: {%[2]s: {marker: 1}}}\n", module, entry)
			}
		}
	}
	run := h.Play(tasks.String())
	assert.Greater(t, len(run.Tasks), 50)
	for _, task := range run.Tasks {
		assert.Regexp(t, want+".*marker", task.Msg(), task.Name)
	}
}

func TestOldDefaultsReachEveryModuleThroughTheRedirects(t *testing.T) {
	underEachOldName(t, harness.Offline(t), func(string) bool { return true }, "Unsupported parameters")
}

func TestOldDefaultsFailEveryModuleBesideTheRealCollection(t *testing.T) {
	h := harness.Offline(t)
	h.Ansible = "reference"
	withoutRedirects(t, h)
	modules := names(t, packaged(t, h, "kubernetes/core"), "plugins/modules/*.py")
	// The ansible package no longer has community.kubernetes.
	h.WriteFile("only/ansible_collections/community/kubernetes/meta/runtime.yml", "action_groups: {k8s: [k8s], helm: [helm]}")
	h.WriteFile("only/ansible_collections/community/kubernetes/plugins/modules/k8s.py", "")
	underEachOldName(t, h, func(entry string) bool {
		return strings.HasPrefix(entry, "group/") || entry == "community.kubernetes.k8s" ||
			slices.Contains(modules, strings.TrimPrefix(entry, "kubernetes.core.")+".py")
	}, notReached)
}

func TestHalfMigratedDefaults(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		const innerOldName = `
			- module_defaults: {group/kubernetes.core.k8s: &outer {namespace: default}, group/kubego.core.k8s: *outer}
			  block:
			    - name: "fails: outer wins"
			      kubego.core.k8s_configmap: {name: "{{ ns }}", data: {a: b}}
			      module_defaults: {group/kubernetes.core.k8s: {namespace: "{{ ns }}"}}`
		assert.Contains(t, h.Play(innerOldName).Task("outer wins").Msg(), notReached, "Ansible applies groups in the order of their first mention")

		withoutRedirects(t, h)
		missing := h.Playbook(`
			- hosts: localhost
			  gather_facts: false
			  module_defaults: {group/kubernetes.core.k8s: {context: staging}}
			  tasks: [kubego.core.k8s_configmap: {name: app, data: {a: b}}]`)
		assert.NotZero(t, missing.Code, "Ansible refuses the group of a collection that is not installed")

		h.WriteFile("only/ansible_collections/kubernetes/core/meta/runtime.yml", "action_groups: {k8s: []}")
		run := h.Play(innerOldName + `
			- module_defaults:
			    group/kubernetes.core.k8s: &defaults {namespace: "{{ ns }}", context: "{{ unset | default(omit) }}"}
			  block:
			    - {name: "fails: old alone", kubego.core.k8s_configmap: {name: lost, data: {a: b}}}
			    - {name: both, kubego.core.k8s_configmap: {name: both, data: {a: b}}, module_defaults: {group/kubego.core.k8s: *defaults}}
			    - {name: own, kubego.core.k8s_configmap: {name: own, namespace: "{{ ns }}", data: {a: b}}}
			    - {name: cleared, kubego.core.k8s_cluster_info: {}, module_defaults: {group/kubernetes.core.k8s: {}}}
			    - {name: other group, kubego.core.helm_plugin_info: {}}`)

		assert.Contains(t, run.Task("old alone").Msg(), "kubego.core.k8s_configmap: namespace under group/kubernetes.core.k8s.")
		assert.Empty(t, run.Task("old alone").Requests())
		assert.Len(t, harness.Writes(h.Requests()), 2)
	})
}
