package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAReleasesTests(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	chart := write(t, h, "tested", with(app, files{
		"templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-reach
  annotations: {helm.sh/hook: test, helm.sh/hook-weight: "-1", helm.sh/hook-delete-policy: "hook-succeeded,hook-failed"}
spec:
  restartPolicy: Never
  initContainers: [{name: first, image: busybox, command: [printf, prepared]}]
  containers: [{name: main, image: busybox, command: [sh, -c, "echo using {{ .Values.password }}; exit {{ .Values.code | default 0 }}"]}]
`,
		"templates/job.yaml": job("helm.sh/hook: test", "echo counted"),
	}))
	write(t, h, "app", app)
	h.Command(h.Tool("helm4", "helm"), "install", "good", chart, "-n", h.Namespace).OK()
	record := h.Get("secret", "sh.helm.release.v1.good.v1")
	h.Vars["marker"] = marker
	res := h.Play(`
		- module_defaults:
		    group/kubego.core.helm: {namespace: "{{ ns }}"}
		  block:
		    - {name: "fails: missing", kubego.core.helm_test: {name: missing}}
		    - {name: "fails: timeout", kubego.core.helm_test: {name: good, timeout: soon}}
		    - {name: check, kubego.core.helm_test: {name: good}, check_mode: true}
		    - {name: good, kubego.core.helm_test: {name: good}}
		    - kubego.core.helm: {name: bad, chart_ref: ./tested, values: {code: 3, password: "{{ marker }}"}}
		    - {name: "fails: bad", kubego.core.helm_test: {name: bad}}
		    - kubego.core.helm: {name: plain, chart_ref: ./app}
		    - {name: untested, kubego.core.helm_test: {name: plain}}
	`)
	assert.Contains(t, res.Task("missing").Msg(), "it is not installed")
	assert.Contains(t, res.Task("timeout").Msg(), "timeout must be a length of time")
	assert.True(t, res.Task("check").Skipped())
	good, bad := res.Task("good"), res.Task("bad")
	assert.True(t, good.Changed())
	assert.Equal(t, []any{"good-reach", "migrate"}, good.Get("tests.*.name"))
	assert.Equal(t, []any{"succeeded", "succeeded"}, good.Get("tests.*.status"))
	assert.Equal(t, []any{"prepared\nusing ********\n", "counted\n"}, good.Get("tests.*.log"))
	assert.Equal(t, []any{"failed", "skipped"}, bad.Get("tests.*.status"))
	assert.Equal(t, "prepared\nusing <value of password>\n", bad.Get("tests.0.log"))
	assert.Contains(t, bad.Msg(), "the test bad-reach failed")
	assert.NotContains(t, bad.Msg(), "Set log_lines")
	assert.NotContains(t, bad.JSON(), marker)
	assert.False(t, res.Task("untested").Changed())
	assert.Contains(t, fmt.Sprint(res.Task("untested").Warnings()), "has no tests")
	assert.Nil(t, h.Get("pod", "good-reach"))
	assert.Nil(t, h.Get("pod", "bad-reach"))
	assert.NotNil(t, h.Get("job", "migrate"), "it has no delete policy")
	assert.Equal(t, record, h.Get("secret", "sh.helm.release.v1.good.v1"))
}

func TestATestWithTwoNamesRunsOnce(t *testing.T) {
	h := harness.New(t)
	hook := `{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, annotations: {helm.sh/hook: "test, test-success"}}}`
	ok(t, h.Module("helm", release(h, "shop", write(t, h, "app", with(app, files{"templates/test.yaml": hook})))))
	assert.Equal(t, []any{"succeeded"}, ok(t, h.Module("helm_test", named(h, "shop", nil))).Get("tests.*.status"))
}
