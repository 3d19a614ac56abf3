package helm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const missingImage = "nginx:9999999"

var lowerCasePassword = files{"values.schema.json": `{"properties": {"password": {"pattern": "^[a-z]+$"}}}`}

func TestBadInputWritesNothing(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"values": args{"password": marker}})
	chart := func(folder string, changes files) args {
		return args{"chart_ref": write(t, h, folder, with(app, changes))}
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, changes := range map[string]args{
		`path "./nope" not found`:     {"chart_ref": "./nope"},
		"repo nope not found":         {"chart_ref": "nope/app"},
		"cannot be reached":           {"chart_ref": "app", "chart_repo_url": strings.Replace(closed.URL, "//", "//user:"+marker+"@", 1)},
		"Chart.yaml":                  chart("broken", files{"Chart.yaml": "name: [x"}),
		"library charts":              chart("library", files{"Chart.yaml": chartYAML("app", "0.1.0") + "type: library\n"}),
		"set dependency_update":       chart("lacking", files{"Chart.yaml": umbrella["Chart.yaml"]}),
		"/password":                   chart("strict", lowerCasePassword),
		"templates/fail.yaml":         chart("failing", files{"templates/fail.yaml": `{{ fail (print "bad " .Values.password) }}`}),
		"templates/alias.yaml":        chart("alias", files{"templates/alias.yaml": configMap("a", "a: *{{ .Values.password }}")}),
		"set_values item 1":           {"set_values": []args{{"value": "a=b," + marker + "x"}}},
		"bad.yml, document 1: line 2": {"values_files": []string{h.WriteFile("bad.yml", "a: 1\n b: : "+marker)}},
		"an alias has no anchor":      {"values_files": []string{h.WriteFile("anchor.yml", "a: *x"+marker)}, "values": args{}},
		"nesting exceeds":             {"values_files": []string{h.WriteFile("deep.yml", "a: "+strings.Repeat("[", 300)+strings.Repeat("]", 300))}},
		"64 MiB":                      {"values_files": []string{h.WriteFile("wide.yml", "a: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a,", 99)+"]")}},
		"belongs to server-side":      {"server_side": false, "force_conflicts": true},
		"force replaces objects":      {"server_side": true, "chart_version": "0.1.0 --force"},
		"that skip_crds skips":        {"upgrade_crds": true, "skip_crds": true},
		"timeout must be":             {"timeout": "soon"},
		"release name":                {"name": "Not_A_Name"},
	} {
		result := h.Module("helm", with(shop, changes))
		assert.Contains(t, failure(t, result), want)
		assert.NotContains(t, result.JSON(), marker, want)
		assert.False(t, result.Changed(), want)
	}
	assert.Empty(t, harness.Writes(h.Requests()))
}

func TestSkippingTheSchema(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "strict", with(app, lowerCasePassword))), args{"values": args{"password": marker}})
	converge(t, h, "helm", with(shop, args{"skip_schema_validation": true, "server_side": "auto"}))
}

func TestAnObjectThatTheServerRefuses(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"values": args{"password": marker}})
	ok(t, h.Module("helm", shop))
	invalid := edited(app, "templates/config.yaml", "metadata:", "metadata:\n  labels: {a: '{{ .Values.password }} !'}")
	refused := h.Module("helm", with(shop, args{"chart_ref": write(t, h, "refused", invalid)}))
	assert.Contains(t, failure(t, refused), `ConfigMap "shop" is invalid`)
	assert.NotContains(t, refused.Msg()+refused.Text("stderr"), marker)
	assert.True(t, refused.Changed(), "a failed revision was stored")
	assert.Equal(t, "its last revision is failed", converge(t, h, "helm", shop).Get("change_reason"))
}

func TestAtomicExplainsAndRollsBack(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	shop := with(release(h, "shop", write(t, h, "web", web)), args{"atomic": true})
	// This user may not watch.
	converge(t, h, "helm", with(shop, args{"kubeconfig": h.ServiceAccountKubeconfig(`[{apiGroups: ["", apps], resources: ["*"], verbs: [get, list, create, update]}]`)}))
	assert.Equal(t, 1, h.Get("deployment", "shop").Get("status.readyReplicas"))

	broken := with(shop, args{"values": args{"image": missingImage}, "timeout": "15s"})
	install := h.StartModule("helm", with(broken, args{"name": "new"}))
	upgrade := h.Module("helm", broken)
	for _, want := range []string{"rolled back", "Deployment " + h.Namespace + "/shop", missingImage, "Timed out waiting on resource"} {
		assert.Contains(t, failure(t, upgrade), want)
	}
	assert.Equal(t, missingImage, upgrade.Get("diagnostics.0.pods.0.image"))
	assert.Equal(t, "nginx", h.Get("deployment", "shop").Get("spec.template.spec.containers.0.image"))
	steady(t, h, "helm", shop)

	assert.Contains(t, failure(t, install.Result()), "has been uninstalled")
	assert.Nil(t, h.Get("deployment", "new"))
	assert.Nil(t, h.Get("secret", "sh.helm.release.v1.new.v1"))
}

func TestAFailedHookStopsTheWait(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	hook := func(command string) files {
		return with(app, files{"templates/job.yaml": job(`helm.sh/hook: pre-install, helm.sh/hook-delete-policy: "hook-failed,before-hook-creation"`, command)})
	}
	shop := with(release(h, "shop", write(t, h, "app", hook("exit 3"))), args{"values": args{"password": marker}})
	result := h.Module("helm", shop)
	assert.Contains(t, failure(t, result), "failed pre-install: hook Job "+h.Namespace+"/migrate")
	assert.Contains(t, result.Msg(), "Stopped waiting")
	assert.Equal(t, 3, result.Get("diagnostics.0.pods.0.exit_code"), "the hook's clean-up must come after the diagnosis")
	assert.NotContains(t, result.JSON(), marker)
	ok(t, h.Module("helm", with(shop, args{"name": "unhooked", "disable_hook": true})))

	write(t, h, "app", hook("true"))
	converge(t, h, "helm", with(shop, args{"replace": true}))
	assert.Equal(t, 1, h.Get("job", "migrate").Get("status.succeeded"))
}

func TestOnlyWaitForJobsAwaitsAJob(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	shop := release(h, "shop", write(t, h, "app", with(app, files{"templates/job.yaml": strings.Replace(job("", "exit 4"), "migrate", "batch", 1)})))
	ok(t, h.Module("helm", with(shop, args{"wait": true})))
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"wait_for_jobs": true, "values": args{"colour": "blue"}}))), "Job "+h.Namespace+"/batch")
}

func TestUninstallNamesAFinalizer(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"templates/kept.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}\n",
	})))
	ok(t, h.Module("helm", shop))
	absent := with(shop, args{"state": "absent", "wait": true, "timeout": 1})
	assert.Len(t, ok(t, h.Module("helm", with(absent, checkMode))).List("diff"), 2, "a kept object is no change")
	h.Kubectl("patch", "configmap", "shop", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	result := h.Module("helm", absent)
	assert.Contains(t, failure(t, result), "example.com/hold")
	assert.True(t, result.Changed())
	assert.NotNil(t, h.Get("configmap", "kept"))
	h.Kubectl("patch", "configmap", "shop", "-p", `{"metadata": {"finalizers": null}}`)
}

func TestARefusedUninstallBlocksNeitherState(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	absent := with(shop, args{"state": "absent"})
	halfWay := with(absent, args{"kubeconfig": h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [secrets], verbs: ["*"]}]`)})
	ok(t, h.Module("helm", shop))
	for _, rerun := range []args{shop, absent} {
		assert.Contains(t, failure(t, h.Module("helm", halfWay)), `cannot delete resource "configmaps"`)
		require.Nil(t, h.Get("secret", "shop"))
		converge(t, h, "helm", rerun)
		for _, kind := range []string{"secret", "configmap"} {
			assert.Equal(t, rerun["state"] == nil, h.Get(kind, "shop") != nil, kind)
		}
	}
}

func liveImage(h *harness.H) string {
	return h.Get("deployment", "shop").Text("spec.template.spec.containers.0.image")
}

func statusOf(h *harness.H, name string) string {
	_, status := state(h, name)
	return status
}

// interruptUpgrade installs the release shop, and signals an upgrade of it that waits for a missing image.
func interruptUpgrade(t *testing.T, h *harness.H, signal syscall.Signal, options args) (shop args, upgrade *harness.ModuleProcess) {
	shop = release(h, "shop", write(t, h, "web", web))
	ok(t, h.Module("helm", shop))
	upgrade = h.StartModule("helm", with(with(shop, options), args{"values": args{"image": missingImage}}))
	require.Eventually(t, func() bool { return liveImage(h) == missingImage }, time.Minute, 100*time.Millisecond)
	upgrade.Signal(signal)
	return shop, upgrade
}

func TestAnInterruptedUpgradeIsMarkedAsFailed(t *testing.T) {
	h := harness.New(t)
	shop, upgrade := interruptUpgrade(t, h, syscall.SIGTERM, args{"wait": true})
	result := upgrade.Result()
	assert.Contains(t, failure(t, result), "interrupted")
	assert.True(t, result.Changed())
	assert.Equal(t, "failed", statusOf(h, "shop"))
	assert.True(t, ok(t, h.Module("helm", shop)).Changed())
}

func TestAnInterruptedAtomicUpgradeIsRolledBack(t *testing.T) {
	h := harness.New(t)
	_, upgrade := interruptUpgrade(t, h, syscall.SIGTERM, args{"atomic": true})
	assert.Contains(t, failure(t, upgrade.Result()), "rolled back")
	assert.Equal(t, "deployed", statusOf(h, "shop"))
	assert.Equal(t, "nginx", liveImage(h))
}

func TestAKilledUpgradeNeedsRecoverPending(t *testing.T) {
	h := harness.New(t)
	shop, upgrade := interruptUpgrade(t, h, syscall.SIGKILL, args{"wait": true})
	upgrade.Wait()
	assert.Regexp(t, `revision \d has been pending-upgrade for \w+s; .* recover_pending`, failure(t, h.Module("helm", shop)))
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"recover_pending": "1h"}))), "left alone")
	recovering := with(shop, args{"recover_pending": "1ms"})
	assert.True(t, ok(t, h.Module("helm", with(recovering, checkMode))).Changed())
	assert.Equal(t, "pending-upgrade", statusOf(h, "shop"))
	assert.Contains(t, converge(t, h, "helm", recovering).Warnings()[0], "marks it as failed")
	assert.Equal(t, "deployed", statusOf(h, "shop"))
	assert.Equal(t, "nginx", liveImage(h))
}

func TestAnUnreliableServer(t *testing.T) {
	h := harness.New(t)
	var requests, created atomic.Int32
	var stalled atomic.Bool
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"kubeconfig": h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch n := requests.Add(1); {
		case stalled.Load():
			harness.Stall(r)
		case r.Method == http.MethodPost && created.Add(1) == 1:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			harness.Drop()
		case n%3 == 0:
			harness.Answer(w, http.StatusTooManyRequests)
		case n%3 == 1 && (r.Method == http.MethodGet || r.Method == http.MethodPut):
			harness.Answer(w, http.StatusServiceUnavailable)
		default:
			pass.ServeHTTP(w, r)
		}
	})})
	lost := h.Module("helm", shop)
	assert.Contains(t, failure(t, lost), "the write may have been made")
	assert.True(t, lost.Changed())
	_, status := state(h, "shop")
	assert.Equal(t, "failed", status, "a record whose answer was lost must not stay pending")
	converge(t, h, "helm", shop)

	stalled.Store(true)
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"request_timeout": 0.5}))), "request_timeout")
}

func TestWaitForAndWaitStrategy(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	shop := with(release(h, "shop", write(t, h, "app", with(app, files{
		"crds/widget.yaml":      crd(group),
		"templates/widget.yaml": widget(group) + "status: {conditions: [{type: Ready, status: 'False'}]}\n",
	}))), args{"timeout": 2})
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"wait_for": []args{{"jsonpath": ".a["}}}))), "wait_for")
	assert.Empty(t, harness.Writes(h.Requests()))

	named := args{"jsonpath": ".metadata.annotations.meta\\.helm\\.sh/release-name", "equals": "shop"}
	converge(t, h, "helm", with(shop, args{"wait_for": []args{named, {"kind": "Widget", "jsonpath": ".spec.size"}}}))
	strict := h.Module("helm", with(shop, args{"values": args{"colour": "blue"}, "wait": true, "wait_strategy": "all"}))
	assert.Contains(t, failure(t, strict), "Widget "+h.Namespace+"/one")

	// The revision that atomic goes back to need not have the field.
	undone := h.Module("helm", with(shop, args{"atomic": true, "wait_for": []args{{"kind": "ConfigMap", "jsonpath": ".data.missing"}}}))
	assert.Contains(t, failure(t, undone), "has been rolled back")
	assert.Equal(t, []string{"ConfigMap"}, undone.Strings("diagnostics.*.kind"))
}
