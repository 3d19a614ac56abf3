package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/harness"
)

func patches(list ...any) args { return args{"patches": list} }

func TestPatchesEditObjectsAndHooks(t *testing.T) {
	h := harness.New(t)
	hook := strings.Replace(configMap("hook", "a: b"), "name: hook", "name: hook\n  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}", 1)
	plain := release(h, "shop", write(t, h, "app", with(app, files{"templates/hook.yaml": hook})))
	adding := func(value string) args {
		return with(plain, patches(args{"target": args{"kind": "ConfigMap"}, "patch": args{"data": args{"added": value}}}))
	}
	converge(t, h, "helm", adding("one"))
	changed := converge(t, h, "helm", adding("two"))
	assert.Equal(t, "the patches differ", changed.Get("change_reason"))
	assert.Contains(t, changed.Map("diff.0").JSON(), "two")
	assert.Equal(t, "two", h.Get("configmap", "shop").Get("data.added"))
	assert.Equal(t, "two", h.Get("configmap", "hook").Get("data.added"))

	for want, patch := range map[string]args{
		"patches item 1 matches no object":                {"target": args{"kind": "Deployment"}, "patch": "spec: {replicas: 1}"},
		"patches item 1 does not apply to ConfigMap shop": {"target": args{"kind": "ConfigMap", "name": "shop"}, "patch": "[{op: remove, path: /no/such}]"},
	} {
		for _, mode := range []args{checkMode, nil} {
			result := h.Module("helm", with(with(plain, patches(patch)), mode))
			assert.Contains(t, failure(t, result), want)
			assert.False(t, result.Changed())
		}
	}
	revision, _ := state(h, "shop")
	assert.Equal(t, 2, revision)

	ok(t, h.Module("helm_rollback", args{"name": "shop", "namespace": h.Namespace}))
	steady(t, h, "helm", adding("one"))
	converge(t, h, "helm", plain)
	assert.False(t, h.Get("configmap", "shop").Has("data.added"))
}

func TestPatchesOfATemplateAreThoseOfKustomize(t *testing.T) {
	h := harness.Offline(t)
	chart := args{"chart_ref": write(t, h, "app", with(app, web)), "name": "shop"}
	given := patches(
		args{"patch": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, ` +
			`spec: {template: {spec: {terminationGracePeriodSeconds: null, containers: [{name: web, env: [{name: A, value: "1"}]}, {name: side, image: redis}]}}}}`},
		args{"target": args{"group": "apps", "name": "sh.*"}, "patch": "- {op: add, path: /spec/replicas, value: 3}"},
		args{"target": args{"kind": "Secret"}, "patch": "{$patch: delete, kind: Any, metadata: {name: any}}"},
	)
	documents := func(text string) (objects []any) {
		for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
			var object any
			if decoder.Decode(&object) != nil {
				return objects
			}
			objects = append(objects, object)
		}
	}
	h.WriteFile("base/all.yaml", ok(t, h.Module("helm_template", chart)).Text("stdout"))
	h.WriteFile("base/kustomization.yaml", harness.Object(with(given, args{"resources": []any{"all.yaml"}})).JSON())
	want := documents(h.Command(h.Tool("cluster", "kubectl"), "kustomize", "base").OK().Stdout)
	require.Len(t, want, 2)

	chart = with(chart, given)
	assert.Equal(t, want, documents(ok(t, h.Module("helm_template", chart)).Text("stdout")))
	assert.Equal(t, want[1:], documents(ok(t, h.Module("helm_template", with(chart, args{"show_only": "templates/web.yaml"}))).Text("stdout")))
	converge(t, h, "helm_template", with(chart, args{"output_dir": "out"}))
	assert.Equal(t, want[1:], documents(h.ReadFile("out/web/templates/web.yaml")))
}

func TestLabelsChangeWithoutARevision(t *testing.T) {
	h := harness.New(t)
	plain := release(h, "shop", write(t, h, "app", app))
	labelled := func(labels args) args { return with(plain, args{"labels": labels}) }
	selected := func(selector string) []any {
		return ok(t, h.Module("helm_list", args{"namespace": h.Namespace, "label_selectors": selector})).List("releases")
	}
	converge(t, h, "helm", labelled(args{"team": "shop", "tier": "web"}))
	assert.Len(t, selected("team=shop,tier=web"), 1)

	changed := converge(t, h, "helm", labelled(args{"team": "pay"}))
	assert.Equal(t, "its labels differ", changed.Get("change_reason"))
	assert.Equal(t, "pay", changed.Get("diff.after.labels.team"))
	revision, status := state(h, "shop")
	assert.Equal(t, []any{1, "deployed"}, []any{revision, status})
	assert.Len(t, selected("team=pay,!tier"), 1)

	steady(t, h, "helm", plain)
	converge(t, h, "helm", with(plain, args{"values": args{"colour": "blue"}}))
	assert.Len(t, selected("team=pay"), 1)
	converge(t, h, "helm", labelled(args{}))
	assert.Empty(t, selected("team"))
	assert.Contains(t, failure(t, h.Module("helm", labelled(args{"team": "no spaces"}))), "labels: team is not a valid label")
}
