package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestAnOlderChartLeavesTheCRDs(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets := "widgets." + group
	chart := func(version, fields string, more files) args {
		content := with(with(app, more), files{"Chart.yaml": chartYAML("app", version), "crds/widget.yaml": crdOf(group, "Widget", "", fields, "v1")})
		return with(release(h, "shop", write(t, h, version, content)), args{"upgrade_crds": true})
	}
	ok(t, h.Module("helm", chart("0.10.0", "size weight", nil)))
	h.Apply(strings.Replace(widget(group), "size", "weight", 1))
	chart("0.9.0", "size retired", files{"crds/gadget.yaml": crdOf(group, "Gadget", "", "size", "v1")})

	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	run := h.Play(`
		- name: "converges: older"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./0.9.0, upgrade_crds: true}
	`)
	for _, result := range []*harness.Result{run.Task("older").Check, run.Task("older")} {
		assert.Equal(t, []string{"gadgets." + group}, result.Strings("upgraded_crds"), "a missing one is created")
	}
	assert.Contains(t, strings.Join(run.Task("older").Check.Warnings(), "\n"), "older than version 0.10.0")
	assert.Contains(t, run.Stdout, "leaves these CRDs as they are: "+widgets)
	assert.NotContains(t, run.Stdout, "CustomResourceDefinition "+widgets)
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.weight"))

	// Another release has no history to go by.
	other := ok(t, h.Module("helm", with(chart("0.8.0", "size", nil), args{"name": "other"})))
	assert.Contains(t, strings.Join(other.Warnings(), "\n"), "only lack fields")
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.weight"))

	newer := converge(t, h, "helm", chart("0.11.0", "size", nil))
	assert.Equal(t, []string{widgets}, newer.Strings("upgraded_crds"))
	assert.Empty(t, newer.Warnings())
}

func TestACRDThatMovesBetweenTemplatesAndCRDsStays(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	widgets := "widgets." + group
	shop := release(h, "shop", write(t, h, "app", with(app, files{"templates/crd.yaml": crd(group)})))
	ok(t, h.Module("helm", shop))
	h.AwaitCRD(widgets)
	h.Apply(widget(group))
	write(t, h, "app", with(app, files{"charts/sub/Chart.yaml": chartYAML("sub", "0.1.0"), "charts/sub/crds/crd.yaml": crd(group)}))
	assert.NotContains(t, converge(t, h, "helm", shop).Strings("diff.*.before_header"), "CustomResourceDefinition "+widgets)
	for _, revision := range []int{1, 2} {
		ok(t, h.Module("helm_rollback", named(h, "shop", args{"revision": revision})))
	}
	require.Nil(t, h.Get("crd", widgets).Get("metadata.deletionTimestamp"))
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.size"))
}
