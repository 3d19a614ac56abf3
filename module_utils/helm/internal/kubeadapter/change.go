package kubeadapter

import (
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// Title is how diffs and the summary of a run name the release.
func (t Target) Title() string { return "release " + t.Namespace + "/" + t.Name }

// Change is the release's entry in the summary of a run.
func (t Target) Change(action ansible.Action) ansible.Change {
	subject := map[string]string{"type": "release", "group": "", "kind": "", "namespace": t.Namespace, "name": t.Name}
	return ansible.Change{Action: action, Title: t.Title(), Subject: subject}
}

// RecordObject puts the change of one of the release's objects on the task. Nil is a missing object, and the note may be empty.
func (t Target) RecordObject(ref kube.Ref, note string, before, after map[string]any, hidden diff.Hidden) {
	header, change := ref.String(), ref.Change(diff.ActionOf(before, after))
	change.PartOf = t.Title()
	if note != "" {
		header, change.Notes = header+" ("+note+")", []string{note}
	}
	diff.Record(t.Task, change, diff.Objects(header, before, after, hidden))
}
