package safety

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// The harness reads the audit log after each run in check mode. A write inside a pod would leave the
// real run nothing to change.
func TestCheckModeWritesNothing(t *testing.T) {
	each(t, always, func(t *testing.T, x *testCase) {
		x.reset()
		for _, first := range []bool{true, false} {
			before := x.files()
			predicted := x.run(checkMode, verbose)
			assert.Equal(t, before, x.files())
			require.Equal(t, x.module.SkipInCheckMode, predicted.Skipped())
			if predicted.Skipped() {
				assert.Empty(t, predicted.Requests())
			} else {
				x.requireSuccess(predicted, first, "in check mode")
			}
			done := x.run(planOnly)
			x.requireSuccess(done, first, "for real")
			assertPlanned(t, x, predicted, done)
		}
	})
}

// unplanned are the modules that change something other than an object or a release.
var unplanned = []string{"helm_plugin", "helm_pull", "helm_registry_auth", "helm_repository", "helm_template", "helm_test", "k8s_auth", "k8s_cp", "k8s_exec", "kubeconfig"}

// assertPlanned checks that a change is listed for the plan callback, and that check mode lists the same.
func assertPlanned(t *testing.T, x *testCase, predicted, done *harness.Result) {
	const changes = "_kubego.0.changes.changes"
	assert.Equal(t, done.Changed() && !slices.Contains(unplanned, x.module.Name), len(done.List(changes)) > 0, done.Get(changes))
	for _, key := range []string{".*.action", ".*.subject.kind", ".*.fields.*.path"} {
		want, got := fmt.Sprint(predicted.Get(changes+key)), fmt.Sprint(done.Get(changes+key))
		assert.Equal(t, taintPosition.ReplaceAllString(want, "taints[]"), taintPosition.ReplaceAllString(got, "taints[]"), key)
	}
}

// taintPosition varies between two runs, because the node controller adds and removes taints of its own.
var taintPosition = regexp.MustCompile(`taints(\[\d+\])?`)
