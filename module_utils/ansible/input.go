package ansible

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"kubego/module_utils/text"
)

const maxArgumentBytes = 256 << 20

// envelopeKey carries the action plugin's payload, in base64 because Ansible rewrites certain words
// in a launcher's text.
const envelopeKey = "_kubego"

type envelope struct {
	Module      string                  `json:"module"`
	Args        json.RawMessage         `json:"args"`
	Attachments map[string][]Attachment `json:"attachments"`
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
	}
	if wanted, ok := args[changesKey].(string); ok {
		t.changes.detail = detail(wanted)
		delete(args, changesKey)
	}
	if path, ok := args[pipeKey].(string); ok {
		if args[envelopeKey], err = t.receiveEnvelope(path, flag(asyncKey), flag("_ansible_no_log")); err != nil {
			return nil, fmt.Errorf("cannot read the module's arguments: %w", err)
		}
	}
	if encoded, ok := args[envelopeKey].(string); ok {
		if args, err = t.openEnvelope(encoded); err != nil {
			return nil, unusable(err)
		}
		return args, nil
	}
	maps.DeleteFunc(args, func(key string, _ any) bool { return strings.HasPrefix(key, "_ansible_") })
	return args, nil
}

func unusable(err error) error {
	return fmt.Errorf("the module's arguments are not a usable JSON object: %w", err)
}

func (t *Task) openEnvelope(encoded string) (map[string]any, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	if err := text.CheckJSONDepth(data); err != nil {
		return nil, err
	}
	var inner envelope
	if err := json.Unmarshal(data, &inner); err != nil {
		return nil, err
	}
	if inner.Module != "" {
		t.name = inner.Module
	}
	t.attachments = inner.Attachments
	if inner.Args == nil {
		return nil, nil
	}
	return decodeObject(inner.Args)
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
