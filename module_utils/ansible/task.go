package ansible

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"kubego/module_utils/text"
)

// Task is one run of a module. What is recorded on it reaches the result even if the module then
// fails, panics or is killed. Its methods are safe for concurrent use.
type Task struct {
	// CheckMode forbids every write.
	CheckMode bool
	// DiffMode says that the user asked for diffs. Without it AddDiff does nothing.
	DiffMode bool

	name        string
	collection  string
	given       map[string]bool
	givenAsNull map[string]bool
	attachments map[string][]Attachment
	// interrupt ends the context of a module, as a signal does.
	interrupt context.CancelCauseFunc
	progress  progress
	channel   channel
	notes     notebook
	review    reviewState
	// hiddenValues has what HideValuesOf was given.
	hiddenValues sync.Map

	// whole and title are set for a Part.
	whole *Task
	title string

	hasActionPlugin, noLog, noInvocation, sensitive bool

	mu             sync.Mutex
	changed        bool
	parts          []*Task
	invocation     boundStruct
	warnings       []string
	warned         map[string]bool
	deprecations   []deprecationNotice
	diffs          []Diff
	changes        changeList
	secrets        []string
	concealed      valueFinder
	sensitiveTexts []string
	// secretNumbers are apart from secrets, so that the password "8080" leaves a port as it is.
	secretNumbers map[float64]bool
}

// Diff is one before and after. Each side is text, a map or nil.
type Diff struct {
	Before       any    `json:"before"`
	After        any    `json:"after"`
	BeforeHeader string `json:"before_header,omitempty"`
	AfterHeader  string `json:"after_header,omitempty"`
}

// NewTask starts a task whose errors use the given name.
func NewTask(name string) *Task {
	return &Task{name: name, given: map[string]bool{}, givenAsNull: map[string]bool{}, warned: map[string]bool{}}
}

// SetChanged records that the task changed something, or would. Call it as soon as that is so.
func (t *Task) SetChanged() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = true
}

// Changed reports whether SetChanged has been called.
func (t *Task) Changed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.changed
}

// Warn adds a warning, once.
func (t *Task) Warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.warned[warning] {
		t.warned[warning] = true
		t.warnings = append(t.warnings, warning)
	}
}

// Warnings returns the warnings so far, masked, for a command that renders no result.
func (t *Task) Warnings() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.maskedWarnings()
}

func (t *Task) maskedWarnings() []string {
	warnings := make([]string, len(t.warnings))
	for i, warning := range t.warnings {
		warnings[i] = t.scrub(warning)
	}
	return warnings
}

// AddDiff records a difference, in diff mode. The caller masks Secret values first.
func (t *Task) AddDiff(diff Diff) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.DiffMode {
		t.diffs = append(t.diffs, diff)
	}
}

// Given reports whether the user set an option, directly or through its variable.
// A sub-option is named "parent.child", and in a list counts if any item has it.
func (t *Task) Given(option string) bool { return t.given[option] }

// GivenAsNull reports whether the task has the option with a null value, which otherwise counts as unset.
func (t *Task) GivenAsNull(option string) bool { return t.givenAsNull[option] }

// Attachments returns what the controller rendered for a template option.
func (t *Task) Attachments(option string) []Attachment { return t.attachments[option] }

// Vaulted returns the plain content of a file that the controller decrypted.
func (t *Task) Vaulted(path string) ([]byte, bool) {
	files := t.attachments["vault"]
	if i := slices.IndexFunc(files, func(file Attachment) bool { return filepath.Clean(file.Path) == filepath.Clean(path) }); i >= 0 {
		return files[i].Data, true
	}
	return nil, false
}

// IsVaulted reports a file that the controller decrypted, or a template that it decrypted and rendered.
func (t *Task) IsVaulted(path string) bool {
	_, decrypted := t.Vaulted(path)
	return decrypted || slices.ContainsFunc(t.attachments["vaulted_templates"], func(file Attachment) bool { return file.Path == path })
}

// ReadFile reads a text file of at most limit bytes that an option names, vaulted or not, as UTF-8.
func (t *Task) ReadFile(path string, limit int64) ([]byte, error) {
	if data, ok := t.Vaulted(path); ok {
		return text.Decode(data)
	}
	return text.ReadFile(path, limit)
}
