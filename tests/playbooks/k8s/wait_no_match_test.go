package k8s_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAWaitThatFindsNothingFails(t *testing.T) {
	h := harness.New(t)
	for want, args := range map[string]map[string]any{
		"/web: nothing matches":     {"name": "web"},
		": nothing matches app=web": {"label_selectors": []string{"app=web"}},
	} {
		args["kind"], args["namespace"], args["wait"], args["wait_timeout"] = "Pod", h.Namespace, true, 0
		result := h.Module("k8s_info", args)
		assert.True(t, result.Failed(), want)
		assert.Contains(t, result.Msg(), want)
		assert.Equal(t, []any{}, result.Get("resources"), "until may test it")
	}
}
