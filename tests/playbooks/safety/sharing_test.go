package safety

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestOneNamespaceAndNoWatch(t *testing.T) {
	each(t, func(s scenario) bool { return s.takes("kubeconfig") && !s.Node }, func(_ *testing.T, x *testCase) {
		tenant := args{"wait": true, "wait_sleep": 1, "kubeconfig": x.ServiceAccountKubeconfig(
			`[{apiGroups: ["*"], resources: ["*"], verbs: [get, list, create, update, patch, delete]}]`)}
		x.reset()
		if !x.module.SkipInCheckMode {
			x.requireSuccess(x.run(tenant, checkMode), true, "in check mode")
		}
		x.requireSuccess(x.run(tenant), true, "the first run")
		x.requireSuccess(x.run(tenant), false, "the second run")
	})
}

// Where ${fork} gives each fork a part of its own, a lost update shows as a change on its second run.
func TestTwentyForks(t *testing.T) {
	each(t, func(s scenario) bool { return s.converges() && s.Exclusive == "" }, func(t *testing.T, x *testCase) {
		x.reset()
		var forks []*harness.ModuleProcess
		for fork := range 20 {
			forks = append(forks, x.start(x.expand(x.Args, fork)))
		}
		changed := false
		for _, fork := range forks {
			result := fork.Result()
			assert.False(t, result.Failed(), result.Msg())
			changed = changed || result.Changed()
		}
		assert.True(t, changed)
		if !strings.Contains(harness.Object(x.Args).JSON(), "${fork}") {
			forks = forks[:1]
		}
		for fork := range forks {
			x.requireSuccess(x.run(x.expand(x.Args, fork)), false, "after the forks")
		}
	})
}
