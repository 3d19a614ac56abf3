package plugins

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestK8sLookup(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		h.Apply(`
			apiVersion: v1
			kind: List
			items:
			- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {sum: "{{ 6 * 7 }}", token: "` + h.Token + `"}}
			- {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {tier: web}}}
		`)
		vault(h, h.WriteFile("files/kubeconfig", h.Admin.Kubeconfig()),
			write(h, "files/two.yml", "{kind: ConfigMap, metadata: {name: b, namespace: NS}}\n---\n{kind: Secret, metadata: {name: c}}\n"))
		delete(h.Env, "KUBECONFIG")
		h.Vars = map[string]any{"server": h.Admin.Server, "token": h.Token, "wanted": map[string]any{"kind": "cm", "metadata": map[string]any{"name": "b", "namespace": "{{ ns }}"}}}
		res := h.Play(`
			- set_fact:
			    one: "{{ lookup('kubego.core.k8s', kind='ConfigMap', namespace=ns, resource_name='a', host=server, api_key=token, verify_ssl=false) }}"
			- name: found
			  debug:
			    msg:
			      sum: "{{ one.data.sum }}"
			      unmasked: "{{ one.data.token == token }}"
			      labelled: "{{ query('kubernetes.core.k8s', kind='cm', namespace=ns, label_selector='tier in (db, web)', kubeconfig='kubeconfig') }}"
			      field: "{{ query('community.kubernetes.k8s', kind='cm', namespace=ns, field_selector='metadata.name=b', kubeconfig='kubeconfig') }}"
			      defined: "{{ query('k8s', resource_definition=wanted, kubeconfig='kubeconfig') }}"
			      src: "{{ query('kubego.core.k8s', src='two.yml', kubeconfig='kubeconfig') }}"
			      missing: "{{ query('kubego.core.k8s', kind='cm', namespace=ns, resource_name='z', name='b', kubeconfig='kubeconfig') }}"
			      nowhere: "{{ query('kubego.core.k8s', kind='cm', resource_name='b', kubeconfig='kubeconfig') }}"
			      version: "{{ lookup('kubego.core.k8s', cluster_info='version', kubeconfig='kubeconfig').kubernetes.gitVersion }}"
			      groups: "{{ lookup('kubego.core.k8s', cluster_info='api_groups', kubeconfig='kubeconfig') }}"
		`)
		found := res.Task("found").Map("msg")
		assert.Equal(t, "{{ 6 * 7 }}", found.Get("sum"))
		assert.Equal(t, true, found.Get("unmasked"))
		for _, key := range []string{"labelled", "field", "defined", "src"} {
			assert.Equal(t, []string{"b"}, found.Strings(key+".*.metadata.name"), key)
			assert.Equal(t, "ConfigMap", found.Get(key+".0.kind"), key)
		}
		assert.Equal(t, []any{}, found.Get("missing"))
		assert.Equal(t, []any{}, found.Get("nowhere"))
		assert.Regexp(t, `^v1\.\d+`, found.Get("version"))
		assert.Subset(t, found.Strings("groups"), []string{"", "apps"})
		for _, warning := range []string{"has no option 'name'", "ConfigMap b was not looked up", "Of 2 objects only the first"} {
			assert.Contains(t, res.Stderr, warning)
		}
	})
}

func TestK8sLookupFailures(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		h.WriteFile("files/kubeconfig", h.Admin.Kubeconfig())
		h.Vars = map[string]any{"server": h.Admin.Server}
		res := h.Play(`
			- name: "fails: no kind"
			  debug: {msg: "{{ lookup('kubego.core.k8s', kubeconfig='kubeconfig') }}"}
			- name: "fails: unknown kind"
			  debug: {msg: "{{ lookup('kubego.core.k8s', kind='ConfigMop', kubeconfig='kubeconfig') }}"}
			- name: "fails: forbidden"
			  debug: {msg: "{{ lookup('kubego.core.k8s', kind='cm', impersonate_user='nobody', kubeconfig='kubeconfig') }}"}
			- name: "fails: wrong token"
			  debug: {msg: "{{ lookup('kubego.core.k8s', kind='cm', host=server, api_key='wrong' ~ '-marker', validate_certs=false) }}"}
		`)
		assert.Contains(t, res.Task("no kind").Msg(), "no Kind specified")
		assert.Contains(t, res.Task("unknown kind").Msg(), "did you mean ConfigMap?")
		assert.Contains(t, res.Task("forbidden").Msg(), "403 Forbidden")
		assert.Contains(t, res.Task("wrong token").Msg(), "401 Unauthorized")
		assert.NotContains(t, res.Output, "wrong-marker")
	})
}

func TestFilterNamesWhatAppendHashCreates(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		named := map[string]any{"name": "app"}
		h.Vars = map[string]any{
			"letter":   "é",
			"settings": map[string]any{"kind": "ConfigMap", "metadata": named, "data": map[string]any{"a": "1", "b": "{{ letter }}<"}},
			"secret":   map[string]any{"kind": "Secret", "type": "Opaque", "metadata": named, "data": map[string]any{"k": "dg=="}},
		}
		res := h.Play(`
			- name: create
			  kubego.core.k8s: {definition: "{{ settings }}", namespace: "{{ ns }}", append_hash: true}
			- name: names
			  debug:
			    msg:
			    - "{{ settings | kubego.core.k8s_config_resource_name }}"
			    - "{{ secret | kubernetes.core.k8s_config_resource_name }}"
			    - "{{ {'kind': 'ConfigMap', 'metadata': {'name': 'app'} } | community.kubernetes.k8s_config_resource_name }}"
			- name: "fails: no name"
			  debug: {msg: "{{ {'kind': 'ConfigMap'} | kubego.core.k8s_config_resource_name }}"}
			- name: "fails: another kind"
			  debug: {msg: "{{ settings | combine({'kind': 'Pod'}) | kubego.core.k8s_config_resource_name }}"}
			- name: "fails: text"
			  debug: {msg: "{{ 'app' | kubego.core.k8s_config_resource_name }}"}
		`)
		assert.Equal(t, []string{"app-8fbtcmgg4h", "app-hb9dg2b96g", "app-h784kd45d4"}, res.Task("names").Strings("msg"))
		assert.Equal(t, "app-8fbtcmgg4h", res.Task("create").Get("result.metadata.name"))
		assert.Contains(t, res.Task("no name").Msg(), "must have a metadata.name")
		assert.Contains(t, res.Task("another kind").Msg(), "must be ConfigMap or Secret")
		assert.Contains(t, res.Task("text").Msg(), "must be a dictionary")
	})
}
