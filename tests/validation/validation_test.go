// Package validation compares how the runtime and ansible-core read a task's options, on specs and inputs that it draws.
// They may differ only as the table in docs/writing-a-module.md says.
package validation

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/big"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the specs and inputs")
	tasks = flag.Int("tasks", 4000, "how many to draw")
)

// question is a task as Ansible's validator gets it.
type question struct {
	Spec dict              `json:"spec"`
	Args dict              `json:"args"`
	Env  map[string]string `json:"env"`
}

// verdict is what either side makes of a task. Ours has one error at most.
type verdict struct {
	Values any      `json:"values"`
	Errors []string `json:"errors"`
}

func TestOptionsAreReadAsAnsibleReadsThem(t *testing.T) {
	h := harness.Offline(t)
	// Older releases convert sizes and integers otherwise, and the runtime follows the newest.
	h.Ansible, h.Env["HOME"] = "ansible", os.Getenv("HOME")
	allowed := documentedDifferences(h)
	require.ElementsMatch(t, differences, allowed, "the guide's table, and the differences that this test can make up for")

	var questions []question
	drawn, translations := make([]task, *tasks), make([]*translation, *tasks)
	for i := range drawn {
		drawn[i], translations[i] = drawTask(*seed, i), &translation{allowed: allowed, used: map[string]bool{}}
		questions = append(questions, translations[i].task(drawn[i]), new(translation).task(drawn[i]))
	}
	var answers []verdict
	run := h.Command("python", "-B", h.Checkout+"/tests/validation/testdata/validate.py", h.WriteFile("tasks.json", encode(questions))).OK()
	require.NoError(t, decode(run.Stdout, &answers))
	require.Len(t, answers, len(questions))

	needed, accepted, failures := map[string]bool{}, 0, 0
	for i, task := range drawn {
		ours, translated, plain, tr := task.bind(t), answers[2*i], answers[2*i+1], translations[i]
		if tr.refused && ours.Errors == nil || !tr.refused && !task.agree(ours, translated) {
			t.Errorf("task %d of seed %d:\n%s\nours:    %s\nAnsible: %s", i, *seed, encode(questions[2*i+1]), encode(ours), encode(translated))
			failures++
			require.Less(t, failures, 10)
		}
		if ours.Errors == nil {
			accepted++
		}
		for difference := range tr.used {
			needed[difference] = needed[difference] || len(tr.used) == 1 && !task.agree(ours, plain)
		}
	}
	assert.InDelta(t, 0.5, float64(accepted)/float64(*tasks), 0.3, "both outcomes are common")
	for _, difference := range allowed {
		// Another seed may draw none of a rare kind.
		assert.True(t, needed[difference] || *seed != 1, "the guide lists %s, which made no difference", difference)
	}
}

func documentedDifferences(h *harness.H) (firstCells []string) {
	_, section, _ := strings.Cut(h.ReadFile(h.Checkout+"/docs/writing-a-module.md"), "\n## Differences from Ansible\n")
	section, _, _ = strings.Cut(section, "\n## ")
	_, rows, _ := strings.Cut(section, "---|\n")
	for _, row := range regexp.MustCompile(`(?m)^\| (.*?) \|`).FindAllStringSubmatch(rows, -1) {
		firstCells = append(firstCells, row[1])
	}
	return firstCells
}

func (k task) bind(t *testing.T) verdict {
	// t.Setenv would keep each variable until the test ends.
	for name, value := range k.env {
		require.NoError(t, os.Setenv(name, value))
		defer os.Unsetenv(name)
	}
	rules := ansible.Rules{RequiredBy: map[string][]string{}}
	k.spec.addGoRules(&rules, "")
	options := reflect.New(k.spec.goType()).Interface()
	if err := ansible.NewTask("drawn").Bind(parse(encode(k.args)).(dict), options, rules); err != nil {
		return verdict{Errors: []string{err.Error()}}
	}
	return verdict{Values: parse(encode(options))}
}

// ruleError matches the errors whose words playbooks rely on. Ansible reports all faults, and we the first.
var ruleError = regexp.MustCompile(`^(parameters are|one of the|missing )`)

func (k task) agree(ours, theirs verdict) bool {
	if ours.Errors == nil {
		return len(theirs.Errors) == 0 && reflect.DeepEqual(k.spec.normalized(ours.Values), k.spec.normalized(theirs.Values))
	}
	return len(theirs.Errors) > 0 && (!ruleError.MatchString(ours.Errors[0]) ||
		slices.ContainsFunc(theirs.Errors, func(text string) bool { return strings.Contains(text, ours.Errors[0]) || !ruleError.MatchString(text) }))
}

// normalized leaves out the aliases, which Ansible keeps beside the options, and spells equal numbers alike.
func (s *spec) normalized(value any) any {
	switch typed := value.(type) {
	case json.Number:
		number, _ := new(big.Rat).SetString(typed.String())
		return json.Number(number.String())
	case []any:
		items := []any{}
		for _, item := range typed {
			items = append(items, s.normalized(item))
		}
		return items
	case dict:
		out := dict{}
		if s == nil {
			for key, item := range typed {
				out[key] = s.normalized(item)
			}
			return out
		}
		for _, o := range s.options {
			out[o.name] = o.sub.normalized(typed[o.name])
		}
		return out
	}
	return value
}

func encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only for a type that JSON cannot hold
	}
	return strings.TrimSpace(out.String())
}

func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func parse(text string) (value any) {
	if err := decode(text, &value); err != nil {
		panic(err) // only for a mistake in this package's own JSON
	}
	return value
}
