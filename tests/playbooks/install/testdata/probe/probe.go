// Package probe reports what the action plugin gave it.
//
// It uses what the example's modules do not: a vaulted file, a template, progress and a change for the plan.
package probe

import (
	"context"
	"os"
	"time"

	"kubego/module_utils/ansible"
)

// Module is probe.
var Module = ansible.Define(ansible.Spec{Name: "probe"}, run)

type options struct {
	// A file to read.
	Src string `opt:"src,vault"`
	// A template to render.
	Template string `opt:"template,template"`
	// A file to wait for.
	Await string `opt:"await"`
	// Something to list as deleted.
	Deleted string `opt:"deleted"`
}

type result struct {
	// The text of the file, or of the template.
	Text string `json:"text"`
	// The user who ran the module.
	UID int `json:"uid"`
	// The path of the binary.
	Binary string `json:"binary"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var text []byte
	if o.Src != "" {
		text, err = task.ReadFile(o.Src, 1<<20)
	}
	for _, rendered := range task.Attachments("template") {
		text = rendered.Data
	}
	if o.Deleted != "" {
		task.SetChanged()
		task.AddChange(ansible.Change{Action: ansible.Deleted, Title: o.Deleted, Subject: map[string]string{"name": o.Deleted}})
	}
	if o.Await != "" {
		defer task.Progress(time.Hour, func(context.Context) string { return "the file is not there yet" })()
		for _, err := os.Stat(o.Await); err != nil && ctx.Err() == nil; _, err = os.Stat(o.Await) {
			time.Sleep(50 * time.Millisecond)
		}
	}
	return &result{Text: string(text), UID: os.Geteuid(), Binary: binary}, err
}
