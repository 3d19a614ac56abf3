package ansible

import "slices"

// KeepsNotes reports whether the task is in check mode within a --check run.
func (t *Task) KeepsNotes() bool { return t.CheckMode && t.earlierNotes != nil }

// EarlierNotes returns what the run's earlier tasks gave to AddNote, oldest first.
func (t *Task) EarlierNotes() [][]byte { return t.earlierNotes }

// AddNote leaves a note for the run's later tasks, on any host. It is not masked, so it must hold no secret.
func (t *Task) AddNote(note []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.KeepsNotes() {
		t.notes = append(t.notes, slices.Clone(note))
	}
}
