package k8s_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestLogLines(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter22}}\n"
	h.WriteFile("bad.yml", secret+job("bad", `echo first; echo cannot use hunter$((20+2)); printf '\033[31mlast\033[0m\n'; exit 7`))

	with := fails(t, h, "src: bad.yml, wait: true, log_lines: 2")
	assert.Regexp(t, `The log of container app in pod bad-\w+ ends:\ncannot use \*{8}\nlast\n`, with.Msg())
	assert.Equal(t, "cannot use ********\nlast", with.Get("diagnostics.0.pods.0.log"))

	without := fails(t, h, "src: bad.yml, wait: true")
	assert.Contains(t, without.Msg(), "Set log_lines")
	assert.False(t, without.Has("diagnostics.0.pods.0.log"))

	reader := h.ServiceAccountKubeconfig(`[{apiGroups: ["", batch], resources: [pods, jobs], verbs: [get, list, watch]}]`)
	refused := h.Module("k8s_info", map[string]any{"kubeconfig": reader, "kind": "Job", "namespace": h.Namespace, "wait": true, "log_lines": 2})
	assert.Regexp(t, `(?s)exit code 7.*cannot be read: .*pods/log`, refused.Msg())

	assert.Contains(t, fails(t, h, "src: bad.yml, log_lines: -1").Msg(), "log_lines must be from 0 to 1000")
}

func TestLogOfThePreviousRun(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {terminationGracePeriodSeconds: 0, volumes: [{name: state, emptyDir: {}}], containers: [{
  name: app, image: busybox, volumeMounts: [{name: state, mountPath: /state}], readinessProbe: {exec: {command: ["false"]}},
  command: [sh, -c, "mkdir /state/ran || exec sleep 600; echo crashed; exit 1"]}]}}`)
	succeeds(t, h, "kind: Pod, name: app, wait_for: [{jsonpath: '.status.containerStatuses[0].restartCount', matches: '1'}]")
	assert.Equal(t, "crashed", fails(t, h, "kind: Pod, name: app, wait: true, wait_timeout: 0, log_lines: 5").Get("diagnostics.0.pods.0.log"))
}

func TestFailFastAtAnInvalidImageName(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.WriteFile("bad.yml", workload("Deployment", "web", "", "image: Not/VALID"))
	h.WriteFile("good.yml", workload("Deployment", "web", "", "image: pause"))
	pods := map[string]any{"kind": "Pod", "namespace": h.Namespace, "label_selectors": []string{"app=web"}, "wait": true, "wait_fail_fast": true}

	const want = `the image name "Not/VALID" can never be valid (wait_fail_fast)`
	assert.Contains(t, fails(t, h, "src: bad.yml, wait: true, wait_fail_fast: true").Msg(), want)
	assert.Contains(t, h.Module("k8s_info", pods).Msg(), want)
	assert.Contains(t, fails(t, h, "src: bad.yml, wait: true, wait_timeout: 0").Msg(), "Timed out")

	succeeds(t, h, "src: good.yml")
	corrected := h.Module("k8s_info", pods)
	assert.False(t, corrected.Failed(), corrected.Msg())
}

func TestFailFastAtTheProgressDeadline(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.WriteFile("stuck.yml", workload("Deployment", "web", "progressDeadlineSeconds: 1,", "image: 'nginx:9999999'"))
	h.WriteFile("good.yml", workload("Deployment", "web", "progressDeadlineSeconds: 600,", "image: pause"))
	assert.Contains(t, fails(t, h, "src: stuck.yml, wait: true, wait_fail_fast: true").Msg(), "its progress deadline has passed (wait_fail_fast)")
	succeeds(t, h, "src: good.yml, wait: true, wait_fail_fast: true")
}

func TestAnObjectTooLargeToApplyGetsAdvice(t *testing.T) {
	h := harness.New(t)
	large := strings.Repeat("x", 300<<10)
	data := "kind: ConfigMap, name: large, apply: true, definition: {data: {a: " + large + "}}"
	assert.Contains(t, fails(t, h, data).Msg(), "add server_side_apply: {field_manager: ansible}")
	succeeds(t, h, data+", server_side_apply: {field_manager: ansible}")
	assert.Contains(t, fails(t, h, data).Msg(), "add server_side_apply", "for an object that exists")

	own := fails(t, h, "kind: ConfigMap, name: annotated, apply: true, definition: {metadata: {annotations: {a: "+large+"}}}")
	assert.Contains(t, own.Msg(), "Too long")
	assert.NotContains(t, own.Msg(), "server_side_apply", "it would not help")
}
