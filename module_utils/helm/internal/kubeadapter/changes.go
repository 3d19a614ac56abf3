package kubeadapter

import (
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// NotContent are the fields that no manifest sets.
var NotContent = diff.Hidden{{"status"}, {"metadata", "managedFields"}}

// changeList is what a task has done to objects, or in check mode would have. Objects that are written side by side only read it.
type changeList struct {
	byKey map[string]*objectChange
	// unreported are in the order of their first write.
	unreported []*objectChange
	// kinds are those that the written CRDs serve.
	kinds      []kube.Resource
	waitFailed bool
}

// objectChange leads from an object before the task's first write to the one after its last.
type objectChange struct {
	reconcile.Outcome
	// definition is the manifest's.
	definition         *kube.Object
	isHook, wasDeleted bool
	// unanswered says that a write may have been made, of which After shows nothing.
	unanswered bool
}

func (l *changeList) has(ref kube.Ref) bool { return l.byKey[KeyOf(ref)] != nil }

// noteOutcome takes what one write or delete did, also beside an error.
func (c *Cluster) noteOutcome(outcome reconcile.Outcome, definition *kube.Object, isHook bool, err error) {
	if err == nil && outcome.Method != "" {
		c.remember(outcome.Ref, outcome.After)
	}
	if !outcome.Changed {
		return
	}
	if !c.Task.CheckMode {
		c.Task.SetChanged()
	}
	l, key := c.changes, KeyOf(outcome.Ref)
	change := l.byKey[key]
	if change == nil {
		change = &objectChange{Outcome: outcome}
		l.byKey[key], l.unreported = change, append(l.unreported, change)
	}
	change.Method, change.After = outcome.Method, outcome.After
	change.definition, change.isHook, change.unanswered = definition, isHook, err != nil
	change.wasDeleted = change.wasDeleted || outcome.Method == reconcile.MethodDelete
	if crd := kube.ReadCRD(outcome.After); crd != nil {
		l.kinds = append(l.kinds, crd.Served...)
	}
}

// ReportChanges puts the changes since its last call on the task, and returns how many it shows.
func (c *Cluster) ReportChanges() (shown int) {
	for _, change := range c.changes.unreported {
		if c.Task.ShowsChanges() && c.report(*change) {
			shown++
		}
	}
	c.changes.unreported = nil
	return shown
}

// report leaves out an object that has ended as it began, as after atomic's undoing.
func (c *Cluster) report(change objectChange) (shown bool) {
	outcome := change.Outcome
	temporary := change.isHook && (runs(outcome.Ref) || outcome.Before == nil && outcome.After == nil)
	switch {
	case temporary:
		outcome = reconcile.Outcome{Ref: outcome.Ref}
		// After a failure the message has what matters of a hook, with the release's values masked.
		if !c.changes.waitFailed {
			outcome.After = change.definition
		}
	case change.wasDeleted && outcome.Before != nil && outcome.After != nil && change.isHook:
		outcome = outcome.AsReplacement(change.definition, "it is a hook")
	case change.wasDeleted && outcome.Before != nil && outcome.After != nil:
		outcome = outcome.AsReplacement(change.definition, "it was deleted, and then put back")
	case !change.unanswered && !diff.Changed(kube.Content(outcome.Before), kube.Content(outcome.After), NotContent):
		return false
	}
	listed, difference := outcome.Describe(NotContent, c.Task.CheckMode)
	listed.Temporary = temporary
	task := c.Task
	// The namespace that create_namespace makes outlasts the release.
	if !outcome.Ref.IsNamespace() || change.isHook || change.Before != nil || manifests.ReleaseOf(change.definition) != "" {
		listed.PartOf = c.Title()
	} else if c.NamespaceTask != nil {
		task = c.NamespaceTask
		task.SetChanged()
	}
	if difference == nil {
		task.AddChange(listed)
		return true
	}
	if change.isHook && listed.Action != ansible.Replaced {
		difference.BeforeHeader, difference.AfterHeader = difference.BeforeHeader+" (hook)", difference.AfterHeader+" (hook)"
	}
	diff.Record(task, listed, c.Mask.Diff(*difference))
	return true
}

// Title is how diffs and the summary of a run name the release.
func (t Target) Title() string { return "release " + t.Namespace + "/" + t.Name }

// Change is the release's entry in the summary of a run.
func (t Target) Change(action ansible.Action) ansible.Change {
	subject := map[string]string{"type": "release", "group": "", "kind": "", "namespace": t.Namespace, "name": t.Name}
	return ansible.Change{Action: action, Title: t.Title(), Subject: subject}
}

// RecordObject puts the change of one of the release's objects on the task. Nil is a missing object, and the note may be empty.
func (t Target) RecordObject(ref kube.Ref, note string, before, after *kube.Object) {
	header, change := ref.String(), ref.Change(diff.ActionOf(kube.Content(before), kube.Content(after)))
	change.PartOf = t.Title()
	if note != "" {
		header, change.Notes = header+" ("+note+")", []string{note}
	}
	diff.Record(t.Task, change, t.Mask.Diff(diff.Objects(header, kube.Content(before), kube.Content(after), NotContent)))
}
