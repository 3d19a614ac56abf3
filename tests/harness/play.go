package harness

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const (
	failsPrefix     = "fails:"
	convergesPrefix = "converges:"
)

// Playbook runs a whole playbook, which may be indented as a whole, with ns as an
// extra variable. Like Command, it leaves failures to the test to judge.
func (h *H) Playbook(playbook string, args ...string) *Run {
	h.t.Helper()
	return h.StartPlaybook(playbook, args...).Wait()
}

// StartPlaybook is Playbook without the wait.
func (h *H) StartPlaybook(playbook string, args ...string) *Process {
	h.t.Helper()
	path := h.WriteFile(uniqueName("playbook")+".yml", dedent(playbook))
	return h.Start("ansible-playbook", append([]string{path, "-e", "ns=" + h.Namespace}, args...)...)
}

// Play runs a list of tasks on localhost with --diff, Vars and any further
// arguments of ansible-playbook. A failed task does not stop the others.
//
// A task must succeed, unless its name starts with "fails:"; then it must fail.
// One whose name starts with "converges:" is run four times: see convergence.
func (h *H) Play(tasks string, args ...string) *Run {
	h.t.Helper()
	var document yaml.Node
	require.NoError(h.t, yaml.Unmarshal([]byte(dedent(tasks)), &document))
	require.NotEmpty(h.t, document.Content, "there are no tasks")
	expandConverging(document.Content[0])
	playbook, err := yaml.Marshal([]map[string]any{{
		"hosts":              "localhost",
		"gather_facts":       false,
		"ignore_errors":      true,
		"ignore_unreachable": true,
		// As JSON, because this encoder and Ansible disagree on which strings need quotes.
		"vars_files": []string{h.scratchFile(Object(h.Vars).JSON())},
		"tasks":      document.Content[0],
	}})
	require.NoError(h.t, err)

	run := h.Playbook(string(playbook), append([]string{"--diff"}, args...)...).OK()
	for _, task := range run.Tasks {
		switch mustFail := strings.HasPrefix(task.Name, failsPrefix); {
		case task.Failed() && !mustFail:
			h.t.Errorf("task %q failed: %s", task.Name, task.brief())
		case !task.Failed() && mustFail:
			h.t.Errorf("task %q did not fail: %s", task.Name, task.brief())
		}
	}
	h.judgeConvergence(run)
	return run
}

// brief is the result without its bulkiest part, for a test's message.
func (r *Result) brief() string {
	rest := Object{}
	for key, value := range r.Object {
		if !slices.Contains([]string{"invocation", "exception"}, key) {
			rest[key] = value
		}
	}
	return rest.JSON()
}

// dedent takes the first line's indentation off every line, so that YAML can be
// indented with the Go code around it.
func dedent(text string) string {
	text = strings.TrimLeft(strings.TrimRight(text, "\t"), "\n")
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	return strings.ReplaceAll("\n"+text, "\n"+indent, "\n")[1:]
}
