package helm

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// turns changes, adds and drops fields with each value of turn. Its port and its probe are invalid beside those of the turn before.
var turns = files{
	"Chart.yaml":             chartYAML("turns", "0.1.0"),
	"values.yaml":            "turn: 0\nreplicas: 0\n",
	"templates/config.yaml":  configMap("shop", "turn: '{{ .Values.turn }}'\n  only-{{ .Values.turn }}: x"),
	"templates/passing.yaml": configMap("turn-{{ .Values.turn }}", "a: b"),
	"templates/service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{name: http, port: {{ add 8000 .Values.turn }} }]}}",
	"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: {{ .Values.replicas }}
  paused: true
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - name: web
        image: nginx:1.{{ .Values.turn }}
        env: [{name: ONLY_{{ .Values.turn }}, value: x}]
        livenessProbe: { {{ if mod .Values.turn 2 }}tcpSocket{{ else }}httpGet{{ end }}: {port: 80}}
`,
}

func helm4(h *harness.H, words ...string) string {
	return h.Command(h.Tool("helm4", "helm"), append(words, "-n", h.Namespace)...).OK().Stdout
}

// applyMethod is what Helm 4 reads in the record of the release shop. Revision 0 is the newest.
func applyMethod(h *harness.H, revision int) string {
	return h.ParseJSON(helm4(h, "get", "metadata", "shop", "--revision", strconv.Itoa(revision), "-o", "json")).Text("applyMethod")
}

func managers(h *harness.H, kind, name string) (found []string) {
	object := h.Get(kind, name, "--show-managed-fields")
	operations := object.Strings("metadata.managedFields.*.operation")
	for i, manager := range object.Strings("metadata.managedFields.*.manager") {
		found = append(found, manager+" "+operations[i])
	}
	return found
}

func assertTurn(t *testing.T, h *harness.H, turn int) {
	t.Helper()
	objects := h.ParseJSON(h.Kubectl("get", "configmap/shop", "service/shop", "deployment/shop", "-o", "json"))
	assert.JSONEq(t, fmt.Sprintf(`{"turn": "%d", "only-%[1]d": "x"}`, turn), objects.Map("items.0.data").JSON())
	assert.Equal(t, []any{8000 + turn}, objects.Get("items.1.spec.ports.*.port"))
	assert.Equal(t, []string{fmt.Sprint("ONLY_", turn)}, objects.Strings("items.2.spec.template.spec.containers.0.env.*.name"))
	assert.Equal(t, []string{"configmap/shop", fmt.Sprint("configmap/turn-", turn)},
		strings.Fields(h.Kubectl("get", "configmap", "-l", "app.kubernetes.io/managed-by=Helm", "-o", "name")))
}

func TestTakingTurnsOnAServerSideRelease(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "turns", turns)
	module := func(options args) func(int) {
		return func(turn int) {
			arguments := with(with(release(h, "shop", chart), options), args{"values": args{"turn": turn}})
			for _, mode := range []args{checkMode, nil} {
				result := ok(t, h.Module("helm", with(arguments, mode)))
				assert.True(t, result.Changed())
				assert.Empty(t, result.Warnings())
			}
		}
	}
	program := func(set string, flags ...string) func(int) {
		return func(turn int) {
			h.Command(h.Tool(set, "helm"), append(flags, "upgrade", "shop", chart, "-n", h.Namespace, "--set", fmt.Sprint("turn=", turn))...).OK()
		}
	}
	onServer, auto := module(args{"server_side": true}), module(args{"server_side": "auto"})
	for turn, step := range []struct {
		take   func(int)
		method string
	}{
		{onServer, "ssa"},
		{program("helm4"), "ssa"},
		{auto, "ssa"},
		{program("helm3"), ""},
		{onServer, "ssa"},
		{module(nil), ""},
		{auto, ""},
		{program("helm4", "--server-side=true"), "ssa"},
		{program("helm4", "--server-side=false"), "csa"},
		{onServer, "ssa"},
	} {
		step.take(turn)
		assertTurn(t, h, turn)
		require.Equal(t, step.method, applyMethod(h, 0), "turn %d", turn)
		if step.method == "ssa" {
			assert.Equal(t, []string{"helm Apply"}, managers(h, "configmap", "shop"), "turn %d", turn)
		}
	}
	steady(t, h, "helm", with(release(h, "shop", chart), args{"server_side": true, "repair_drift": true, "values": args{"turn": 9}}))

	assert.Equal(t, "ssa", applyMethod(h, 2), "a superseded record keeps its method")
	helm4(h, "rollback", "shop", "2")
	assertTurn(t, h, 1)
}

func TestServerSideConflicts(t *testing.T) {
	h := harness.New(t)
	h.Env["HELM_DRIVER"] = "configmap"
	chart := write(t, h, "turns", turns)
	turn := func(turn int, options args) args {
		return with(with(release(h, "shop", chart), args{"values": args{"turn": turn}}), options)
	}
	ok(t, h.Module("helm", turn(0, nil)))
	steady(t, h, "helm", turn(0, args{"server_side": true}))
	h.Kubectl("scale", "deployment", "shop", "--replicas", "3")
	h.Kubectl("annotate", "deployment", "shop", "note=theirs")

	for _, mode := range []args{checkMode, nil} {
		message := failure(t, h.Module("helm", with(turn(1, args{"server_side": true, "atomic": true}), mode)))
		assert.Regexp(t, `Deployment \S+/shop: .*conflict with "kubectl.*\.spec\.replicas.*; set force_conflicts`, message)
		assert.NotContains(t, message, `"helm"`)
		assert.Equal(t, mode == nil, strings.Contains(message, "has been rolled back"), message)
		assertTurn(t, h, 0)
		assert.Equal(t, 3, h.Get("deployment", "shop").Get("spec.replicas"))
	}

	converge(t, h, "helm", turn(1, args{"server_side": true, "force_conflicts": true}))
	assertTurn(t, h, 1)
	assert.Equal(t, 0, h.Get("deployment", "shop").Get("spec.replicas"))

	// A repair leaves nothing for the next apply to conflict with.
	h.Kubectl("set", "image", "deployment/shop", "web=redis")
	h.Kubectl("delete", "configmap", "shop")
	assert.Len(t, ok(t, h.Module("helm", turn(1, args{"repair_drift": true}))).Strings("drifted"), 2)
	helm4(h, "upgrade", "shop", chart, "--set", "turn=2")
	assertTurn(t, h, 2)

	for i, options := range []args{{"server_side": true, "repair_drift": true}, {"force_conflicts": true}, {"server_side": "auto"}} {
		h.Kubectl("scale", "deployment", "shop", "--replicas", "3")
		ok(t, h.Module("helm", turn(3+i, options)))
		assert.Equal(t, 0, h.Get("deployment", "shop").Get("spec.replicas"))
		assert.Equal(t, "ssa", applyMethod(h, 0))
	}
	h.Kubectl("scale", "deployment", "shop", "--replicas", "3")
	assert.Contains(t, failure(t, h.Module("helm", turn(6, args{"server_side": "auto", "force_conflicts": false}))), "set force_conflicts")
	assert.Equal(t, "theirs", h.Get("deployment", "shop").Get("metadata.annotations.note"))
}

func TestServerSideSecretsAndHooks(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "app", files{
		"Chart.yaml":            chartYAML("app", "0.1.0"),
		"templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: shop}\nstringData: {{ toJson .Values.keys }}\n{{ .Values.more }}\n",
		"templates/hook.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}}",
	})
	helm4(h, "install", "shop", chart, "--set", "keys.kept=a,keys.dropped=b")
	h.Kubectl("patch", "secret", "shop", "-p", `{"stringData": {"theirs": "c"}}`)
	shop := with(release(h, "shop", chart), args{"server_side": true, "values": args{"keys": args{"kept": "d"}}})
	converge(t, h, "helm", shop)
	assert.JSONEq(t, `{"kept": "ZA==", "theirs": "Yw=="}`, h.Get("secret", "shop").Map("data").JSON())
	assert.Equal(t, []string{"helm Update"}, managers(h, "configmap", "hook"))

	for _, mode := range []args{checkMode, nil} {
		result := h.Module("helm", with(with(shop, mode), args{"values": args{"keys": args{"kept": marker}, "more": "misspelt: 1"}}))
		assert.Contains(t, failure(t, result), ".misspelt: field not declared in schema")
		assert.NotContains(t, result.JSON(), marker)
	}
}

func TestRollingBackAServerSideRelease(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "turns", turns)
	turn := func(turn int) args {
		return with(release(h, "shop", chart), args{"server_side": true, "values": args{"turn": turn}})
	}
	ok(t, h.Module("helm", turn(0)))
	ok(t, h.Module("helm", turn(1)))
	h.Kubectl("set", "image", "deployment/shop", "web=redis")
	assert.Contains(t, failure(t, h.Module("helm", turn(2))), "set force_conflicts")

	converge(t, h, "helm_rollback", args{"name": "shop", "namespace": h.Namespace, "revision": 1})
	assertTurn(t, h, 0)
	assert.Equal(t, "nginx:1.0", h.Get("deployment", "shop").Get("spec.template.spec.containers.0.image"))
	assert.Equal(t, "ssa", applyMethod(h, 0))
	helm4(h, "upgrade", "shop", chart, "--set", "turn=3")
	assertTurn(t, h, 3)
}

func TestAServerSideInstall(t *testing.T) {
	h := harness.New(t)
	namespace := h.Namespace + "-new"
	t.Cleanup(func() { h.Kubectl("delete", "namespace", namespace, "--ignore-not-found", "--wait=false") })
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"server_side": true})
	converge(t, h, "helm", with(shop, args{"namespace": namespace, "create_namespace": true}))

	h.Apply(configMap("shop", "values: theirs"))
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"force_conflicts": true}))), "cannot be imported into the current release")
	assert.Contains(t, failure(t, h.Module("helm", with(with(shop, checkMode), args{"take_ownership": true}))), "set force_conflicts")
	assert.Equal(t, "theirs", h.Get("configmap", "shop").Get("data.values"))
	converge(t, h, "helm", with(shop, args{"take_ownership": true, "force_conflicts": true}))
	assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), "red")
}

func TestARollbackKeepsHowEarlierRevisionsWereApplied(t *testing.T) {
	h := harness.New(t)
	deploy := release(h, "shop", write(t, h, "chart", app))
	ok(t, h.Module("helm", deploy))
	ok(t, h.Module("helm", with(deploy, args{"server_side": true, "values": args{"colour": "blue"}})))
	for _, revision := range []int{1, 2} {
		ok(t, h.Module("helm_rollback", args{"name": "shop", "namespace": h.Namespace, "revision": revision}))
	}
	assert.Equal(t, []string{"", "ssa", "", "ssa"}, []string{applyMethod(h, 1), applyMethod(h, 2), applyMethod(h, 3), applyMethod(h, 4)})
}

func TestHelm4TakesOverAfterAPatchThatFailed(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "chart", with(app, files{"templates/bad.yaml": "{{ if .Values.bad }}\n{apiVersion: v1, kind: Service, metadata: {name: bad}}\n{{ end }}"}))
	ok(t, h.Module("helm", with(release(h, "shop", chart), args{"server_side": true})))
	failure(t, h.Module("helm", with(release(h, "shop", chart), args{"values": args{"bad": true}})))
	helm4(h, "upgrade", "shop", chart, "--server-side=true", "--set", "colour=green")
	assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), "green")
}
