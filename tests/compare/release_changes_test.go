package compare_test

import (
	"fmt"
	"slices"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/tests/harness"
)

// runAndJudgeModule holds the module's three runs to what happened to our release.
func (r *releases) runAndJudgeModule(s *step) {
	check, real := r.runModule(s, true), r.runModule(s, false)
	s.ourAfter = r.read(r.ours)
	if real.Failed() {
		s.ourError = real.Msg()
	}
	predicted, listed := listedChanges(check), listedChanges(real)
	for _, o := range r.objects {
		// That takes a custom resource two applies, and a dry run shows only the first.
		if name := o.nameIn(r.ours); o.kind() == "Gadget" && s.empties(o) && listed[name] != nil {
			predicted[name] = listed[name]
		}
	}
	if check.Failed() != real.Failed() {
		r.complain(nil, "only one run fails. Check mode: %q %q. The real run: %q", check.Msg(), check.Warnings(), real.Msg())
	} else if !real.Failed() && (check.Changed() != real.Changed() || toJSON(predicted) != toJSON(listed)) {
		r.complain(nil, "check mode has changed=%t %v, and the real run changed=%t %v", check.Changed(), predicted, real.Changed(), listed)
	}
	changed := !slices.Equal(s.ourBefore.history(), s.ourAfter.history())
	writes := harness.Writes(real.Requests())
	for _, o := range r.objects {
		name, before, after := o.nameIn(r.ours), s.ourBefore.live[o], s.ourAfter.live[o]
		happened := changeBetween(before, after)
		if net := netChange(listed[name]); toJSON(net) != toJSON(happened) {
			r.complain(o, "%s is listed as %v, but what happened is %v: %q", o, listed[name], happened, differences("", stored(before), stored(after)))
		}
		changed = changed || happened != nil
		if differences("", stored(before), stored(after)) != nil || s.mayWriteInVain(o) {
			continue
		}
		for _, write := range writes {
			if write.ObjectRef.Name == name && write.ResponseStatus.Code < 400 {
				r.complain(o, "%s did not change, but was sent %s", o, write)
			}
		}
	}
	if real.Changed() != changed && !real.Failed() || changed && !real.Changed() {
		r.complain(nil, "changed is %t, and the history is %q", real.Changed(), s.ourAfter.history())
	}
	if !real.Failed() && !s.force {
		again := r.runModule(s, false)
		if writes := harness.Writes(again.Requests()); again.Changed() || again.Failed() || len(writes) > 0 {
			r.complain(nil, "the second run has changed=%t %s, and sent %v", again.Changed(), again.Msg(), writes)
		}
	}
}

// mayWriteInVain tells whether an object may get a write although it then is as before.
func (s *step) mayWriteInVain(o *chartObject) bool {
	last, wanted := s.ourBefore.newest(), s.target.definition(o)
	// Only the server knows its defaults: in the items of a custom resource's list, for a field that is dropped, and for a null.
	defaulted := nested.Get[any](wanted, "spec", "typed", "ports") != nil && (s.serverSide || toJSON(s.ourBefore.base().definition(o)) != toJSON(wanted)) ||
		slices.ContainsFunc(differences("", s.ourBefore.base().definition(o), wanted), isDropped)
	eachPlace(wanted, s.ourBefore.live[o], func(p place) {
		for field, value := range p.own {
			unset := value == nil || field == "policyTypes" && toJSON(value) == "[]"
			defaulted = defaulted || unset && p.other[field] != nil && p.other[field] != "" && !p.is("metadata")
		}
	})
	switch {
	case s.force, defaulted:
		return true
	case o.hook != nil:
		return s.ourAfter.live[o] == nil // it was created and deleted again
	}
	// Only the server knows what a new apply does to the fields' owners.
	return s.serverSide && (last.Info.Status != "deployed" || last.ApplyMethod != "ssa" || toJSON(last.definition(o)) != toJSON(wanted))
}

func isMissingInSecond(difference string) bool { return strings.HasSuffix(difference, " against null") }

// isDropped also counts a null: a patch removes that field too, and the server puts its default back.
func isDropped(difference string) bool {
	return isMissingInSecond(difference) || strings.HasSuffix(difference, "null in the first: true, in the second: false")
}

// empties tells whether a server-side apply leaves a list or dictionary of the object with no items.
func (s *step) empties(o *chartObject) (found bool) {
	isEmpty := func(value any) bool { return toJSON(value) == "{}" || toJSON(value) == "[]" }
	eachPlace(s.target.definition(o), s.ourBefore.live[o], func(p place) {
		for field, value := range p.own {
			found = found || isEmpty(value) && p.other[field] != nil && !isEmpty(p.other[field])
		}
	})
	return found && s.serverSide
}

// change is what the plan says of one subject.
type change struct {
	Action ansible.Action
	Paths  []string
}

func (c *change) String() string {
	if c == nil {
		return "nothing"
	}
	return fmt.Sprint([]string{"create", "change", "replace", "delete"}[c.Action], " ", strings.Join(c.Paths, " "))
}

// listedChanges maps each subject's name to its changes, of which a hook may have several.
func listedChanges(result *harness.Result) map[string][]*change {
	listed := map[string][]*change{}
	for i := range result.List("_kubego.0.changes.changes") {
		entry := result.Map(fmt.Sprint("_kubego.0.changes.changes.", i))
		name := entry.Text("subject.name")
		listedOne := &change{Action: ansible.Action(entry.Get("action").(int))}
		for _, path := range entry.Strings("fields.*.path") {
			// Force removes a claim's finalizer, and its controller puts it back at once.
			if path != "metadata.finalizers" {
				listedOne.Paths = append(listedOne.Paths, path)
			}
		}
		if listedOne.Paths != nil || len(entry.List("fields")) == 0 {
			listed[name] = append(listed[name], listedOne)
		}
		if entry.Get("temporary") == true {
			listed[name] = append(listed[name], &change{Action: ansible.Deleted})
		}
	}
	return listed
}

// netChange is what a list of changes leaves to be seen afterwards.
func netChange(changes []*change) *change {
	if len(changes) == 0 {
		return nil
	}
	last := changes[len(changes)-1]
	switch existed, exists := changes[0].Action != ansible.Created, last.Action != ansible.Deleted; {
	case !existed && !exists:
		return nil
	case !existed:
		return &change{Action: ansible.Created}
	case exists && slices.ContainsFunc(changes, func(c *change) bool { return c.Action != ansible.Updated }):
		return &change{Action: ansible.Replaced}
	case exists && len(changes) > 1:
		return &change{ansible.Updated, []string{"(listed more than once)"}}
	}
	return last
}

// changeBetween takes only the spelling of paths from the modules' own code.
func changeBetween(before, after object) *change {
	switch {
	case differences("", content(before), content(after)) == nil && uid(before) == uid(after):
		return nil
	case before == nil:
		return &change{Action: ansible.Created}
	case after == nil:
		return &change{Action: ansible.Deleted}
	case uid(before) != uid(after):
		return &change{Action: ansible.Replaced}
	}
	found := &change{Action: ansible.Updated}
	for _, field := range diff.Fields(diff.Objects("", before, after, diff.Hidden{{"status"}})) {
		found.Paths = append(found.Paths, field.Path)
	}
	return found
}

func uid(live object) string { return nested.Get[string](live, "metadata", "uid") }
