package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAFailedHookShowsItsLog(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	hook := job("helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed", "echo cannot use {{ .Values.password }}; exit 3")
	chart := write(t, h, "app", with(app, files{"templates/hook.yaml": hook}))
	result := h.Module("helm", with(release(h, "shop", chart), args{"values": args{"password": marker}, "log_lines": 5, "atomic": true}))
	assert.Contains(t, failure(t, result), "ends:\ncannot use <value of password>")
	assert.Equal(t, "cannot use <value of password>", result.Get("diagnostics.0.pods.0.log"))
	assert.NotContains(t, result.JSON(), marker)
}

func TestFailFastFailsAHookThatCannotStart(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	hook := strings.Replace(job("helm.sh/hook: pre-install", "true"), "busybox", "Not/VALID", 1)
	chart := write(t, h, "app", with(app, files{"templates/hook.yaml": hook}))
	result := h.Module("helm", with(release(h, "shop", chart), args{"wait_fail_fast": true}))
	assert.Contains(t, failure(t, result), `the image name "Not/VALID" can never be valid`)
	assert.Nil(t, h.Get("configmap", "shop"), "the install must not go on")
}

func TestAHookOrTestWhoseJobDeletesItsPodShowsItsLog(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	start := func(event string) *harness.ModuleProcess {
		chart := write(t, h, event, with(app, files{"templates/hook.yaml": `{apiVersion: batch/v1, kind: Job,
  metadata: {name: ` + event + `, annotations: {helm.sh/hook: ` + event + `, helm.sh/hook-delete-policy: hook-failed}},
  spec: {backoffLimit: 1, template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: busybox, command: [sh, -c, "echo locked; exit 3"]}]}}}}`}))
		return h.StartModule("helm", with(release(h, event, chart), args{"log_lines": 5}))
	}
	hook, installed := start("pre-install"), start("test").Result()
	assert.False(t, installed.Failed(), installed.Msg())
	tested := h.Module("helm_test", args{"name": "test", "namespace": h.Namespace})
	assert.Equal(t, "locked\n", tested.Get("tests.0.log"))
	for _, result := range []*harness.Result{hook.Result(), tested} {
		assert.Regexp(t, "(?s)exit code 3.*ends:\nlocked", failure(t, result))
		assert.Empty(t, result.Warnings())
	}
}
