package ansible

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Note is what a task of a --check run leaves for the later ones, in place of a change that it did not make.
// The controller stores it encrypted, until the run ends. It is not masked.
type Note struct {
	// Path is the note's key. A later note with that path replaces it.
	Path []string `json:"path"`
	// Public reaches every task, on any host.
	Public []byte `json:"public,omitempty"`
	// Content reaches the tasks on the controller. It also reaches those on the host that left it, unless it is Secret
	// or its task has no_log.
	Content []byte `json:"content,omitempty"`
	Secret  bool   `json:"secret,omitempty"`
	// Withheld says that there is Content, which this task did not get. One that needs it calls SetChangesIncomplete.
	Withheld bool `json:"withheld,omitempty"`
}

// notebook is a task's part in the notes of a run.
type notebook struct {
	// open says that the run has --check.
	open bool
	// earlier are the notes that came with the arguments, for a task that has no channel to ask through.
	earlier []Note

	mu    sync.Mutex
	added map[string]Note
}

// InPreview reports whether the run has --check. The task itself may still have check_mode: false.
func (t *Task) InPreview() bool { return t.root().notes.open }

// Notes returns the notes of earlier tasks whose path is, or starts with, the given one, in no order.
func (t *Task) Notes(path ...string) (found []Note, err error) {
	if t = t.root(); !t.InPreview() {
		return nil, nil
	}
	if t.notes.earlier == nil {
		var answer struct{ Notes []Note }
		line, err := t.channel.ask(frame{Recall: path})
		if err == nil {
			err = json.Unmarshal(line, &answer)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot learn what earlier tasks would have changed: %w", err)
		}
		return answer.Notes, nil
	}
	first, _ := slices.BinarySearchFunc(t.notes.earlier, path, func(n Note, path []string) int { return slices.Compare(n.Path, path) })
	for _, note := range t.notes.earlier[first:] {
		if len(note.Path) < len(path) || !slices.Equal(note.Path[:len(path)], path) {
			break
		}
		found = append(found, note)
	}
	return found, nil
}

// AddNote leaves a note for the later tasks of a --check run. In any other run it does nothing.
func (t *Task) AddNote(note Note) {
	t = t.root()
	t.notes.mu.Lock()
	defer t.notes.mu.Unlock()
	if t.InPreview() {
		t.notes.added[strings.Join(note.Path, "\x00")] = note
	}
}

func (n *notebook) start(open bool, earlier []Note) {
	slices.SortFunc(earlier, func(a, b Note) int { return slices.Compare(a.Path, b.Path) })
	n.open, n.earlier, n.added = open, earlier, map[string]Note{}
}

// frames has a frame for each note, which keeps the lines short.
func (n *notebook) frames() (frames []frame) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for note := range maps.Values(n.added) {
		frames = append(frames, frame{Note: &note})
	}
	return frames
}
