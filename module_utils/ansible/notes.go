package ansible

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

// Notes pass from each task of a --check run to the later ones, one to a line. The action plugin
// attaches those so far, and takes the new ones out of the result.
const (
	notesAttachment = "run notes"
	notesKey        = "_kubego_notes"
)

// KeepsNotes reports whether the task is in check mode within a --check run.
func (t *Task) KeepsNotes() bool { return t.CheckMode && len(t.attachments[notesAttachment]) > 0 }

// EarlierNotes returns what the run's earlier tasks gave to AddNote, oldest first.
func (t *Task) EarlierNotes() [][]byte {
	if !t.KeepsNotes() {
		return nil
	}
	return bytes.FieldsFunc(t.attachments[notesAttachment][0].Data, func(r rune) bool { return r == '\n' })
}

// AddNote leaves one line for the run's later tasks, on any host. It is not masked, so it must hold no secret.
func (t *Task) AddNote(line []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.KeepsNotes() {
		t.notes = append(append(t.notes, line...), '\n')
	}
}

// withNotes adds the notes to a rendered result. It comes after masking, which could corrupt them.
func (t *Task) withNotes(result []byte) []byte {
	if len(t.notes) == 0 {
		return result
	}
	return fmt.Appendf(nil, `{"%s":"%s",%s`, notesKey, base64.StdEncoding.EncodeToString(t.notes), result[1:])
}
