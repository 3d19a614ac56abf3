// Package ansibletest runs a module inside a Go test, with no Ansible. Its options are validated and its
// result is masked as in a play.
//
//	func TestMotd(t *testing.T) {
//		path := filepath.Join(t.TempDir(), "motd")
//		result := ansibletest.Converges(t, Module, ansibletest.Args{"path": path, "text": "Hello"})
//		if result.Get("size") != 5 {
//			t.Errorf("the result is %s", result.JSON)
//		}
//		ansibletest.Fails(t, Module, ansibletest.Args{"path": path}, "missing required arguments: text")
//	}
//
// Every function first calls the module's Check, and all but Execute turn diff mode on. The module runs in
// the test's process, as its user: give it paths under t.TempDir(), and variables with t.Setenv.
package ansibletest

import (
	"context"
	"strings"
	"testing"

	"kubego/module_utils/ansible"
)

// Args are a task's options, as a playbook would give them.
type Args = map[string]any

// Run runs a task that must succeed.
func Run(t testing.TB, module ansible.Module, args Args) *Result {
	t.Helper()
	return succeed(t, module, args, false, "the task")
}

// RunCheckMode is Run in check mode.
func RunCheckMode(t testing.TB, module ansible.Module, args Args) *Result {
	t.Helper()
	return succeed(t, module, args, true, "the task in check mode")
}

// Fails runs a task that must fail, without a panic, and have message in its msg.
func Fails(t testing.TB, module ansible.Module, args Args, message string) *Result {
	t.Helper()
	result := execute(t, module, args, false)
	if !result.Failed || !strings.Contains(result.Msg, message) {
		t.Fatalf("%s must fail with %q, but gave %s", module.Name(), message, result.JSON)
	}
	return result
}

// Converges runs a task that has work to do four times. It must report changed in check mode, then changed,
// then ok, then ok in check mode. Converges returns the first real run, which holds the others.
func Converges(t testing.TB, module ansible.Module, args Args) *Result {
	t.Helper()
	step := func(name string, checkMode, changed bool, hint string) *Result {
		t.Helper()
		result := succeed(t, module, args, checkMode, name)
		if result.Skipped {
			t.Fatalf("%s: %s was skipped, so it cannot converge: %s", module.Name(), name, result.JSON)
		}
		if result.Changed != changed {
			t.Fatalf("%s: %s must report changed=%t. %s It gave %s", module.Name(), name, changed, hint, result.JSON)
		}
		return result
	}
	check := step("the first run in check mode", true, true, "Is there work to do, and does check mode call SetChanged?")
	result := step("the first real run", false, true, "Did check mode make the change?")
	result.Check = check
	result.Again = step("the second real run", false, false, "Does it compare before it writes?")
	result.CheckAgain = step("the last run in check mode", true, false, "Does check mode compare as a real run does?")
	return result
}

// Execute runs a task with any input, and leaves judging it to the caller. A task that fails is a
// Result: the error is for a module that is declared wrongly.
func Execute(ctx context.Context, module ansible.Module, input ansible.Input) (*Result, error) {
	if err := module.Check(); err != nil {
		return nil, err
	}
	output, err := module.Run(ctx, input)
	if err != nil {
		return nil, err
	}
	return parseResult(output)
}

func execute(t testing.TB, module ansible.Module, args Args, checkMode bool) *Result {
	t.Helper()
	result, err := Execute(t.Context(), module, ansible.Input{Args: args, CheckMode: checkMode, DiffMode: true})
	if err != nil {
		t.Fatalf("%v", err)
	}
	if stack, ok := result.Get("exception").(string); ok && result.Failed {
		t.Fatalf("%s panicked: %s\n%s", module.Name(), result.Msg, stack)
	}
	return result
}

func succeed(t testing.TB, module ansible.Module, args Args, checkMode bool, name string) *Result {
	t.Helper()
	result := execute(t, module, args, checkMode)
	if result.Failed {
		t.Fatalf("%s: %s failed: %s", module.Name(), name, result.Msg)
	}
	return result
}
