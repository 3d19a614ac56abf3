package ansible

import (
	"bytes"
	"context"
)

// Input is what Ansible gives a module for one task.
type Input struct {
	// Args are the task's options. They pass through JSON, as a playbook's do.
	Args                map[string]any
	CheckMode, DiffMode bool
	// Attachments are the rendered files of each template option, by its name, and under "vault" the decrypted files.
	Attachments map[string][]Attachment
}

// Run runs one task in this process, and returns the JSON that Ansible would get. Tests call it through package ansibletest.
func (m Module) Run(ctx context.Context, input Input) ([]byte, error) {
	task := NewTask(m.spec.Name)
	task.CheckMode, task.DiffMode, task.attachments = input.CheckMode, input.DiffMode, input.Attachments
	result, failure := supervise(ctx, stopGrace, func() (any, error) {
		data, err := marshal(input.Args)
		if err != nil {
			return nil, unusable(err)
		}
		decoded, err := decodeJSON(data)
		if err != nil {
			return nil, unusable(err)
		}
		values, _ := decoded.(map[string]any)
		return bindAndRun(ctx, m, task, values)
	})
	var out bytes.Buffer
	err := m.print(&out, task, result, failure)
	return out.Bytes(), err
}
