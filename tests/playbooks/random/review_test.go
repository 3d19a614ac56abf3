package random

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// foreign is a color that no playbook is drawn with.
const foreign = "pink"

func TestRandomPlaybooksUnderTheirPlans(t *testing.T) { reviewAndApply(t, *firstSeed, *seedCount) }

// reviewAndApply runs each playbook under its plan. Half of them run as they are, and must pass. In the others one thing
// has changed since the preview, and they must write nothing but what was planned.
func reviewAndApply(t *testing.T, first, count uint64) {
	t.Parallel()
	counts := map[string]int{}
	t.Cleanup(func() { t.Log(counts) })
	eachRound(t, first, count, func(t *testing.T, h *harness.H, drawers []*drawer, playbooks []*playbook) {
		env := map[string]string{"KUBEGO_PLAN_KEY": "a key of sufficient length"}
		// Every other pair of rounds has a plan that no server has validated.
		readOnly := fmt.Sprint(drawers[0].drawn%4 >= 2)
		env["KUBEGO_READ_ONLY"] = readOnly
		previews, file := run(t, h, playbooks, env, "--check")
		// One incomplete part makes the whole plan unusable.
		if slices.ContainsFunc(previews, func(o outcome) bool { return len(o.Reasons) > 0 }) {
			for i, p := range playbooks {
				if len(previews[i].Reasons) > 0 {
					p.tasks = nil
					counts["incomplete"]++
				}
			}
			previews, file = run(t, h, playbooks, env, "--check")
		}
		changes := make([]string, len(playbooks))
		for i, p := range playbooks {
			if d := drawers[i]; p.tasks != nil && (int(d.seed)+d.drawn)%2 == 0 {
				changes[i] = d.disturb(p)
			}
		}
		delete(env, "KUBEGO_READ_ONLY")
		env["KUBEGO_PLAN_EXPECT"] = file
		reals, _ := run(t, h, playbooks, env)
		for i, p := range playbooks {
			allowed := previews[i].plan
			if changes[i] != "" {
				allowed = withSteps(allowed)
			}
			faults, stopped := slices.Concat(unlisted(p.site, allowed, reals[i]), unplannedValues(previews[i], reals[i])), false
			for task, message := range reals[i].failures {
				if stopped = true; changes[i] == "" {
					faults = append(faults, fmt.Sprintf("%q fails under its own plan: %s", task, message))
				}
			}
			if len(faults) > 0 {
				faults = append(faults, "read only: "+readOnly, "changed since the preview: "+changes[i])
				faults = append(faults, lines(previews[i].plan)...)
			}
			if p.tasks != nil {
				counts[fmt.Sprintf("disturbed %t, stopped %t", changes[i] != "", stopped)]++
			}
			p.complain(t, faults)
			p.site.forgetForeign(reals[i].after)
		}
	})
}

// withSteps also lists the writes that a plan's line sums up, since a run may stop between them: the two of a replacement, and
// what earlier tasks do to an object that a later one deletes.
func withSteps(p plan) plan {
	summed := only(p.Changes, func(c change) bool { return c.Action == "replace" || c.Action == "delete" && len(c.Tasks) > 1 })
	p.Changes = slices.Clone(p.Changes)
	for _, c := range summed {
		for _, c.Action = range []string{"delete", "create", "replace"} {
			p.Changes = append(p.Changes, c)
		}
	}
	return p
}

var drawnColor = regexp.MustCompile(`\b(red|green|blue)\b`)

// disturb makes one change to a playbook or its site, and says which.
func (d *drawer) disturb(p *playbook) string {
	at := d.random.IntN(len(p.tasks))
	switch d.random.IntN(6) {
	case 0:
		p.tasks = slices.Insert(p.tasks, at, d.tasks()...)
		return fmt.Sprint("new tasks at ", at+1)
	case 1:
		p.tasks = slices.Delete(p.tasks, at, at+1)
		return fmt.Sprint("no task ", at+1)
	case 2, 3:
		for range p.tasks {
			at = (at + 1) % len(p.tasks)
			if text := harness.Object(p.tasks[at].args).JSON(); drawnColor.MatchString(text) {
				p.tasks[at].args = object{}
				require.NoError(d.t, json.Unmarshal([]byte(drawnColor.ReplaceAllString(text, foreign)), &p.tasks[at].args))
				return fmt.Sprint("another color in task ", at+1)
			}
		}
	case 4:
		e := edit{"patch", address{configMaps, d.home, d.anyName(configMaps)}, object{"data": object{"color": foreign}}}
		d.site.edit(e)
		return e.String()
	}
	e := d.edit()
	d.site.edit(e)
	return e.String()
}

func hasForeign(live harness.Object) bool {
	text := content(live)
	return strings.Contains(text, foreign) || strings.Contains(text, `"`+base64.StdEncoding.EncodeToString([]byte(foreign))+`"`)
}

// forgetForeign keeps the next playbook from copying the color.
func (s *site) forgetForeign(objects snapshot) {
	for a, live := range objects {
		if a.kind == configMaps && hasForeign(live) {
			s.edit(edit{"patch", a, object{"data": object{"color": "red"}}})
		}
	}
}

// unplannedValues finds values that a run has written, or overwritten, without its plan.
func unplannedValues(preview, real outcome) (faults []string) {
	for a, after := range real.after {
		before := real.before[a]
		same := before != nil && before.Get("metadata.uid") == after.Get("metadata.uid")
		switch had := same && hasForeign(before); {
		case hasForeign(after) && !had:
			faults = append(faults, fmt.Sprintf("%s has got the color that the plan lacks", a))
		case had && !hasForeign(after):
			faults = append(faults, fmt.Sprintf("%s has lost an edit that was made after the preview", a))
		}
	}
	planned := lines(preview.plan)
	for _, c := range real.Changes {
		// The list has no fields of a new object, and a release's revision is not held.
		made := slices.ContainsFunc(preview.Changes, func(p change) bool { return p.address() == c.address() && p.Action != "change" })
		for _, f := range c.Fields {
			field := fmt.Sprintf("%s: %s", c.address(), taintIndex.ReplaceAllString(f.Path, "spec.taints[*]"))
			related := func(line string) bool {
				path, _, _ := strings.Cut(line, " {")
				return strings.HasPrefix(field, path) || strings.HasPrefix(path, field)
			}
			// The server's own additions are not held.
			if !made && f.Before != nil && c.Subject.Type != "release" && !strings.HasPrefix(f.Path, "metadata.managedFields") && !strings.Contains(f.Path, "last-applied") && !slices.ContainsFunc(planned, related) {
				faults = append(faults, "the plan has no change of "+field)
			}
		}
	}
	return faults
}
