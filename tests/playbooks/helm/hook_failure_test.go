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
