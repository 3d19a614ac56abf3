package helm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// planOf runs tasks, and returns a line for each change in the plan's file.
func planOf(h *harness.H, tasks string, flags ...string) (lines []string) {
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
	h.Play(tasks, flags...)
	for _, item := range h.ParseJSON(h.ReadFile("plan.json")).List("changes") {
		change := harness.Object(item.(map[string]any))
		words := slices.Concat([]string{change.Text("action"), change.Text("subject.kind") + "/" + change.Text("subject.name")}, change.Strings("fields.*.path"))
		if change.Get("temporary") == true {
			words = append(words, "(temporary)")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func annotated(name, annotations, data string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}, data: {%s}}\n", name, annotations, data)
}

func TestThePlanShowsWhatBecomesOfEachLiveObject(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	const keep, hook = "helm.sh/resource-policy: keep", "helm.sh/hook: 'pre-install,pre-upgrade'"
	chart := write(t, h, "chart", files{
		"Chart.yaml": chartYAML("app", "0.1.0"), "templates/web.yaml": strings.Replace(web["templates/web.yaml"], "spec:\n", "spec:\n  replicas: 0\n", 1),
		"templates/job.yaml": job(hook, "true"),
		"templates/all.yaml": annotated("edited", "", "a: x") + annotated("deleted", "", "a: x") + annotated("same", "", "a: x") +
			annotated("hook", hook, "image: '{{ .Values.image }}'") + annotated("brief", hook+", helm.sh/hook-delete-policy: hook-succeeded", "") +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: env}, stringData: {user: shop{{ if .Values.old }}, token: retired{{ end }} }}\n" +
			"{{ if .Values.old }}\n" + annotated("kept-by-hand", "", "") + annotated("no-longer-kept", keep, "") + "{{ end }}",
	})
	ok(t, h.Module("helm", with(release(h, "web", chart), args{"values": args{"image": "nginx", "old": true}})))
	h.Kubectl("patch", "configmap", "edited", "-p", `{"data": {"a": "by hand", "b": "added"}}`)
	h.Kubectl("delete", "configmap", "deleted")
	h.Kubectl("annotate", "configmap", "kept-by-hand", "helm.sh/resource-policy=keep")
	h.Kubectl("annotate", "configmap", "no-longer-kept", "helm.sh/resource-policy-")

	const upgrade = `[{kubego.core.helm: {name: web, namespace: "{{ ns }}", chart_ref: ./chart, values: {image: redis}}}]`
	want := []string{
		"change /web revision", "create ConfigMap/brief (temporary)", "replace ConfigMap/hook data.image", "create Job/migrate (temporary)",
		"change Secret/env data.token", "change ConfigMap/edited data.a", "create ConfigMap/deleted",
		"change Deployment/web spec.template.spec.containers[name=web].image", "delete ConfigMap/no-longer-kept",
	}
	assert.Equal(t, want, planOf(h, upgrade, "--check"))
	assert.Equal(t, want, planOf(h, upgrade))
	assert.Equal(t, map[string]any{"a": "x", "b": "added"}, h.Get("configmap", "edited").Get("data"))
	assert.Equal(t, map[string]any{"user": "c2hvcA=="}, h.Get("secret", "env").Get("data"))
	assert.Equal(t, "kept-by-hand", h.Get("configmap", "kept-by-hand").Get("metadata.name"))
}

func TestAnUpgradeReadsEachObjectOnceAndWritesOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	for _, serverSide := range []bool{false, true} {
		t.Run(fmt.Sprint("server_side=", serverSide), func(t *testing.T) {
			h := harness.New(t)
			chart := write(t, h, "chart", with(app, files{"templates/web.yaml": strings.Replace(web["templates/web.yaml"], "spec:\n", "spec:\n  replicas: 0\n", 1)}))
			deploy := func(colour string) *harness.Result {
				return ok(t, h.Module("helm", with(release(h, "app", chart), args{"server_side": serverSide, "values": args{"image": "nginx", "colour": colour}})))
			}
			deploy("red")
			var sent []string
			for _, request := range deploy("blue").Requests() {
				if path, _, _ := strings.Cut(request.URI, "?"); strings.HasSuffix(path, "/app") {
					sent = append(sent, request.Verb+" "+strings.Split(path, h.Namespace+"/")[1])
				}
			}
			assert.ElementsMatch(t, []string{"get secrets/app", "get configmaps/app", "get deployments/app", "patch configmaps/app"}, sent)
		})
	}
}

func TestNoWriteStartsAfterAFailure(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "chart", with(app, files{"templates/bad.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: Not_Valid}}"}))
	for _, mode := range []args{checkMode, nil} {
		assert.Contains(t, failure(t, h.Module("helm", with(release(h, "app", chart), mode))), "ServiceAccount "+h.Namespace+"/Not_Valid")
	}
	assert.Empty(t, h.Kubectl("get", "configmap,secret", "app", "--ignore-not-found"))
}

func TestAKindThatNothingProvidesFailsThePreviewToo(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "chart", with(app, files{"templates/widget.yaml": widget(h.Namespace + ".example.com")}))
	for _, mode := range []args{checkMode, nil} {
		assert.Contains(t, failure(t, h.Module("helm", with(release(h, "app", chart), mode))), `no matches for kind "Widget"`)
	}
}
