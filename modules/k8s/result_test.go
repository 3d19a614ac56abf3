package k8s

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

func entriesOf(t *testing.T, r *reporter) []entry {
	out, err := r.result(nil)
	require.NoError(t, err)
	return nested.Get[[]entry](out.Result, "results")
}

func TestResultOfOneObjectIsTheObject(t *testing.T) {
	r := reporterOf(t, "", "Pod a")
	r.settle(0, true, nil)
	out, err := r.result(nil)
	require.NoError(t, err)
	assert.Equal(t, &result{entry: entry{Changed: true, Method: reconcile.MethodUpdate, Result: r.steps[0].object.Object}}, out)
}

func TestResultsKeepTheInputsOrder(t *testing.T) {
	r := reporterOf(t, "", "Pod a", "Pod b")
	r.settle(1, true, nil)
	r.settle(0, false, nil)
	r.steps[1].phase, r.steps[1].waited = awaited, 2500*time.Millisecond
	r.task.Warn("Pod b: deprecated")
	assert.Equal(t, []entry{
		{Method: reconcile.MethodUpdate, Result: r.steps[0].object.Object},
		{Method: reconcile.MethodUpdate, Result: r.steps[1].object.Object, Changed: true, Duration: new(2), Warnings: []string{"Pod b: deprecated"}},
	}, entriesOf(t, r))
}

func TestFailureThatIsPassedOverIsInItsEntry(t *testing.T) {
	r := reporterOf(t, "continue_on_error: true", "Pod a", "Pod b")
	r.task.Conceal("a-password")
	r.settle(0, false, errors.New("a-password is refused"))
	r.settle(1, true, nil)
	entries := entriesOf(t, r)
	assert.Empty(t, entries[0].Result)
	assert.Regexp(t, `^\W+ is refused$`, entries[0].Error["msg"])
	assert.Nil(t, entries[1].Error)
}

func TestDeleteBySelectorHasOneEntryAndDeleteAllOneEach(t *testing.T) {
	deleted := func(args string) *reporter {
		r := reporterOf(t, "state: absent, "+args, "Pod ")
		s := r.steps[0]
		for _, name := range []string{"a", "b"} {
			s.outcomes = append(s.outcomes, reconcile.Outcome{Method: reconcile.MethodDelete, Changed: true, Response: &kube.Object{Object: map[string]any{"name": name}}})
		}
		s.phase = attempted
		newWriter(r.invocation).record(s)
		return r
	}
	out, err := deleted("label_selectors: [a]").result(nil)
	require.NoError(t, err)
	assert.Equal(t, entry{Changed: true, Method: reconcile.MethodDelete, Result: []any{map[string]any{"name": "a"}, map[string]any{"name": "b"}}}, out.entry)
	assert.Len(t, entriesOf(t, deleted("delete_all: true")), 2)
}

// The steps are: . unchanged, C changed, F failed, - not reached.
func TestFailureSaysWhatElseHappened(t *testing.T) {
	for steps, want := range map[string]string{
		"F":             "refused a",
		".F-":           "refused b",
		"CF-":           "refused b\nChanged before the failure: Pod a",
		"FCF-":          "refused a\nAlso failed:\nrefused c\nChanged before the failure: Pod b",
		"FCCCCCCCCCCCC": "refused a\nChanged before the failure: Pod b, Pod c, Pod d, Pod e, Pod f, Pod g, Pod h, Pod i, Pod j, Pod k, and 2 more",
	} {
		r := reporterOf(t, "", slices.Repeat([]string{"Pod x"}, len(steps))...)
		for i, s := range r.steps {
			s.object.SetName(string(rune('a' + i)))
			if steps[i] == 'F' {
				r.settle(i, false, errors.New("refused "+s.object.GetName()))
			} else if steps[i] != '-' {
				r.settle(i, steps[i] == 'C', nil)
			}
		}
		out, err := r.result(r.steps[strings.Index(steps, "F")].err)
		assert.EqualError(t, err, want, steps)
		if strings.Contains(steps, "C") {
			assert.Len(t, nested.Get[[]entry](out.Result, "results"), len(strings.TrimRight(steps, "-")), steps)
		} else {
			assert.Nil(t, out.Result, steps)
		}
	}
}

func TestPrunedIsAListEvenWhenEmpty(t *testing.T) {
	r := reporterOf(t, "prune_set: shop", "Pod shop/a")
	r.settle(0, false, nil)
	out, _ := r.result(nil)
	assert.Equal(t, []identity{}, out.Pruned)
	r.pruned = []kube.Ref{kube.Pods.Ref("shop", "old")}
	out, _ = r.result(nil)
	assert.Equal(t, []identity{{"v1", "Pod", "shop", "old"}}, out.Pruned)
}
