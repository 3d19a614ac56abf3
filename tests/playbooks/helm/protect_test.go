package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAReleaseKeepsAProtectedObject(t *testing.T) {
	h := harness.New(t)
	annotated := func(name, annotations string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", annotations: {" + annotations + "}}\n"
	}
	const protect = `kubego.core/protect: "true"`
	chart := write(t, h, "app", with(app, files{
		"templates/data.yaml": "{{ if not .Values.drop }}\n" + annotated("data", protect) + "{{ end }}",
		"templates/kept.yaml": annotated("kept", protect+", helm.sh/resource-policy: keep"),
		"templates/hook.yaml": annotated("hook", "helm.sh/hook: pre-delete"),
	}))
	install := release(h, "app", chart)
	uninstall := with(install, args{"state": "absent"})
	ok(t, h.Module("helm", install))
	before := len(harness.Writes(h.Requests()))
	for _, mode := range []args{checkMode, nil} {
		refused := h.Module("helm", with(uninstall, mode))
		assert.Contains(t, failure(t, refused), "ConfigMap "+h.Namespace+"/data is protected")
		assert.False(t, refused.Changed())
	}
	assert.Empty(t, harness.Writes(h.Requests())[before:])

	dropped := converge(t, h, "helm", with(install, args{"values": args{"drop": true}}))
	assert.Contains(t, dropped.Warnings()[0], "/data is protected")
	converge(t, h, "helm", uninstall)
	assert.Equal(t, "data kept", h.Kubectl("get", "configmap", "data", "kept", "app", "--ignore-not-found", "-o", "jsonpath={.items[*].metadata.name}"))
}

func TestAProtectedHookIsNotReplaced(t *testing.T) {
	h := harness.New(t)
	install := release(h, "app", write(t, h, "app", with(app, files{
		"templates/hook.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: 'pre-install,post-upgrade', kubego.core/protect: 'true'}}",
	})))
	ok(t, h.Module("helm", install))
	upgrade, before := with(install, args{"values": args{"colour": "blue"}}), len(harness.Writes(h.Requests()))
	for _, mode := range []args{checkMode, nil} {
		refused := h.Module("helm", with(upgrade, mode))
		assert.Contains(t, failure(t, refused), "ConfigMap "+h.Namespace+"/hook is protected")
		assert.False(t, refused.Changed())
	}
	assert.Empty(t, harness.Writes(h.Requests())[before:])
	ok(t, h.Module("helm", with(upgrade, args{"disable_hook": true})))
}
