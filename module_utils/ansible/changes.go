package ansible

import (
	"fmt"
	"maps"
	"slices"
)

// detail is how much the list may tell. It is empty if there is to be none.
type detail string

const (
	withFields  detail = "fields"
	withNames   detail = "names"
	onlyActions detail = "actions"
)

// Action is what happened to the subject of a change. The result has its number, which no masking can alter.
type Action int

// The actions. Replaced is a deletion followed by a creation.
const (
	Created Action = iota
	Updated
	Replaced
	Deleted
)

// Change is one entry in the summary of a run.
type Change struct {
	Action Action `json:"action"`
	// Title names the subject for a person, and Subject for a program. Changes with equal subjects are of one thing.
	Title   string            `json:"title,omitempty"`
	Subject map[string]string `json:"subject,omitempty"`
	// PartOf is the title of what the subject belongs to.
	PartOf string   `json:"part_of,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Fields []Field  `json:"fields,omitempty"`
	// Temporary marks the creation of something that only serves the task, such as a hook's Job.
	Temporary bool `json:"temporary,omitempty"`
	// Unvalidated marks a predicted change that whatever would judge it has not seen.
	Unvalidated bool `json:"unvalidated,omitempty"`
	// Contents is what goes with a deleted subject that holds other things.
	Contents *Contents `json:"contents,omitempty"`
}

// Contents counts objects, and names those whose loss matters most. Unlisted says what could not be counted, and why.
type Contents struct {
	Objects  int      `json:"objects"`
	Claims   []string `json:"claims"`
	Releases []string `json:"releases"`
	Unlisted []string `json:"unlisted"`
}

// Field is one value that differs. A nil side is a field that is not set.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before,omitempty"`
	After  any    `json:"after,omitempty"`
}

// changeList is a task's changes, under the task's lock.
type changeList struct {
	detail detail
	shared map[string]string
	items  []Change
	// incomplete says that the task makes changes beyond items.
	incomplete bool
	// unvalidated has the subjects that MarkUnvalidated was given, as text.
	unvalidated map[string]bool
}

// ListsChanges reports whether the run is being summarised. Without that, AddChange does nothing.
func (t *Task) ListsChanges() bool { return t.changes.detail != "" }

// ShowsChanges reports whether anyone will see what differs, as a diff or in the summary.
func (t *Task) ShowsChanges() bool { return t.DiffMode || t.ListsChanges() }

// AddChange records a change for the summary. The caller masks Secret values first.
// A task that does not SetChanged lists nothing, so a change may be added ahead of the attempt.
func (t *Task) AddChange(change Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ListsChanges() {
		t.changes.items = append(t.changes.items, change)
	}
}

// AmendChange adds a change's notes to the recorded change of the same subject, or else records it.
func (t *Task) AmendChange(change Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	items := t.changes.items
	if i := slices.IndexFunc(items, func(item Change) bool { return maps.Equal(item.Subject, change.Subject) }); i >= 0 {
		items[i].Notes = slices.Concat(change.Notes, items[i].Notes)
	} else if t.ListsChanges() {
		t.changes.items = append(t.changes.items, change)
	}
}

// MarkUnvalidated sets Unvalidated in the task's changes of a subject, also in those that are added later.
func (t *Task) MarkUnvalidated(subject map[string]string) {
	t = t.root()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changes.unvalidated == nil {
		t.changes.unvalidated = map[string]bool{}
	}
	t.changes.unvalidated[fmt.Sprintf("%q", subject)] = true
}

// HideValuesOf notes a subject whose diffs and changes must show no values. The caller chooses the key, and does the masking.
func (t *Task) HideValuesOf(key string) { t.hiddenValues.Store(key, nil) }

// HidesValuesOf reports whether HideValuesOf was given the key.
func (t *Task) HidesValuesOf(key string) bool {
	_, hidden := t.hiddenValues.Load(key)
	return hidden
}

// SetChangesIncomplete says that the task cannot list all its changes, so that no one relies on the summary alone.
func (t *Task) SetChangesIncomplete() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes.incomplete = true
}

// ShareSubject sets what the subjects of all the task's changes have in common, such as their server.
func (t *Task) ShareSubject(shared map[string]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes.shared = shared
}

// withValues returns a copy in which convert has replaced both sides of each field.
func (l changeList) withValues(convert func(any) any) changeList {
	l.items = slices.Clone(l.items)
	for i, change := range l.items {
		l.items[i].Fields = nil
		for _, field := range change.Fields {
			l.items[i].Fields = append(l.items[i].Fields, Field{field.Path, convert(field.Before), convert(field.After)})
		}
	}
	return l
}

// report is what the plan gets. It repeats that the task failed, which Ansible keeps from callbacks.
func (l changeList) report(changed, failed bool) map[string]any {
	shown := []Change{}
	if changed {
		for _, change := range l.items {
			shown = append(shown, l.shown(change))
		}
	}
	report := map[string]any{"changes": shown, "failed": failed}
	if l.incomplete {
		report["incomplete"] = true
	}
	return report
}

func (l changeList) shown(change Change) Change {
	change.Unvalidated = change.Unvalidated || l.unvalidated[fmt.Sprintf("%q", change.Subject)]
	subject := map[string]string{}
	maps.Copy(subject, l.shared)
	maps.Copy(subject, change.Subject)
	change.Subject = subject
	switch l.detail {
	case withFields:
		return change
	case withNames:
		change.Fields = nil
		return change
	case onlyActions:
	}
	return Change{Action: change.Action, Temporary: change.Temporary, Unvalidated: change.Unvalidated}
}
