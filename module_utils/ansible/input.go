package ansible

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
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

// Attachment is a file that the controller decrypted or rendered. It never touches a disk here.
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
	args, err := t.parseArgs(data)
	if err != nil {
		return nil, fmt.Errorf("the module's arguments are not a usable JSON object: %w", err)
	}
	return args, nil
}

func (t *Task) parseArgs(data []byte) (map[string]any, error) {
	args, err := decodeObject(data)
	if err != nil {
		return nil, err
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
	if encoded, ok := args[envelopeKey].(string); ok {
		return t.openEnvelope(encoded)
	}
	for key := range args {
		if strings.HasPrefix(key, "_ansible_") {
			delete(args, key)
		}
	}
	return args, nil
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
