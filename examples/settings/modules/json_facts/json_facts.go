// Package jsonfacts returns a JSON file's content as facts.
//
// Later tasks find it in `ansible_facts.settings`.
package jsonfacts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"kubego/module_utils/ansible"
)

// Module is json_facts.
var Module = ansible.Define(ansible.Spec{Name: "json_facts", Group: "settings"}, run)

const maxBytes = 16 << 20

type options struct {
	// The file, which holds one object, in at most 16 MiB. If it does not exist, the task warns and finds no settings.
	Path string `opt:"path,required,path"`
}

type facts struct {
	// The file's content.
	Settings map[string]json.RawMessage `json:"settings"`
}

func run(_ context.Context, task *ansible.Task, o *options) (*ansible.Facts[facts], error) {
	data, err := task.ReadFile(o.Path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		task.Warn("%s does not exist, so there are no settings.", o.Path)
	} else if err != nil {
		return nil, err
	}
	// A raw value keeps every digit of its numbers.
	settings := map[string]json.RawMessage{}
	if len(bytes.TrimSpace(data)) > 0 {
		if err := json.Unmarshal(data, &settings); err != nil || settings == nil {
			return nil, errors.Join(fmt.Errorf("%s does not hold a JSON object", o.Path), err)
		}
	}
	return &ansible.Facts[facts]{Facts: facts{Settings: settings}}, nil
}
