package helm

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// The subjects share one playbook, since each needs the revisions before it.
func TestLifeOfARelease(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	h.WriteFile("values.yml", "colour: file\nsize: file\nshape: file\nnested: {a: 1, b: 1}\n")
	h.WriteFile("motd.txt", "a, b\n")
	res := h.Play(`
		- module_defaults:
		    group/kubego.core.helm: {request_timeout: 50}
		    kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./app}
		    kubego.core.helm_info: {name: shop, namespace: "{{ ns }}"}
		  block:
		    - name: "converges: install"
		      kubego.core.helm:
		        values: {password: ` + marker + `}
		    - name: "converges: merge"
		      kubego.core.helm:
		        values_files: [values.yml]
		        values: {colour: dict, size: dict, nested: {b: 2}}
		        set_values:
		          - {value: "tag=1.10", value_type: string}
		          - {value: "colour=set,count=3"}
		          - {value: 'list=[1,{"a":null}]', value_type: json}
		          - {value: motd=motd.txt, value_type: file}
		    - {name: info, kubernetes.core.helm_info: {get_all_values: true}}
		    - {name: other state, kubego.core.helm_info: {release_state: [failed, pending]}}
		    - {name: superseded, kubego.core.helm_info: {release_state: [superseded]}}
		    - {name: "fails: state", kubego.core.helm_info: {release_state: [happy]}}
		    - {name: "converges: keep history", kubego.core.helm: {state: absent, purge: false}}
		    - {name: hidden, kubego.core.helm_info: {}}
		    - {name: uninstalled, kubego.core.helm_info: {release_state: [all]}}
		    - {name: "converges: reinstall", kubego.core.helm: {}}
		    - {name: force, kubego.core.helm: {force: true, history_max: 2}}
		    - {name: "converges: uninstall", kubego.core.helm: {state: absent, wait: true}}
	`)
	install, info := res.Task("install"), res.Task("info")
	merged := `{"colour":"set","count":3,"list":[1,{"a":null}],"motd":"a, b\n","nested":{"a":1,"b":2},"shape":"file","size":"dict","tag":"1.10"}`
	t.Run("an install returns its status", func(t *testing.T) {
		assert.Equal(t, "1", install.Again.Get("status.revision"))
		assert.Equal(t, "app-0.1.0", install.Get("status.chart"))
		assert.Equal(t, marker, install.Get("status.values.password"))
		assert.Equal(t, marker, install.Check.Get("status.values.declared.password"))
		assert.Contains(t, install.Text("stdout"), "Hello from shop")
	})
	t.Run("the diff names each object", func(t *testing.T) {
		for _, run := range []*harness.Result{install, install.Check, res.Task("uninstall"), res.Task("uninstall").Check} {
			assert.ElementsMatch(t, []string{"Secret " + h.Namespace + "/shop", "ConfigMap " + h.Namespace + "/shop"}, run.Strings("diff.*.after_header"))
		}
	})
	t.Run("an unchanged release costs one request", func(t *testing.T) {
		assert.Len(t, install.Again.Requests(), 1)
	})
	t.Run("no value is printed", func(t *testing.T) {
		assert.NotContains(t, res.Output, marker)
		assert.NotContains(t, res.Output, base64.StdEncoding.EncodeToString([]byte(marker)))
		assert.NotContains(t, install.Text("command")+install.Map("invocation").JSON(), marker)
	})
	t.Run("values merge in order", func(t *testing.T) {
		assert.JSONEq(t, merged, res.Task("merge").Map("status.release_values").JSON())
		assert.Equal(t, "the values differ", res.Task("merge").Get("change_reason"))
	})
	t.Run("helm_info returns what a revision holds", func(t *testing.T) {
		assert.JSONEq(t, merged, info.Text("status.manifest.1.data.values"))
		assert.Equal(t, "changeme", info.Get("status.values.password"))
		assert.Equal(t, "NOTES:\nHello from shop\n\n", info.Get("status.notes"))
	})
	t.Run("helm_info selects by state", func(t *testing.T) {
		assert.False(t, res.Task("other state").Has("status"))
		assert.Equal(t, "1", res.Task("superseded").Get("status.revision"))
		assert.Contains(t, res.Task("state").Msg(), "happy")
		assert.False(t, res.Task("hidden").Has("status"))
		assert.Equal(t, "uninstalled", res.Task("uninstalled").Get("status.status"))
	})
	t.Run("a reinstall continues the history", func(t *testing.T) {
		assert.Equal(t, "3", res.Task("reinstall").Get("status.revision"))
	})
	t.Run("force makes a revision", func(t *testing.T) {
		assert.True(t, res.Task("force").Changed())
		assert.Equal(t, "4", res.Task("force").Get("status.revision"))
	})
	t.Run("an uninstall leaves no record", func(t *testing.T) {
		assert.Nil(t, res.Task("uninstall").Get("status"))
		assert.Empty(t, h.Kubectl("get", "secrets", "-o", "name"))
	})
}

func TestNamespaceAndCRDs(t *testing.T) {
	h := harness.New(t)
	group, namespace := h.Namespace+".example.com", h.Namespace+"-new"
	t.Cleanup(func() {
		h.Kubectl("delete", "crd/widgets."+group, "namespace/"+namespace, "--ignore-not-found", "--wait=false")
	})
	write(t, h, "app", with(app, files{
		"crds/widget.yaml":      crd(group),
		"templates/widget.yaml": `{{ if not (.Capabilities.APIVersions.Has "` + group + `/v1/Widget") }}{{ fail "no widgets" }}{{ end }}` + widget(group),
	}))
	write(t, h, "plain", app)
	res := h.Play(`
		- name: "fails: skip"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./app, skip_crds: true}
		- name: "fails: no namespace"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}-new", chart_ref: ./plain}
		- name: "converges: install"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}-new", chart_ref: ./app, create_namespace: true}
	`)
	assert.Contains(t, res.Task("skip").Msg(), "no widgets")
	assert.Contains(t, res.Task("no namespace").Msg(), "; set create_namespace")
	assert.Contains(t, res.Task("install").Check.Strings("diff.*.after_header"), "CustomResourceDefinition widgets."+group)
	unvalidated := "Check mode does not create %s, so the server could not validate the objects that need it."
	assert.ElementsMatch(t, []string{
		fmt.Sprintf(unvalidated, "Namespace "+namespace), fmt.Sprintf(unvalidated, "CustomResourceDefinition widgets."+group),
	}, res.Task("install").Check.Warnings())
	assert.Equal(t, "helm", h.Get("widgets."+group, "one", "-n", namespace, "--show-managed-fields").Get("metadata.managedFields.0.manager"))
	for _, request := range res.Task("install").Requests() {
		assert.NotContains(t, request.URI, "openapi")
	}
}

func TestKeepingValues(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	deployed := func() string { return h.Get("configmap", "shop").Text("data.values") }
	ok(t, h.Module("helm", with(shop, args{"values": args{"a": 1}})))
	steady(t, h, "helm", with(shop, args{"reset_values": false}))
	steady(t, h, "helm", with(shop, args{"reuse_values": true}))

	write(t, h, "app", with(app, files{"values.yaml": "colour: blue\npassword: changeme\n"}))
	converge(t, h, "helm", with(shop, args{"reuse_values": true, "values": args{"b": 2}}))
	assert.JSONEq(t, `{"a":1,"b":2,"colour":"red"}`, deployed())
	converge(t, h, "helm", with(shop, args{"reset_then_reuse_values": true}))
	assert.JSONEq(t, `{"a":1,"b":2,"colour":"blue"}`, deployed())
	converge(t, h, "helm", with(shop, args{"reuse_values": true, "reset_values": true, "values": args{"c": 3}, "history_max": 2}))
	assert.JSONEq(t, `{"c":3,"colour":"blue"}`, deployed())
	converge(t, h, "helm", with(shop, args{"reuse_values": true, "values": args{"c": nil}, "history_max": 2}))
	assert.Len(t, h.Get("secrets", "-lowner=helm").List("items"), 2)
}

func TestOwnership(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	h.Kubectl("create", "configmap", "shop")
	for _, mode := range []args{checkMode, nil} {
		result := h.Module("helm", with(shop, mode))
		assert.Contains(t, failure(t, result), `ConfigMap "shop"`)
		assert.False(t, result.Changed())
	}
	converge(t, h, "helm", with(shop, args{"take_ownership": true}))
	assert.Equal(t, "shop", h.Get("configmap", "shop").Get("metadata.annotations.meta.helm.sh/release-name"))
}
