package review

import (
	"slices"

	"kubego/internal/nested"
)

// objection is why the plan does not have a write.
type objection struct {
	// planned are the object's steps. If mismatches is nil, none that is left has the write's action.
	planned    []int
	mismatches []mismatch
}

// mismatch is a field on which a write and a step disagree. The side that lacks the field is nil.
type mismatch struct {
	actual  *field
	planned *stepField
	// edited says that the new value is the planned one, and the old one is not.
	edited bool
}

// match returns the steps that account for a write.
func (c *Check) match(w Write) (map[int][]string, *objection) {
	id := c.objectID(w.Subject, nil)
	planned := slices.Clone(c.byObject[id])
	// A name that is not known may stand for a new object, or one that this run has created, but never for just any.
	if w.Action == Create || c.hasCreated(id) {
		for _, i := range c.generated {
			if c.objectID(w.Subject, c.step(i).NameGaps) == c.step(i).Object {
				planned = append(planned, i)
			}
		}
	}
	if w.Action == Change {
		return c.matchChange(w, planned)
	}
	steps, objection := c.matchWhole(w, planned)
	// In the preview another host came first, and this one added to the object.
	if objection != nil && w.Action == Create && c.isRaced(planned) && c.ownHostOnlyChanges(planned) {
		if steps, refused := c.matchChange(w, planned); refused == nil {
			return steps, nil
		}
	}
	if objection != nil && w.Action == Delete && (slices.Contains(c.Created, id) || c.isLeftoverHook(w, planned)) {
		return nil, nil
	}
	return steps, objection
}

func (c *Check) step(i int) *step { return &c.request.Plan.Steps[i] }

// isRaced reports an object that several hosts write, and that the first of them creates. The real run may have another first.
func (c *Check) isRaced(planned []int) bool {
	return len(planned) > 1 && c.step(planned[0]).Action == Create && !c.step(planned[0]).Generated &&
		!slices.ContainsFunc(planned, func(i int) bool { return c.step(i).Action == Delete }) &&
		slices.ContainsFunc(planned, func(i int) bool { return c.step(i).Task.Host != c.step(planned[0]).Task.Host })
}

func (c *Check) ownHostOnlyChanges(planned []int) bool {
	first := slices.IndexFunc(planned, func(i int) bool { return c.step(i).Task.Host == c.request.Origin.Host })
	return first >= 0 && c.step(planned[first]).Action == Change
}

func (c *Check) hasCreated(id string) bool {
	return slices.Contains(c.Created, id) || slices.ContainsFunc(c.request.Earlier, func(r report) bool { return slices.Contains(r.Created, id) })
}

// isLeftoverHook reports the deletion of a hook that an earlier attempt has left, and which the plan creates.
func (c *Check) isLeftoverHook(w Write, planned []int) bool {
	const hook = "helm.sh/hook"
	id := c.fieldID(path{}.key("metadata").key("annotations").key(hook))
	return c.releaseMask != nil && nested.Get[string](w.Before, "metadata", "annotations", hook) != "" &&
		slices.ContainsFunc(planned, func(i int) bool { return c.step(i).Action == Create && c.step(i).field(id) != nil })
}

func (c *Check) isDone(i int) bool {
	return c.Done[i] != nil || slices.ContainsFunc(c.request.Earlier, func(r report) bool { return r.Done[i] != nil })
}

// isPassed reports whether another task of this run has gone beyond a step, or with an ID beyond that field of it.
// To go back would leave the object otherwise than the plan does. A task may repeat its own steps, as a retry does.
func (c *Check) isPassed(i int, planned []int, id string) bool {
	own, raced := c.request.Origin, c.isRaced(planned)
	return !c.step(i).Generated && slices.ContainsFunc(c.request.Earlier, func(r report) bool {
		return (r.Origin.Task != own.Task || r.Origin.Host != own.Host) && slices.ContainsFunc(planned, func(later int) bool {
			done := r.Done[later]
			return later > i && done != nil && (slices.Contains(done, id) || !raced && (id == "" || c.step(later).Action != Change))
		})
	})
}

// isUsedByAnother reports whether another task has done a step, or with an ID that field of it. It is for writes that
// have an effect each time, as the deletion of a pod that comes back, or a restart.
func (c *Check) isUsedByAnother(i int, id string) bool {
	return slices.ContainsFunc(c.request.Earlier, func(r report) bool {
		return r.Origin.Task != c.request.Origin.Task && r.Done[i] != nil && (id == "" || slices.Contains(r.Done[i], id))
	})
}

// isSpent reports whether a step cannot be had. One that makes an object of a new name stands for one object, on its host.
func (c *Check) isSpent(i int, w Write) bool {
	if s := c.step(i); s.Action == Delete && w.Resource != releases {
		return c.isUsedByAnother(i, "") && nested.Get[string](w.Before, "metadata", "deletionTimestamp") == ""
	} else if !s.Generated || s.Action != Create {
		return false
	} else if name, taken := c.names[i]; taken {
		return name != w.Name || name == ""
	}
	return c.isDone(i) || c.step(i).Task.Host != c.request.Origin.Host
}

// undoneFirst orders steps so that a repeated write is counted against the one that is still due.
func (c *Check) undoneFirst(planned []int) (ordered []int) {
	for _, done := range []bool{false, true} {
		for _, i := range planned {
			if c.isDone(i) == done {
				ordered = append(ordered, i)
			}
		}
	}
	return ordered
}

// matchWhole is for a create or a delete, which must be just as one step has it.
func (c *Check) matchWhole(w Write, planned []int) (map[int][]string, *objection) {
	refused, fields := &objection{planned: planned}, w.effect()
	for _, i := range c.undoneFirst(planned) {
		s := c.step(i)
		if s.Action != w.Action || c.isSpent(i, w) || w.Resource != releases && c.isPassed(i, planned, "") {
			continue
		}
		var mismatches []mismatch
		for _, f := range fields {
			if own := c.fieldFor(s, f.path); own == nil || !c.setsAs(s, own, f) {
				mismatches = append(mismatches, mismatch{actual: &f, planned: own})
			}
		}
		if mismatches = append(mismatches, c.missing(s, "", fields)...); mismatches == nil {
			if s.Generated {
				c.names[i] = w.Name
			}
			return map[int][]string{i: {}}, nil
		}
		if refused.mismatches == nil || len(mismatches) < len(refused.mismatches) {
			refused.mismatches = mismatches
		}
	}
	return nil, refused
}

// missing lists the fields that a step has within a new item, or with no ID in all, and the write lacks.
func (c *Check) missing(s *step, within string, fields []field) (mismatches []mismatch) {
	written := map[string]bool{}
	for _, f := range fields {
		written[c.fieldID(f.path)] = true
	}
	for i, own := range s.Fields {
		if own.Within == within && !written[own.ID] && !own.isWhollyUnknown() {
			mismatches = append(mismatches, mismatch{planned: &s.Fields[i]})
		}
	}
	return mismatches
}

// matchChange takes each field by itself. A write may so do less than a step, or, when a run is repeated, take the
// object from any planned state to any other.
func (c *Check) matchChange(w Write, planned []int) (map[int][]string, *objection) {
	fields, steps, refused := w.effect(), map[int][]string{}, &objection{planned: planned}
	changes := slices.ContainsFunc(planned, func(i int) bool { return c.step(i).Action == Change })
	creates := slices.ContainsFunc(planned, func(i int) bool { return c.step(i).Action == Create })
	// Such a write hands fields to another manager, or marks a revision as failed.
	if len(fields) == 0 {
		for _, i := range c.undoneFirst(planned) {
			if s := c.step(i); s.Action == Change && s.Fields == nil {
				return map[int][]string{i: {}}, nil
			}
		}
		if changes || creates {
			return nil, nil
		}
		return nil, refused
	}
	completed := map[string]bool{}
	for _, f := range fields {
		i, wrong := c.matchField(f, planned, c.comesWithNamespace(w) || c.isRaced(planned))
		if wrong != nil {
			refused.mismatches = append(refused.mismatches, *wrong)
		} else if i >= 0 {
			steps[i] = append(steps[i], c.fieldFor(c.step(i), f.path).ID)
			if within := c.fieldID(f.within); within != "" && !completed[within] {
				completed[within], refused.mismatches = true, append(refused.mismatches, c.missing(c.step(i), within, fields)...)
			}
		}
	}
	if refused.mismatches == nil {
		return steps, nil
	}
	if !changes && !c.isRaced(planned) {
		refused.mismatches = nil
	}
	return nil, refused
}

// comesWithNamespace reports the service account that a controller makes in a new namespace, and which a preview takes for missing.
func (c *Check) comesWithNamespace(w Write) bool {
	return w.Group == "" && w.Resource == "serviceaccounts" && w.Name == "default" &&
		c.hasCreated(c.objectID(Subject{Cluster: w.Cluster, Resource: "namespaces", Name: w.Namespace}, nil))
}

// matchField returns the step that gives a field its new value, or -1 for a removal that needs none. With mayExist, the
// fields of a planned create may also be added to an object that is there.
func (c *Check) matchField(f field, planned []int, mayExist bool) (int, *mismatch) {
	wrong, id := &mismatch{actual: &f}, c.fieldID(f.path)
	changed, known := mayExist, mayExist && f.before == nil
	for position, i := range planned {
		s := c.step(i)
		own := c.fieldFor(s, f.path)
		if own == nil {
			// A repeated run removes the item that a later step has added.
			if f.after == nil && slices.ContainsFunc(s.Fields, func(inner stepField) bool { return inner.Within == id }) {
				changed, known = true, true
			}
			continue
		}
		if s.Action == Change && wrong.planned == nil {
			wrong.planned = own
		}
		changed = changed || s.Action == Change || own.Unknown
		known = known || c.wasAs(s, own, f.before) || s.Action == Change && c.isUnforeseen(f.path, own.Before != "", planned[:position])
	}
	for _, i := range c.undoneFirst(planned) {
		s := c.step(i)
		own := c.fieldFor(s, f.path)
		switch {
		case s.Action == Delete || c.isPassed(i, planned, id):
		case own != nil && own.Unknown && s.Action == Change && c.isUsedByAnother(i, own.ID):
		case own == nil && f.after == nil && s.Action == Create && changed && known:
			return -1, nil
		case own == nil || !changed || !c.setsAs(s, own, f):
		case known:
			return i, nil
		default:
			wrong.planned, wrong.edited = own, true
		}
	}
	// The preview has not seen this default, and so not its removal either.
	if last := len(planned) - 1; f.after == nil && !changed && last > 0 && c.step(planned[last]).Action == Change &&
		c.isUnforeseen(f.path, false, planned[:last]) && !slices.ContainsFunc(planned, func(i int) bool { return c.step(i).field(id) != nil }) {
		return -1, nil
	}
	return -1, wrong
}

// isUnforeseen reports whether earlier steps leave a value at the path that the preview could not know: any, if no
// server validated them, and else one that the server assigned.
func (c *Check) isUnforeseen(at path, wasSet bool, earlier []int) bool {
	return slices.ContainsFunc(earlier, func(i int) bool {
		s := c.step(i)
		if !s.Unvalidated && (!wasSet || s.field(c.fieldID(at)) != nil) {
			return false
		}
		for length := len(at); length > 0 && s.Action == Change; length-- {
			id := c.fieldID(at[:length])
			if slices.ContainsFunc(s.Fields, func(f stepField) bool { return f.ID == id || f.Within == id }) {
				return true
			}
		}
		return s.Action == Create
	})
}

func (s *step) field(id string) *stepField {
	if i := slices.IndexFunc(s.Fields, func(f stepField) bool { return f.ID == id }); i >= 0 {
		return &s.Fields[i]
	}
	return nil
}

// fieldFor returns the step's field of that path, or the unknown one that holds it.
func (c *Check) fieldFor(s *step, at path) *stepField {
	for length := len(at); length > 0; length-- {
		if own := s.field(c.fieldID(at[:length])); own != nil && (length == len(at) || own.isWhollyUnknown()) {
			return own
		}
	}
	return nil
}

func (c *Check) fits(s *step, own *stepField, digest string, gaps []gap, value any) bool {
	return digest == anyValue && value != nil || digest == c.valueID(s.Object, own.ID, value, gaps)
}

// setsAs reports whether a write gives a field the step's value.
func (c *Check) setsAs(s *step, own *stepField, f field) bool {
	return own.isWhollyUnknown() || c.fits(s, own, own.After, own.Gaps, f.after) ||
		f.after != nil && f.stored != nil && c.fits(s, own, own.After, own.Gaps, f.stored)
}

// wasAs reports whether a value is one that the step starts from, or leaves.
func (c *Check) wasAs(s *step, own *stepField, value any) bool {
	return own.isWhollyUnknown() || s.Action == Change && c.fits(s, own, own.Before, nil, value) ||
		c.fits(s, own, own.After, own.Gaps, value) || own.Stored != "" && c.fits(s, own, own.Stored, nil, value)
}
