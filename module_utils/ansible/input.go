package ansible

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"kubego/module_utils/text"
)

const maxArgumentBytes = 256 << 20

// envelopeKey carries the envelope of a task that has no channel, in base64 because Ansible rewrites certain words
// in a launcher's text. In that task's result it carries the frames.
const envelopeKey = "_kubego"

// envelope is what the action plugin tells a task: see plugins/plugin_utils/runtime/envelope.py.
type envelope struct {
	Module string `json:"module"`
	// Args are the options. Without them, those beside the envelope count.
	Args        json.RawMessage         `json:"args"`
	Attachments map[string][]Attachment `json:"attachments"`
	// Changes asks for a list of the task's changes.
	Changes detail `json:"changes"`
	// Preview says that the run has --check. Notes are then those of its earlier tasks, if there is no channel.
	Preview bool   `json:"preview"`
	Notes   []Note `json:"notes"`
	// Review is for the task's Reviewer.
	Review json.RawMessage `json:"review"`
	// Progress asks for the lines of Task.Progress.
	Progress bool `json:"progress"`
	// StopAfter is the number of seconds until the timeout of a remote task, or 0.
	StopAfter float64 `json:"stop_after"`
	// Async says that the task outlasts its channel.
	Async bool `json:"async"`
}

// Attachment is a file that the controller decrypted or rendered. The module keeps it in memory.
type Attachment struct {
	Path string `json:"path"`
	Data []byte `json:"data"`
}

// ReadArgs reads an arguments file, or standard input for "-". It keeps Ansible's own keys for the
// task and returns the options.
func (t *Task) ReadArgs(path string) (map[string]any, error) {
	source := os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the module's arguments: %w", err)
		}
		defer file.Close()
		source = file
	}
	data, err := text.ReadAll(source, maxArgumentBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module's arguments: %w", err)
	}
	return t.parseArgs(data)
}

func (t *Task) parseArgs(data []byte) (map[string]any, error) {
	args, err := decodeObject(data)
	if err != nil {
		return nil, unusable(err)
	}
	flag := func(key string) bool {
		word, _ := scalarText(args[key])
		set, _ := parseBool(word)
		return set
	}
	t.CheckMode, t.DiffMode = flag("_ansible_check_mode"), flag("_ansible_diff")
	if name, ok := args["_ansible_module_name"].(string); ok {
		t.name = name
		// The action plugin runs a module by its full name, however the task spells it.
		if parts := strings.Split(name, "."); len(parts) == 3 {
			t.collection = parts[0] + "." + parts[1]
		}
	}
	t.noLog = flag("_ansible_no_log")
	// Before ansible-core 2.21 the key is missing, and every result has invocation.
	t.noInvocation = args["_ansible_inject_invocation"] != nil && !flag("_ansible_inject_invocation")
	inner := &envelope{}
	if path, ok := args[channelKey].(string); ok {
		if inner, err = t.openChannel(path); err != nil {
			return nil, fmt.Errorf("cannot read the module's arguments: %w", err)
		}
	} else if encoded, ok := args[envelopeKey].(string); ok {
		if data, err = base64.StdEncoding.DecodeString(encoded); err == nil {
			err = decodeEnvelope(data, inner)
		}
		if err != nil {
			return nil, unusable(err)
		}
	}
	t.adopt(inner)
	if inner.Args == nil {
		maps.DeleteFunc(args, func(key string, _ any) bool { return key == envelopeKey || strings.HasPrefix(key, "_ansible_") })
	} else if args, err = decodeObject(inner.Args); err != nil {
		return nil, unusable(err)
	}
	return args, nil
}

func unusable(err error) error {
	return fmt.Errorf("the module's arguments are not a usable JSON object: %w", err)
}

func decodeEnvelope(data []byte, into any) error {
	if err := text.CheckJSONDepth(data); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (t *Task) adopt(e *envelope) {
	if t.hasActionPlugin = e.Module != ""; t.hasActionPlugin {
		t.name = e.Module
	}
	t.attachments, t.changes.detail = e.Attachments, e.Changes
	t.notes.start(e.Preview, e.Notes)
	t.review.request = e.Review
	if e.StopAfter > 0 && t.interrupt != nil {
		time.AfterFunc(time.Duration(e.StopAfter*float64(time.Second)), func() { t.interrupt(errTaskEnded) })
	}
	if e.Progress && !t.noLog {
		t.reportProgress()
	}
}

func decodeObject(data []byte) (map[string]any, error) {
	value, err := decodeJSON(data)
	if err != nil {
		return nil, err
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("they are null, a list or a single value")
	}
	return object, nil
}
