// Package review_test holds runs to the plans of their previews.
package review_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const key = "a key of sufficient length"

// site runs one list of tasks as a preview and under its plan. Its variable `mutated` changes what the tasks ask for.
type site struct {
	*harness.H
	t        *testing.T
	playbook string
	file     string
}

// newSite takes tasks that are indented by two tabs. A failed one does not stop the others.
func newSite(t *testing.T, h *harness.H, tasks string) *site {
	chart, err := filepath.Abs("testdata/app")
	require.NoError(t, err)
	play := "- hosts: all\n  gather_facts: false\n  ignore_errors: true\n  vars: {mutated: false, chart: " + chart + "}\n" +
		"  module_defaults: {kubego.core.k8s: {namespace: '{{ ns }}'}}\n  tasks:" + strings.ReplaceAll(tasks, "\n\t\t", "\n  ")
	return &site{h, t, play, filepath.Join(t.TempDir(), "plan.json")}
}

func (s *site) run(env map[string]string, args ...string) *harness.Run {
	s.t.Helper()
	usual := maps.Clone(s.Env)
	defer func() { s.Env = usual }()
	maps.Copy(s.Env, env)
	if !strings.Contains(strings.Join(args, " "), "-i ") {
		args = append(args, "-i", "localhost,", "-c", "local")
	}
	return s.Playbook(s.playbook, args...)
}

func (s *site) preview(args ...string) *harness.Run {
	s.t.Helper()
	ended := s.run(map[string]string{"ANSIBLE_CALLBACKS_ENABLED": "kubego.core.plan", "KUBEGO_PLAN_FILE": s.file}, append(args, "--check")...).OK()
	s.allPassed(ended)
	return ended
}

// apply runs without the callback.
func (s *site) apply(args ...string) *harness.Run {
	s.t.Helper()
	return s.run(map[string]string{"KUBEGO_PLAN_EXPECT": s.file}, args...)
}

var mutated = []string{"-e", `{"mutated": true}`}

func (s *site) allPassed(ended *harness.Run) *harness.Run {
	s.t.Helper()
	require.NotEmpty(s.t, ended.Tasks, ended.Stdout+ended.Stderr)
	for _, task := range ended.Tasks {
		assert.False(s.t, task.Failed(), "%s: %s", task.Name, task.Msg())
	}
	return ended
}

// refused checks that each of the named tasks failed with its words, and wrote nothing.
func (s *site) refused(ended *harness.Run, words map[string]string) {
	s.t.Helper()
	for name, expected := range words {
		task := ended.Task(name)
		assert.True(s.t, task.Failed(), name)
		assert.Contains(s.t, task.Msg(), expected, name)
		assert.Empty(s.t, harness.Writes(task.Requests()), name)
	}
}

func summaryOf(ended *harness.Run) string {
	_, summary, _ := strings.Cut(ended.Stdout, "REVIEWED PLAN")
	return summary
}
