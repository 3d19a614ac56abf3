package ansibletest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

// recorder keeps the failure of a test that is meant to fail.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func failureOf(t *testing.T, test func(testing.TB)) string {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	return r.failure
}

// switchModule has one bit of state. Act says what the module reports, and whether it sets the bit.
func switchModule(act func(on, checkMode bool) (changed, write bool)) ansible.Module {
	on := false
	return ansible.Define(ansible.Spec{Name: "switch"}, func(_ context.Context, task *ansible.Task, _ *struct{}) (any, error) {
		changed, write := act(on, task.CheckMode)
		if changed {
			task.SetChanged()
		}
		on = on || write
		return map[string]any{"check_mode": task.CheckMode}, nil
	})
}

func TestConvergesReturnsAllFourRuns(t *testing.T) {
	result := Converges(t, switchModule(func(on, check bool) (bool, bool) { return !on, !check }), nil)
	var got [][2]any
	for _, run := range []*Result{result.Check, result, result.Again, result.CheckAgain} {
		got = append(got, [2]any{run.Get("check_mode"), run.Changed})
	}
	assert.Equal(t, [][2]any{{true, true}, {false, true}, {false, false}, {true, false}}, got)
}

func TestConvergesCatchesEachUntruth(t *testing.T) {
	for want, act := range map[string]func(on, check bool) (bool, bool){
		"the first run in check mode must report changed=true": func(on, check bool) (bool, bool) { return !on && !check, !check },
		"Did check mode make the change?":                      func(on, _ bool) (bool, bool) { return !on, true },
		"the second real run must report changed=false":        func(_, check bool) (bool, bool) { return true, !check },
		"the last run in check mode must report changed=false": func(on, check bool) (bool, bool) { return !on || check, !check },
	} {
		assert.Contains(t, failureOf(t, func(t testing.TB) { Converges(t, switchModule(act), nil) }), want)
	}
}

func TestWhatFailsATest(t *testing.T) {
	type options struct {
		Do string `opt:"do"`
	}
	run := func(_ context.Context, _ *ansible.Task, o *options) (any, error) {
		switch o.Do {
		case "panic":
			panic("boom")
		case "fail":
			return nil, errors.New("no luck")
		}
		return nil, nil
	}
	module := ansible.Define(ansible.Spec{Name: "sample", SkipInCheckMode: true}, run)
	misspelt := ansible.Define(ansible.Spec{Name: "sample"}, func(context.Context, *ansible.Task, *struct {
		Token string `opt:"token,secert"`
	}) (any, error) {
		return nil, nil
	})
	for want, test := range map[string]func(testing.TB){
		"the task failed: no luck":  func(t testing.TB) { Run(t, module, Args{"do": "fail"}) },
		"Unsupported parameters":    func(t testing.TB) { RunCheckMode(t, module, Args{"to": 1}) },
		`must fail with ""`:         func(t testing.TB) { Fails(t, module, nil, "") },
		`must fail with "bad luck"`: func(t testing.TB) { Fails(t, module, Args{"do": "fail"}, "bad luck") },
		"sample panicked":           func(t testing.TB) { Fails(t, module, Args{"do": "panic"}, "boom") },
		"was skipped":               func(t testing.TB) { Converges(t, module, nil) },
		`unknown flag "secert"`:     func(t testing.TB) { Run(t, misspelt, nil) },
	} {
		assert.Contains(t, failureOf(t, test), want)
	}
	assert.Equal(t, "no luck", Fails(t, module, Args{"do": "fail"}, "luck").Msg)
}

func TestResult(t *testing.T) {
	type options struct {
		Template any `opt:"template,template"`
	}
	module := ansible.Define(ansible.Spec{Name: "sample"}, func(_ context.Context, task *ansible.Task, _ *options) (any, error) {
		task.Warn("careful")
		task.AddDiff(ansible.Diff{Before: "a", After: string(task.Attachments("template")[0].Data), AfterHeader: "new"})
		return map[string]any{"disks": []any{map[string]any{"size": 5, "used": 0.5}}}, nil
	})
	result, err := Execute(t.Context(), module, ansible.Input{DiffMode: true, Attachments: map[string][]ansible.Attachment{"template": {{Data: []byte("b")}}}})
	require.NoError(t, err)
	assert.Equal(t, []string{"careful"}, result.Warnings)
	assert.Equal(t, []ansible.Diff{{Before: "a", After: "b", AfterHeader: "new"}}, result.Diffs)
	for path, want := range map[string]any{"disks.0.size": 5, "disks.0.used": 0.5, "disks.1": nil, "disks.-1": nil, "disks.0.size.more": nil, "other": nil} {
		assert.Equal(t, want, result.Get(path), path)
	}
}
