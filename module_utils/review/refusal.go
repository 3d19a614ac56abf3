package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// Refusal says that the plan does not allow something.
type Refusal struct{ message string }

func (r *Refusal) Error() string { return r.message }

// maxMismatches is how many fields a refusal names.
const maxMismatches = 10

const (
	reviewAgain = "Preview the playbook again, and review the new plan."
	markUnknown = "If a value is only known when the task runs, list its path in the variable kubego_plan_unknown for that preview."
	markExempt  = "A task that no preview reaches, as in a rescue, may set the variable kubego_plan_exempt: true."
)

func (c *Check) explain(w Write, o objection, mask func(string) string) error {
	head := fmt.Sprintf("the reviewed plan does not allow this task to %s %s", w.Action, w.Title)
	if o.mismatches == nil {
		var actions []string
		for _, i := range o.planned {
			actions = append(actions, string(c.step(i).Action))
		}
		planned := cmp.Or(strings.Join(slices.Compact(actions), ", then "), "nothing")
		if slices.Contains(actions, string(w.Action)) {
			planned += ", but not again or not on this host"
		}
		return &Refusal{fmt.Sprintf("%s (planned: %s; actual: %s). %s %s", head, planned, w.Action, reviewAgain, markExempt)}
	}
	lines := []string{head + " in this way:"}
	for _, m := range o.mismatches[:min(len(o.mismatches), maxMismatches)] {
		lines = append(lines, "  "+c.describe(w, m, mask))
	}
	if more := len(o.mismatches) - maxMismatches; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return &Refusal{strings.Join(append(slices.Compact(lines), reviewAgain+" "+markUnknown), "\n")}
}

func (c *Check) describe(w Write, m mismatch, mask func(string) string) string {
	if m.actual == nil {
		if m.planned.Path == "" || c.request.Detail != withFields {
			return "a hidden field is planned, and not set"
		}
		return fmt.Sprintf("%s: planned %s, actual not set", m.planned.Path, plannedSide(m.planned, 1, m.planned.After == anyValue || w.isSecret()))
	}
	f := *m.actual
	if c.hidesPath(f.path) || m.planned != nil && m.planned.Path == "" {
		return "a hidden field is not as planned"
	}
	hidden := c.hidesValue(w, f, mask) || m.planned != nil && (m.planned.Before == anyValue || m.planned.After == anyValue)
	sides := func(before, after string) string {
		if w.Action == Change {
			return before + " -> " + after
		}
		return after
	}
	planned, remark := "no change", ""
	if m.planned != nil {
		planned = sides(plannedSide(m.planned, 0, hidden), plannedSide(m.planned, 1, hidden))
	} else if w.Action != Change {
		planned = "not set"
	}
	if m.edited {
		remark = " (it has been edited since the review)"
	}
	return fmt.Sprintf("%s: planned %s, actual %s%s", mask(f.path.String()), planned, sides(show(f.before, hidden), show(f.after, hidden)), remark)
}

// plannedSide shows the value before, or with 1 the one after.
func plannedSide(f *stepField, side int, hidden bool) string {
	digest := []string{f.Before, f.After}[side]
	switch {
	case digest == "":
		return "not set"
	case len(f.Values) == 2:
		return show(f.Values[side], hidden)
	case hidden:
		return ansible.Stars
	}
	return "(digest " + digest[:min(len(digest), 8)] + ")"
}

// show never clips a value, since the rest of a secret would no longer be masked.
func show(value any, hidden bool) string {
	text := encode(value)
	switch {
	case value == nil:
		return "not set"
	case hidden:
		return ansible.Stars
	case len(text) > maxListed:
		return fmt.Sprintf("(%d bytes)", len(text))
	}
	return text
}
