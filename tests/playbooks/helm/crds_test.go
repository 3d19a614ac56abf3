package helm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// crdOf declares a kind whose spec has just these fields, at each version. The last is stored, and a leading - is not served.
func crdOf(group, kind, annotations, fields string, versions ...string) string {
	plural := strings.ToLower(kind) + "s"
	text := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
		"metadata: {name: " + plural + "." + group + ", creationTimestamp: null, annotations: {" + annotations + "}}\n" +
		"status: {acceptedNames: {kind: '', plural: ''}, storedVersions: []}\n" +
		"spec:\n  group: " + group + "\n  scope: Namespaced\n  names: {kind: " + kind + ", plural: " + plural + "}\n  versions:\n"
	for i, version := range versions {
		properties := args{}
		for field := range strings.FieldsSeq(fields) {
			properties[field] = args{"type": "integer"}
		}
		name, retired := strings.CutPrefix(version, "-")
		text += "  - " + harness.Object{"name": name, "served": !retired, "storage": i == len(versions)-1, "schema": args{
			"openAPIV3Schema": args{"type": "object", "properties": args{"spec": args{"type": "object", "properties": properties}}},
		}}.JSON() + "\n"
	}
	return text
}

func crdGroup(t *testing.T, h *harness.H) string {
	group := h.Namespace + ".example.com"
	t.Cleanup(func() {
		h.Kubectl("delete", "crd", "widgets."+group, "gadgets."+group, "--ignore-not-found", "--wait=false")
	})
	return group
}

func TestUpgradeCRDs(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets, gadgets := "widgets."+group, "gadgets."+group
	first := with(app, files{"crds/widget.yaml": crdOf(group, "Widget", "dropped: x", "size", "v1"), "templates/widget.yaml": widget(group)})
	shop := release(h, "shop", write(t, h, "app", first))
	upgrading := with(shop, args{"upgrade_crds": true})
	ok(t, h.Module("helm", shop))
	steady(t, h, "helm", upgrading)
	assert.Empty(t, ok(t, h.Module("helm", with(shop, args{"force": true}))).Warnings())
	h.Kubectl("annotate", "crd", widgets, "note=theirs")

	second := with(first, files{
		"Chart.yaml":                  chartYAML("app", "0.2.0") + "dependencies: [{name: sub, version: 0.1.0}, {name: unused, version: 0.1.0, condition: unused.enabled}]\n",
		"values.yaml":                 app["values.yaml"] + "unused: {enabled: false}\n",
		"crds/widget.yaml":            crdOf(group, "Widget", "", "size weight", "v1"),
		"charts/sub/Chart.yaml":       chartYAML("sub", "0.1.0"),
		"charts/sub/crds/both.yaml":   crdOf(group, "Gadget", "", "size", "v1") + "---\n" + crdOf(group, "Widget", "", "older", "v1"),
		"charts/unused/Chart.yaml":    chartYAML("unused", "0.1.0"),
		"charts/unused/crds/one.yaml": crdOf(group, "Unused", "", "size", "v1"),
	})
	write(t, h, "app", second)
	for _, mode := range []args{checkMode, nil} {
		warnings := ok(t, h.Module("helm", with(shop, mode))).Warnings()
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], widgets+" differs, "+gadgets+" is missing. Set upgrade_crds")
	}
	assert.Empty(t, ok(t, h.Module("helm", with(with(shop, checkMode), args{"force": true, "skip_crds": true}))).Warnings())

	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	run := h.Play(`
		- name: "converges: only CRDs"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./app, upgrade_crds: true}
	`)
	for _, result := range []*harness.Result{run.Task("only CRDs").Check, run.Task("only CRDs")} {
		assert.Equal(t, []string{widgets, gadgets}, result.Strings("upgraded_crds"))
		assert.Equal(t, "its CRDs differ", result.Get("change_reason"))
		assert.Equal(t, "3", result.Get("status.revision"))
		assert.Equal(t, []string{"CustomResourceDefinition " + widgets, "CustomResourceDefinition " + gadgets}, result.Strings("diff.*.after_header"))
		assert.Contains(t, result.Map("diff.0").JSON(), "weight")
		assert.Contains(t, result.Map("diff.0").JSON(), "dropped")
		assert.NotContains(t, result.Map("diff.0").JSON(), "theirs")
	}
	assert.Regexp(t, `~ change +CustomResourceDefinition `+widgets+` \(in release`, run.Stdout)
	assert.Regexp(t, `\+ create +CustomResourceDefinition `+gadgets+` \(in release`, run.Stdout)
	assert.JSONEq(t, `{"note": "theirs"}`, h.Get("crd", widgets).Map("metadata.annotations").JSON())

	// The chart moves to a new version of one kind, which its template needs, and drops the other kind.
	write(t, h, "app", with(first, files{
		"Chart.yaml":       chartYAML("app", "0.3.0"),
		"crds/widget.yaml": crdOf(group, "Widget", "", "size depth", "-v1", "v2"),
		"templates/widget.yaml": `{{ if not (.Capabilities.APIVersions.Has "` + group + `/v2/Widget") }}{{ fail "no v2" }}{{ end }}` +
			strings.NewReplacer("/v1", "/v2", "size: 1", "depth: 2").Replace(widget(group)),
	}))
	uid := h.Get(widgets, "one").Get("metadata.uid")
	converge(t, h, "helm", upgrading)
	moved := h.Get("widgets.v2."+group, "one")
	assert.JSONEq(t, `{"depth": 2}`, moved.Map("spec").JSON())
	assert.Equal(t, uid, moved.Get("metadata.uid"))

	ok(t, h.Module("helm", with(upgrading, args{"state": "absent"})))
	assert.Len(t, strings.Fields(h.Kubectl("get", "crd", widgets, gadgets, "-o", "name")), 2)
}

func TestUpgradeCRDsLeavesWhatIsOthers(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets, gadgets := "widgets."+group, "gadgets."+group
	h.Apply(crdOf(group, "Widget", "", "size", "v1"))
	chart := func(versions ...string) string {
		return write(t, h, "app", with(app, files{
			"crds/all.yaml":         crdOf(group, "Gadget", "", "size", "v1") + "---\n" + crdOf(group, "Widget", "", "size weight", versions...),
			"templates/gadget.yaml": strings.Replace(widget(group), "Widget", "Gadget", 1),
		}))
	}
	shop := with(release(h, "shop", chart("v1")), args{"upgrade_crds": true})
	refused := func(arguments args, want string) {
		t.Helper()
		for _, mode := range []args{checkMode, nil} {
			result := h.Module("helm", with(arguments, mode))
			assert.Regexp(t, "upgrade_crds: .*"+widgets+".*"+want, failure(t, result))
			assert.False(t, result.Changed())
		}
		assert.Nil(t, h.Get("crd", gadgets))
	}
	refused(shop, `conflict with "kubectl.*set force_conflicts`)
	forcing := with(shop, args{"force_conflicts": true})
	chart("v2")
	refused(forcing, "storedVersions")
	chart("v1")
	assert.Equal(t, []string{gadgets, widgets}, converge(t, h, "helm", forcing).Strings("upgraded_crds"))
	assert.Equal(t, 1, h.Get(gadgets, "one").Get("spec.size"))
}

func TestUpgradeCRDsThatWereTemplates(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets := "widgets." + group
	kept := crdOf(group, "Gadget", "helm.sh/resource-policy: keep", "size", "v1")
	templates := files{"templates/crd.yaml": crdOf(group, "Widget", "", "size", "v1"), "templates/kept.yaml": kept}
	ok(t, h.Module("helm", with(release(h, "shop", write(t, h, "app", with(app, templates))), args{"wait": true})))
	h.Apply(widget(group))
	chart := write(t, h, "app", with(app, files{"crds/crd.yaml": crdOf(group, "Widget", "", "size weight", "v1")}))

	other := ok(t, h.Module("helm", with(release(h, "other", chart), args{"upgrade_crds": true})))
	assert.Equal(t, []string{"CustomResourceDefinition " + widgets + " belongs to release " + h.Namespace + "/shop, so upgrade_crds leaves it alone."}, other.Warnings())
	assert.NotContains(t, h.Get("crd", widgets).JSON(), "weight")

	h.WriteFile("app/crds/kept.yaml", crdOf(group, "Gadget", "", "size", "v1"))
	own := converge(t, h, "helm", with(release(h, "shop", chart), args{"upgrade_crds": true}))
	assert.Equal(t, []string{"CustomResourceDefinition " + widgets, "release " + h.Namespace + "/shop"}, own.Strings("diff.*.after_header"))
	assert.Equal(t, "keep", h.Get("crd", "gadgets."+group).Get("metadata.annotations.helm.sh/resource-policy"))
	assert.Contains(t, h.Get("crd", widgets).JSON(), "weight")
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.size"))

	// The rollback to revision 2 drops the CRD from the manifest once more.
	for _, revision := range []int{1, 2} {
		back := converge(t, h, "helm_rollback", named(h, "shop", args{"revision": revision}))
		assert.Equal(t, revision == 1, strings.Contains(fmt.Sprint(back.Get("diff")), widgets))
	}
	require.Nil(t, h.Get("crd", widgets).Get("metadata.deletionTimestamp"))
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.size"))
}

func TestAtomicSparesACRDThatBecameATemplate(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets, crd := "widgets."+group, crdOf(group, "Widget", "", "size", "v1")
	ok(t, h.Module("helm", release(h, "shop", write(t, h, "app", with(app, files{"crds/crd.yaml": crd})))))
	h.Apply(widget(group))

	broken := write(t, h, "app", with(app, files{
		"templates/crd.yaml":     crd,
		"templates/refused.yaml": "{apiVersion: v1, kind: Service, metadata: {name: refused}, spec: {ports: [{port: 0}]}}",
	}))
	message := failure(t, h.Module("helm", with(release(h, "shop", broken), args{"atomic": true, "take_ownership": true})))
	require.Contains(t, message, "has been rolled back")
	require.Nil(t, h.Get("crd", widgets).Get("metadata.deletionTimestamp"))
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.size"))
}

func TestAnUpgradedCRDMayChangeTheRendering(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"crds/widget.yaml":      crd(group),
		"templates/widget.yaml": `{{ if .Capabilities.APIVersions.Has "` + group + `/v1/Widget" }}` + widget(group) + "{{ end }}",
	})))
	ok(t, h.Module("helm", with(shop, args{"skip_crds": true})))
	upgrading := with(shop, args{"upgrade_crds": true, "server_side": true})
	assert.Equal(t, "the rendered manifest differs", ok(t, h.Module("helm", with(upgrading, checkMode))).Get("change_reason"))
	assert.Equal(t, "the rendered manifest differs", converge(t, h, "helm", upgrading).Get("change_reason"))
	assert.Equal(t, 1, h.Get("widgets."+group, "one").Get("spec.size"))
}
