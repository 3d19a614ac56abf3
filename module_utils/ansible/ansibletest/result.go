package ansibletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/leaves"
)

// Result is what Ansible would get from one run.
type Result struct {
	Changed, Failed, Skipped bool
	Msg                      string
	Warnings                 []string
	Diffs                    []ansible.Diff
	// Deprecations are the messages of the notices.
	Deprecations []string
	// JSON is all of it, as the module printed it. Search it to see that a secret is nowhere.
	JSON string
	// Check, Again and CheckAgain are the other runs of Converges.
	Check, Again, CheckAgain *Result

	values any
}

// Get returns the value at a path of keys and list indexes, such as "ansible_facts.disks.0.size", or nil.
// It is a string, a bool, an int, a float64, a []any or a map[string]any.
func (r *Result) Get(path string) any {
	value := r.values
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		dict, _ := value.(map[string]any)
		value = dict[step]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		}
	}
	return value
}

func parseResult(output []byte) (*Result, error) {
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.UseNumber()
	var values any
	if err := decoder.Decode(&values); err != nil {
		return nil, fmt.Errorf("the module's result is not JSON: %w", err)
	}
	r := &Result{JSON: string(bytes.TrimSpace(output)), values: leaves.Map(values, plainNumber)}
	r.Changed, r.Failed, r.Skipped = r.Get("changed") == true, r.Get("failed") == true, r.Get("skipped") == true
	r.Msg, _ = r.Get("msg").(string)
	for _, warning := range asList(r.Get("warnings")) {
		r.Warnings = append(r.Warnings, fmt.Sprint(warning))
	}
	for i := range asList(r.Get("deprecations")) {
		r.Deprecations = append(r.Deprecations, fmt.Sprint(r.Get(fmt.Sprintf("deprecations.%d.msg", i))))
	}
	for _, item := range asList(r.Get("diff")) {
		fields, _ := item.(map[string]any)
		diff := ansible.Diff{Before: fields["before"], After: fields["after"]}
		diff.BeforeHeader, _ = fields["before_header"].(string)
		diff.AfterHeader, _ = fields["after_header"].(string)
		r.Diffs = append(r.Diffs, diff)
	}
	return r, nil
}

func plainNumber(_ leaves.Path, value any) any {
	number, ok := value.(json.Number)
	if !ok {
		return value
	}
	if whole, err := strconv.Atoi(number.String()); err == nil {
		return whole
	}
	fraction, _ := number.Float64()
	return fraction
}

func asList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}
