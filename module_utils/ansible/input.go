package ansible

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	Args        map[string]any          `json:"args"`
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
	var args map[string]any
	if err := decodeJSON(data, &args); err != nil {
		return nil, err
	}
	if args == nil {
		return nil, errors.New("they are null")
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
	var inner envelope
	if err := decodeJSON(data, &inner); err != nil {
		return nil, err
	}
	if inner.Module != "" {
		t.name = inner.Module
	}
	t.attachments = inner.Attachments
	return inner.Args, nil
}

func decodeJSON(data []byte, target any) error {
	if err := text.CheckJSONDepth(data); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the first value")
	}
	return nil
}
