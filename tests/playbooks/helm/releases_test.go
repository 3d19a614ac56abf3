package helm

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// many gives the arguments for releases of the chart app. Each is its name and then its needs, or else its options.
func many(h *harness.H, releases ...any) args {
	list := []any{}
	for _, item := range releases {
		if text, isText := item.(string); isText {
			words := strings.Fields(text)
			item = args{"name": words[0], "needs": words[1:]}
		}
		list = append(list, item)
	}
	return args{"namespace": h.Namespace, "chart_ref": "./app", "releases": list, "_ansible_diff": true}
}

func outcomes(result *harness.Result, key string) (lines []string) {
	for i := range result.List(key) {
		item := result.Map(fmt.Sprint(key, ".", i))
		lines = append(lines, item.Text("name")+" "+item.Text("outcome"))
	}
	return lines
}

func installed(h *harness.H) []string {
	return strings.Fields(helm3(h, "list", "--all", "--short", "-n", h.Namespace))
}

func deletedConfigMaps(requests []harness.Request) (names []string) {
	for _, request := range harness.Writes(requests) {
		if request.Verb == "delete" && request.ObjectRef.Resource == "configmaps" {
			names = append(names, request.ObjectRef.Name)
		}
	}
	return names
}

func TestReleasesTakeDefaultsAndSeeWhatTheyNeed(t *testing.T) {
	h := harness.New(t)
	group, fresh := h.Namespace+".example.com", h.Namespace+"-new"
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "--wait=false", "namespace/"+fresh, "crd/widgets."+group) })
	write(t, h, "files/app", app)
	write(t, h, "files/operator", files{"Chart.yaml": chartYAML("operator", "1.0.0"), "crds/crd.yaml": crd(group)})
	write(t, h, "files/widget", files{"Chart.yaml": chartYAML("widget", "1.0.0"), "templates/widget.yaml": widget(group)})
	h.WriteFile("files/shared.yml", "colour: blue\n")
	h.WriteFile("files/own.yml", "token: "+marker+"\n")
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	h.Command("ansible-vault", "encrypt", "files/own.yml").OK()
	const task = `
		- name: platform
		  kubego.core.helm_releases:
		    namespace: "{{ ns }}-new"
		    create_namespace: true
		    chart_ref: app
		    values_files: [shared.yml]
		    labels: {team: shop}
		    prune_set: platform
		    releases:
		      - {name: widget, chart_ref: widget, needs: [operator]}
		      - {name: operator, chart_ref: operator}
		      - {name: plain}
		      - {name: vaulted, values_files: [own.yml]}
	`
	run := func(flags ...string) (changes []string) {
		h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
		played := h.Play(task, append(flags, "--diff")...)
		plan := h.ParseJSON(h.ReadFile("plan.json"))
		assert.NotContains(t, played.Stdout+plan.JSON(), marker)
		assert.Equal(t, true, plan.Get("complete"))
		for i := range plan.List("changes") {
			change := plan.Map(fmt.Sprint("changes.", i))
			changes = append(changes, change.Text("subject.kind")+" "+change.Text("subject.name"))
		}
		return changes
	}
	preview := run("--check")
	assert.Equal(t, []string{
		"Namespace " + fresh, "CustomResourceDefinition widgets." + group, " operator", " plain", "Secret plain", "ConfigMap plain",
		" vaulted", "Secret vaulted", "ConfigMap vaulted", " widget", "Widget one", "Secret kubego.releases.platform",
	}, preview)
	assert.Equal(t, preview, run())
	assert.Empty(t, run())
	assert.JSONEq(t, `{"colour": "blue"}`, h.Get("configmap", "plain", "-n", fresh).Text("data.values"))
	assert.JSONEq(t, `{"colour": "red", "token": "`+marker+`"}`, h.Get("configmap", "vaulted", "-n", fresh).Text("data.values"))
	assert.Len(t, strings.Fields(helm3(h, "list", "--short", "-n", fresh, "--selector", "team=shop")), 4)
}

func TestReleasesRefuseABadListBeforeAnyWrite(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	for want, releases := range map[string][]any{
		"needs form a cycle":                        {"a b", "b a"},
		"needs databse, which is not in the list":   {"database", "web databse"},
		"/first is listed twice":                    {"first"},
		"/b: chart ./nowhere":                       {args{"name": "b", "chart_ref": "./nowhere"}},
		"/b: values file nowhere.yml":               {args{"name": "b", "values_files": []any{"nowhere.yml"}}},
		"/b: patches item 1":                        {args{"name": "b", "patches": []any{args{"patch": "spec: {}"}}}},
		"/b: labels: owner is reserved":             {args{"name": "b", "labels": args{"owner": "me"}}},
		"which is to be absent":                     {args{"name": "a", "state": "absent"}, "b a"},
		"which may be any of x/a, y/a":              {args{"name": "a", "namespace": "x"}, args{"name": "a", "namespace": "y"}, "b a"},
		"mutually exclusive: force|force_conflicts": {args{"name": "b", "force": true, "force_conflicts": true}},
		"module: releases.context":                  {args{"name": "b", "context": "other"}},
	} {
		arguments := with(many(h, append([]any{"first"}, releases...)...), args{"prune_set": "all"})
		assert.Contains(t, failure(t, h.Module("helm_releases", arguments)), want)
	}
	spread := many(h, args{"name": "a", "namespace": "x"}, args{"name": "a", "namespace": "y"})
	assert.Contains(t, failure(t, h.Module("helm_releases", with(spread, args{"namespace": nil, "prune_set": "all"}))), "give namespace beside the list")
	assert.Empty(t, harness.Writes(h.Requests()))
}

func TestAFailedReleaseSkipsItsDependentsAndAllPruning(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	write(t, h, "broken", with(app, files{"templates/fail.yaml": `{{ fail (print "no " .Values.password) }}`}))
	set := args{"prune_set": "all", "concurrency": 1}
	ok(t, h.Module("helm_releases", with(many(h, "old", "gone"), set)))

	broken := args{"name": "db", "chart_ref": "./broken", "values": args{"password": marker}}
	arguments := with(many(h, broken, "web db", "edge web", "other", args{"name": "gone", "state": "absent"}), set)
	for _, mode := range []args{checkMode, nil} {
		result := h.Module("helm_releases", with(arguments, mode))
		assert.Contains(t, failure(t, result), "no <value of password>")
		assert.NotContains(t, result.JSON(), marker)
		assert.True(t, result.Changed())
		assert.Equal(t, []string{"db failed", "web skipped", "edge skipped", "other changed", "gone skipped"}, outcomes(result, "releases"))
		assert.Empty(t, result.List("pruned"))
	}
	assert.Equal(t, []string{"gone", "old", "other"}, installed(h))
}

func TestPruningUninstallsOnlyTheSetsOwnReleases(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	inSet := func(name string, releases ...any) args { return with(many(h, releases...), args{"prune_set": name}) }
	ok(t, h.Module("helm_releases", many(h, "outside", "stays")))
	converge(t, h, "helm_releases", inSet("all", "stays", "db", "web db", "edge web", "moved", "reinstalled", "store", "guarded store"))
	revision, _ := state(h, "stays")
	assert.Equal(t, 1, revision, "joining a set makes no revision")

	empty := ok(t, h.Module("helm_releases", inSet("all")))
	assert.False(t, empty.Changed())
	assert.Contains(t, empty.Warnings()[0], "nothing is pruned")

	ok(t, h.Module("helm", with(release(h, "moved", "./app"), args{"force": true})))
	assert.Contains(t, ok(t, h.Module("helm_releases", inSet("another", "moved"))).Warnings()[0], "from another prune_set")
	ok(t, h.Module("helm_rollback", args{"name": "moved", "namespace": h.Namespace, "revision": 1}))
	helm3(h, "uninstall", "reinstalled", "-n", h.Namespace)
	helm3(h, "install", "reinstalled", "./app", "-n", h.Namespace)
	h.Kubectl("annotate", "configmap", "guarded", "kubego.core/protect=true")

	before := len(h.Requests())
	result := converge(t, h, "helm_releases", inSet("all", "stays"))
	assert.Equal(t, []string{"edge changed", "web changed", "db changed"}, outcomes(result, "pruned"))
	assert.Equal(t, []string{"edge", "web", "db"}, deletedConfigMaps(h.Requests()[before:]))
	assert.Len(t, result.Warnings(), 4)
	assert.Equal(t, []string{"guarded", "moved", "outside", "reinstalled", "stays", "store"}, installed(h))

	h.Kubectl("annotate", "configmap", "guarded", "kubego.core/protect-")
	before = len(h.Requests())
	converge(t, h, "helm_releases", with(inSet("all", "store", "stays store"), args{"state": "absent"}))
	deleted := deletedConfigMaps(h.Requests()[before:])
	assert.Equal(t, "store", deleted[len(deleted)-1])
	assert.Equal(t, []string{"moved", "outside", "reinstalled"}, installed(h))
	assert.Nil(t, h.Get("secret", "kubego.releases.all"))
}

func TestPruningKeepsAReleaseWhoseCRDHoldsAnothersObjects(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	write(t, h, "app", app)
	operator := args{"name": "operator", "wait": true, "chart_ref": write(t, h, "operator", files{"Chart.yaml": app["Chart.yaml"], "templates/crd.yaml": crd(group)})}
	user := release(h, "user", write(t, h, "widget", files{"Chart.yaml": app["Chart.yaml"], "templates/widget.yaml": widget(group)}))
	set := args{"prune_set": "all"}
	ok(t, h.Module("helm_releases", with(many(h, "stays", operator), set)))
	ok(t, h.Module("helm", user))

	kept := ok(t, h.Module("helm_releases", with(many(h, "stays"), set)))
	assert.False(t, kept.Changed())
	assert.Contains(t, kept.Warnings()[0], "of release "+h.Namespace+"/user")
	ok(t, h.Module("helm", with(user, args{"state": "absent"})))
	assert.Equal(t, []string{"operator changed"}, outcomes(ok(t, h.Module("helm_releases", with(many(h, "stays"), set))), "pruned"))
}

// The ConfigMaps gate-NAME are ready when the test says so.
func TestReleasesRunSideBySideAndWaitForTheirNeeds(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", files{"Chart.yaml": app["Chart.yaml"], "templates/gate.yaml": configMap("gate-{{ .Release.Name }}", "a: b")})
	gated := args{"concurrency": 2, "wait_for": []any{args{"kind": "ConfigMap", "jsonpath": ".metadata.labels.open", "equals": "yes"}}}
	process := h.StartModule("helm_releases", with(many(h, "web db", "db", "cache", "logs"), gated))
	for _, step := range []struct{ open, started string }{
		{"cache", "cache db"}, {"logs", "cache db logs"}, {"db", "cache db logs"}, {"web", "cache db logs web"},
	} {
		// kubectl fails at once if two of the objects that it is to wait for are missing.
		for _, gate := range []string{"db", step.open} {
			h.Kubectl("wait", "--for=create", "--timeout=60s", "configmap/gate-"+gate)
		}
		require.Equal(t, strings.Fields(step.started), installed(h))
		h.Kubectl("label", "configmap", "gate-"+step.open, "open=yes")
	}
	assert.Equal(t, []string{"web changed", "db changed", "cache changed", "logs changed"}, outcomes(ok(t, process.Result()), "releases"))
}

func TestAnUnchangedNeedIsAwaitedBeforeItsDependentWrites(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	db := args{"name": "db", "chart_ref": write(t, h, "db", with(app, files{"templates/gone.yaml": configMap("gone", "a: b")}))}
	ok(t, h.Module("helm_releases", many(h, db, "old db")))
	h.Kubectl("delete", "configmap", "gone")
	db = with(db, args{"timeout": "1s", "wait_for": []any{args{"kind": "ConfigMap", "jsonpath": ".metadata.labels.open", "equals": "yes"}}})
	assert.False(t, ok(t, h.Module("helm_releases", many(h, db, "old db"))).Changed(), "a run with nothing to do waits for nothing")

	all := many(h, db, "old db", "web db", "edge web")
	assert.True(t, ok(t, h.Module("helm_releases", with(all, checkMode))).Changed())
	failed := h.Module("helm_releases", all)
	assert.Contains(t, failure(t, failed), "/web needs one that is not ready: release "+h.Namespace+"/db")
	assert.NotEmpty(t, failed.List("releases.2.diagnostics"))
	assert.Equal(t, []string{"db ok", "old ok", "web failed", "edge skipped"}, outcomes(failed, "releases"))
	assert.Equal(t, []string{"db", "old"}, installed(h))

	h.Kubectl("label", "configmap", "db", "open=yes")
	assert.Equal(t, []string{"db ok", "old ok", "web changed", "edge changed"}, outcomes(ok(t, h.Module("helm_releases", all)), "releases"))
}

func TestReleasesDownloadAnIndexAndAChartOnce(t *testing.T) {
	h := harness.New(t)
	var downloads atomic.Int32
	repository := publish(t, h, app, with(app, files{"Chart.yaml": chartYAML("other", "1.0.0")}))
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		repository.ServeHTTP(w, r)
	}))
	arguments := with(many(h, "a", "b", args{"name": "c", "chart_ref": "other"}), args{"chart_ref": "app", "chart_repo_url": address})
	result := ok(t, h.Module("helm_releases", with(arguments, checkMode)))
	assert.Equal(t, "other-1.0.0", result.Get("releases.2.chart"))
	assert.EqualValues(t, 3, downloads.Load())
}
