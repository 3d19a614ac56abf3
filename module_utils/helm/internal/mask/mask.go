// Package mask keeps a release's hidden values out of its diffs: those of vaulted files, and those at the paths in hidden_fields.
package mask

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/valuemap"
)

// Mask collects what to hide. The zero value hides nothing. It is not safe for concurrent use.
type Mask struct {
	// fields are paths both in the values and in each object, and unmatched those of them that have led nowhere so far.
	fields    diff.Hidden
	unmatched []field
	// vaulted has, by keyOf, the paths that the task's vaulted files set.
	vaulted map[string]bool
	// given are the task's own values.
	given map[string]any
	texts finder
}

type field struct {
	text string
	path []string
}

func keyOf(path []string) string { return strings.Join(path, "\x00") }

// AddFields takes the option hidden_fields.
func (m *Mask) AddFields(texts []string) (err error) {
	m.fields, err = diff.ParseHidden(texts)
	for i, path := range m.fields {
		m.unmatched = append(m.unmatched, field{texts[i], path})
	}
	return err
}

// AddVaulted hides the values of a vaulted file, and what any revision has at their paths.
func (m *Mask) AddVaulted(values map[string]any) {
	if m.vaulted == nil {
		m.vaulted = map[string]bool{}
	}
	// A list counts as one value, since its items may have had other places.
	m.hide(values, func(path []string, value any) bool {
		if _, isSwitch := value.(bool); isSwitch || nested.Map(value) != nil {
			return false
		}
		m.vaulted[keyOf(path)] = true
		return true
	})
}

// AddGiven takes all of the task's values. It must come before the revisions.
func (m *Mask) AddGiven(values map[string]any) {
	m.given = valuemap.AsStored(values)
	m.hide(m.given, m.isHidden)
}

// AddHistory hides what the revisions, newest first, have at the hidden paths, and what was hidden when they were made.
// Any of them may have left a value in a live object.
func (m *Mask) AddHistory(history []*release.Release) {
	labelled := false
	for _, revision := range history {
		recorded := fingerprint.HiddenIn(revision)
		labelled = labelled || recorded != nil
		m.addRevision(revision, recorded)
		// Without a label, a value that the task has dropped may have been in its vaulted file.
		if m.vaulted != nil && !labelled {
			m.hide(revision.Config, func(path []string, _ any) bool { return valueAt(m.given, path) == nil })
		}
	}
}

// AddNew is AddHistory for the revision that an install or upgrade is about to store, which it also labels.
// The revision may have kept values of base, which is nil for an install.
func (m *Mask) AddNew(revision, base *release.Release) {
	var recorded *fingerprint.Paths
	if base != nil {
		recorded = fingerprint.HiddenIn(base)
	}
	m.addRevision(revision, recorded).Label(revision)
}

func (m *Mask) addRevision(revision *release.Release, recorded *fingerprint.Paths) (hidden *fingerprint.Paths) {
	hidden = &fingerprint.Paths{}
	if len(m.fields) == 0 && m.vaulted == nil && recorded == nil {
		return hidden
	}
	m.hide(valuemap.AsStored(revision.Config), func(path []string, value any) bool {
		// What the task gives in the open is no longer a secret.
		hides := m.isHidden(path, value) || recorded.Has(path) && !reflect.DeepEqual(value, valueAt(m.given, path))
		if hides {
			hidden.Add(path)
		}
		return hides
	})
	if revision.Chart != nil {
		for _, path := range m.fields {
			if valueAt(revision.Config, path) == nil {
				m.texts.add(valueAt(revision.Chart.Values, path))
			}
		}
		m.noteMatches(revision.Chart.Values)
	}
	m.noteMatches(revision.Config)
	if len(m.unmatched) > 0 {
		objects, _ := manifests.Parse(revision.Manifest + "\n" + manifests.OfHooks(revision.Hooks)) // one that does not parse is never stored
		for _, object := range objects {
			m.noteMatches(object.Object)
		}
	}
	return hidden
}

func (m *Mask) isHidden(path []string, _ any) bool { return m.vaulted[keyOf(path)] || m.isField(path) }

func (m *Mask) isField(path []string) bool {
	return slices.ContainsFunc(m.fields, func(hidden []string) bool { return slices.Equal(hidden, path) })
}

// hide adds the outermost values that picks takes.
func (m *Mask) hide(values map[string]any, picks func(path []string, value any) bool) {
	var visit func(path []string, value any)
	visit = func(path []string, value any) {
		if len(path) > 0 && picks(path, value) {
			m.texts.add(value)
			return
		}
		for key, inner := range nested.Map(value) {
			visit(append(path, key), inner)
		}
		for i, item := range nested.Get[[]any](value) {
			visit(append(path, strconv.Itoa(i)), item)
		}
	}
	visit(nil, values)
}

func valueAt(value any, path []string) any {
	for _, key := range path {
		list := nested.Get[[]any](value)
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			value = nested.Map(value)[key]
		}
	}
	return value
}

func (m *Mask) noteMatches(tree any) {
	m.unmatched = slices.DeleteFunc(m.unmatched, func(f field) bool { return valueAt(tree, f.path) != nil })
}

// Unmatched lists the paths of hidden_fields that are in no revision's values or objects, and in no diff.
func (m *Mask) Unmatched() (texts []string) {
	for _, f := range m.unmatched {
		texts = append(texts, f.text)
	}
	return texts
}
