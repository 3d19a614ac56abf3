package helm

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// staged has the ConfigMaps that the value extra names, and a key for each in the release's own.
var staged = files{
	"Chart.yaml":  chartYAML("staged", "0.1.0"),
	"values.yaml": "extra: []\n",
	"templates/config.yaml": configMap("{{ .Release.Name }}", "always: here\n{{- range .Values.extra }}\n  {{ . }}: here\n{{- end }}") +
		"{{- range .Values.extra }}\n---\n" + configMap("{{ $.Release.Name }}-{{ . }}", "key: value") + "{{- end }}\n",
}

func named(h *harness.H, name string, more args) args {
	return with(args{"name": name, "namespace": h.Namespace, "_ansible_diff": true}, more)
}

func deployStaged(t *testing.T, h *harness.H, name, chart string, extra ...string) {
	t.Helper()
	ok(t, h.Module("helm", with(release(h, name, chart), args{"values": args{"extra": append([]string{}, extra...)}})))
}

func TestRollback(t *testing.T) {
	h := harness.New(t)
	chart := with(app, files{
		"templates/hook.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: post-rollback}}\n",
		"templates/server.yaml": configMap("server", "version: {{ .Capabilities.KubeVersion.Version }}"),
		"charts/db/Chart.yaml":  chartYAML("db", "0.1.0"),
	})
	write(t, h, "one", chart)
	// Only our label tells this subchart from the first.
	write(t, h, "two", with(chart, files{"charts/db/README.md": "An edit\n"}))
	h.Vars["marker"] = marker
	res := h.Play(`
		- module_defaults:
		    group/kubego.core.helm: {name: shop, namespace: "{{ ns }}"}
		  block:
		    - {name: "fails: missing", kubego.core.helm_rollback: {}}
		    - kubego.core.helm: {chart_ref: ./one}
		    - {name: "fails: first", kubego.core.helm_rollback: {}}
		    - kubego.core.helm: {chart_ref: ./two, values: {colour: blue, password: "{{ marker }}"}}
		    - {name: "fails: unknown", kubego.core.helm_rollback: {revision: 7}}
		    - {name: "fails: negative", kubego.core.helm_rollback: {revision: -1}}
		    - {name: "converges: back", kubego.core.helm_rollback: {revision: 1}, diff: true}
		    - {name: same, kubego.core.helm: {chart_ref: ./one}}
		    - {name: edited, kubego.core.helm: {chart_ref: ./two}, check_mode: true}
		    - {name: previous, kubego.core.helm_rollback: {}}
	`)
	assert.Contains(t, res.Task("missing").Msg(), "it is not installed")
	assert.Contains(t, res.Task("first").Msg(), "no good revision before revision 1")
	assert.Contains(t, res.Task("unknown").Msg(), "no revision 7; its history holds 1 (superseded), 2 (deployed)")
	assert.Contains(t, res.Task("negative").Msg(), "cannot be negative")
	back := res.Task("back")
	assert.Equal(t, "3", back.Get("status.revision"))
	assert.Equal(t, "3", back.Check.Get("status.revision"))
	assert.Equal(t, back.Get("diff"), back.Check.Get("diff"))
	assert.Contains(t, fmt.Sprint(back.Get("diff")), "blue")
	assert.NotContains(t, fmt.Sprint(back.Get("diff")), marker)
	assert.False(t, res.Task("same").Changed(), res.Task("same").Text("change_reason"))
	assert.Equal(t, "the chart's content differs", res.Task("edited").Get("change_reason"))
	assert.Equal(t, 2, res.Task("previous").Get("target_revision"))
	assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), "blue")
	assert.NotNil(t, h.Get("configmap", "hook"))
	labels := func(revision string) harness.Object {
		return h.Get("secret", "sh.helm.release.v1.shop.v"+revision).Map("metadata.labels")
	}
	for _, name := range []string{"kubego.core/chart", "kubego.core/answers"} {
		assert.Equal(t, strings.Replace(fmt.Sprint(labels("2")[name]), "2.", "4.", 1), labels("4")[name])
	}
}

func TestRollbackMatchesTheHelmPrograms(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "staged", staged)
	for _, program := range []string{"helm3", "helm4"} {
		helm := func(words ...string) string {
			return h.Command(h.Tool(program, "helm"), append(words, "-n", h.Namespace)...).OK().Stdout
		}
		ours, theirs := program+"-ours", program+"-theirs"
		for _, name := range []string{ours, theirs} {
			helm("install", name, chart, "--set", "extra={a}")
			helm("upgrade", name, chart, "--set", "extra={b}")
		}
		helm("rollback", theirs)
		ok(t, h.Module("helm_rollback", named(h, ours, nil)))
		outcome := func(name string) []any {
			history := h.ParseJSON(`{"all": ` + helm("history", name, "-o", "json") + `}`)
			return []any{
				history.Get("all.*.status"), history.Get("all.*.description"), h.Get("configmap", name).Get("data"),
				h.Get("configmap", name+"-a") != nil, h.Get("configmap", name+"-b") != nil,
			}
		}
		assert.Equal(t, outcome(theirs), outcome(ours), program)
		assert.False(t, ok(t, h.Module("helm_rollback", named(h, theirs, args{"revision": 1}))).Changed(), program)
		helm("upgrade", ours, chart, "--set", "extra={c}")
		assert.Equal(t, args{"always": "here", "c": "here"}, h.Get("configmap", ours).Get("data"), program)
	}
}

func TestRollbackAfterRevisionsThatWereNeverApplied(t *testing.T) {
	h := harness.New(t)
	invalid := func(event string) files {
		return with(staged, files{"templates/hook.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NOT_VALID, annotations: {helm.sh/hook: " + event + "}}\n"})
	}
	deployStaged(t, h, "shop", write(t, h, "first", invalid("pre-rollback")), "a")
	deployStaged(t, h, "shop", write(t, h, "staged", staged), "b")
	assert.Contains(t, failure(t, h.Module("helm_rollback", named(h, "shop", checkMode))), "NOT_VALID")
	refused := h.Module("helm_rollback", named(h, "shop", nil))
	assert.Contains(t, failure(t, refused), "NOT_VALID")
	assert.True(t, refused.Changed())

	retry := ok(t, h.Module("helm_rollback", named(h, "shop", args{"disable_hook": true})))
	assert.Equal(t, 1, retry.Get("target_revision"))
	assert.Contains(t, fmt.Sprint(retry.Get("diff")), "shop-b")
	assert.Equal(t, args{"always": "here", "a": "here"}, h.Get("configmap", "shop").Get("data"))
	assert.Nil(t, h.Get("configmap", "shop-b"))

	failure(t, h.Module("helm", release(h, "shop", write(t, h, "broken", invalid("pre-upgrade")))))
	assert.Equal(t, 4, converge(t, h, "helm_rollback", named(h, "shop", args{"disable_hook": true})).Get("target_revision"))
	assert.NotNil(t, h.Get("configmap", "shop-a"))
}

func TestRollbackLeavesTheObjectsOfOthers(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "staged", staged)
	deployStaged(t, h, "shop", chart, "a")
	deployStaged(t, h, "shop", chart, "b")
	back := named(h, "shop", args{"revision": 1})
	h.Kubectl("create", "configmap", "shop-a")
	assert.Contains(t, failure(t, h.Module("helm_rollback", with(back, checkMode))), "shop-a, which belongs to no release")
	h.Kubectl("annotate", "--overwrite", "configmap", "shop-a", "shop-b", "meta.helm.sh/release-name=other", "meta.helm.sh/release-namespace=there")
	refused := h.Module("helm_rollback", back)
	assert.Contains(t, failure(t, refused), "now belongs to release there/other")
	assert.False(t, refused.Changed())

	h.Kubectl("delete", "configmap", "shop-a")
	result := ok(t, h.Module("helm_rollback", back))
	assert.Contains(t, fmt.Sprint(result.Warnings()), "does not delete it")
	assert.NotContains(t, fmt.Sprint(result.Get("diff")), "shop-b")
	assert.NotNil(t, h.Get("configmap", "shop-b"))

	ok(t, h.Module("helm", named(h, "shop", args{"state": "absent", "purge": false})))
	assert.Contains(t, failure(t, h.Module("helm_rollback", named(h, "shop", nil))), "it is uninstalled")
	converge(t, h, "helm_rollback", back)
	assert.NotNil(t, h.Get("configmap", "shop-a"))
}

func TestRollbackWaits(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	shop := release(h, "shop", write(t, h, "web", web))
	ok(t, h.Module("helm", with(shop, args{"values": args{"image": "Not/VALID"}})))
	ok(t, h.Module("helm", shop))
	unready := h.Module("helm_rollback", named(h, "shop", args{"wait": true, "wait_fail_fast": true}))
	assert.Contains(t, failure(t, unready), "can never be valid")
	assert.Equal(t, "Deployment", unready.Get("diagnostics.0.kind"))
	ok(t, h.Module("helm_rollback", named(h, "shop", args{"revision": 2, "wait": true})))
	assert.Equal(t, 1, h.Get("deployment", "shop").Get("status.readyReplicas"))
}

func TestRollbackOfAPendingRelease(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "staged", staged)
	deployStaged(t, h, "shop", chart, "a")
	never := args{"wait_for": []args{{"jsonpath": ".data.never"}}}
	killed := h.StartModule("helm", with(release(h, "shop", chart), never))
	h.Kubectl("wait", "--for=delete", "configmap/shop-a", "--timeout=2m")
	assert.NoError(t, syscall.Kill(killed.Pid(), syscall.SIGKILL))
	killed.Wait()
	assert.Contains(t, failure(t, h.Module("helm_rollback", named(h, "shop", nil))), "revision 2 has been pending-upgrade")
	converge(t, h, "helm_rollback", named(h, "shop", args{"recover_pending": "1ms"}))
	assert.NotNil(t, h.Get("configmap", "shop-a"))
}

func TestRollbackInAPreview(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	res := h.Play(`
		- module_defaults:
		    group/kubego.core.helm: {name: shop, namespace: "{{ ns }}"}
		  block:
		    - {kubego.core.helm: {chart_ref: ./app}, check_mode: false}
		    - kubego.core.helm: {chart_ref: ./app, values: {colour: blue}}
		    - {name: upgraded, kubego.core.helm_rollback: {}}
		    - kubego.core.helm: {name: new, chart_ref: ./app}
		    - {name: "fails: installed", kubego.core.helm_rollback: {name: new}}
		    - kubego.core.helm: {state: absent}
		    - {name: "fails: removed", kubego.core.helm_rollback: {}}
	`, "--check")
	assert.JSONEq(t, `{"colour": "red"}`, res.Task("upgraded").Text("diff.after.data.values"))
	assert.Contains(t, res.Task("installed").Msg(), "no good revision before revision 1")
	assert.Contains(t, res.Task("removed").Msg(), "it is not installed")
	assert.NotContains(t, res.Stdout, "Incomplete: the task 'upgraded'")
}

func TestRollbackLeavesOthersFieldsInAnObjectThatTheNewestRevisionLacks(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", files{
		"Chart.yaml": chartYAML("app", "0.1.0"),
		"templates/all.yaml": `{{ if not .Values.dropped }}
apiVersion: v1
kind: Secret
metadata: {name: login, annotations: {helm.sh/resource-policy: keep}}
stringData: {user: shop}
{{ end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {tier: "{{ .Values.tier }}"}}
`,
	}))
	ok(t, h.Module("helm", shop))
	h.Kubectl("patch", "secret", "login", "-p", `{"stringData": {"token": "theirs"}}`)
	survives := func(what string) {
		t.Helper()
		assert.JSONEq(t, `{"user": "c2hvcA==", "token": "dGhlaXJz"}`, h.Get("secret", "login").Map("data").JSON(), what)
	}
	back := named(h, "shop", args{"revision": 1})
	failing := with(shop, args{"values": args{"dropped": true, "tier": "not a label"}})

	failure(t, h.Module("helm", with(failing, args{"atomic": true})))
	survives("atomic")
	failure(t, h.Module("helm", failing))
	ok(t, h.Module("helm_rollback", back))
	survives("a rollback after a failed upgrade")
	ok(t, h.Module("helm", with(shop, args{"values": args{"dropped": true}})))
	h.Kubectl("patch", "secret", "login", "-p", `{"stringData": {"user": "edited"}}`)
	ok(t, h.Module("helm_rollback", back))
	survives("a rollback that takes a kept object back")
}
