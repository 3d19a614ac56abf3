package harness

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// convergence is the runs that a "converges:" task becomes, and what each must report.
var convergence = []struct {
	suffix             string
	checkMode, changed bool
}{
	{" (check)", true, true},
	{"", false, true},
	{" (again)", false, false},
	{" (check again)", true, false},
}

func expandConverging(tasks *yaml.Node) {
	var expanded []*yaml.Node
	for _, task := range tasks.Content {
		for _, section := range []string{"block", "rescue", "always"} {
			if inner := field(task, section); inner != nil {
				expandConverging(inner)
			}
		}
		name := field(task, "name")
		if name == nil || !strings.HasPrefix(name.Value, convergesPrefix) {
			expanded = append(expanded, task)
			continue
		}
		for i, step := range convergence {
			clone := copyNode(task, i == 0)
			field(clone, "name").Value += step.suffix
			clone.Content = append(clone.Content,
				&yaml.Node{Kind: yaml.ScalarNode, Value: "check_mode"},
				&yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(step.checkMode)})
			expanded = append(expanded, clone)
		}
	}
	tasks.Content = expanded
}

func field(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// copyNode can drop anchors, since Ansible refuses one that is defined twice.
func copyNode(node *yaml.Node, keepAnchors bool) *yaml.Node {
	clone := *node
	clone.Content = nil
	if !keepAnchors {
		clone.Anchor = ""
	}
	for _, child := range node.Content {
		clone.Content = append(clone.Content, copyNode(child, keepAnchors))
	}
	return &clone
}

func (h *H) judgeConvergence(run *Run) {
	h.t.Helper()
	converging := slices.DeleteFunc(slices.Clone(run.Tasks), func(task *Result) bool {
		return !strings.HasPrefix(task.Name, convergesPrefix)
	})
	for steps := range slices.Chunk(converging, len(convergence)) {
		if len(steps) < len(convergence) || steps[0].Name != steps[1].Name+convergence[0].suffix {
			h.t.Fatalf("task %q did not run four times: %q works only on a module's task in the text given to Play",
				steps[0].Name, convergesPrefix)
		}
		for i, step := range steps {
			if step.Skipped() {
				h.t.Errorf("task %q was skipped: %s", step.Name, step.brief())
			} else if !step.Failed() && step.Changed() != convergence[i].changed {
				h.t.Errorf("task %q must report changed=%t: %s", step.Name, convergence[i].changed, step.brief())
			}
		}
		steps[1].Check, steps[1].Again, steps[1].CheckAgain = steps[0], steps[2], steps[3]
	}
}
