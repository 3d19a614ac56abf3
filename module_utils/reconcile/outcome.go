package reconcile

import (
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/review"
)

// Method is how an object was written. Results show it as `method`.
type Method string

// The methods. MethodUpdate is a patch, and MethodRecreate a delete and then a create.
const (
	MethodCreate   Method = "create"
	MethodUpdate   Method = "update"
	MethodReplace  Method = "replace"
	MethodApply    Method = "apply"
	MethodRecreate Method = "recreate"
	MethodDelete   Method = "delete"
)

// Outcome is what happened to one object, or would.
type Outcome struct {
	Ref kube.Ref
	// Method is empty if there was nothing to try.
	Method Method
	// Subresource is the one that was written, if any.
	Subresource string
	// Before and After are nil where the object does not exist.
	Before, After *kube.Object
	// Response is the server's answer to a delete.
	Response *kube.Object
	// Changed is also set beside an error, if something was or may have been written.
	Changed bool
	// Succeeds says that the object was created after one of its name had ended, which was being deleted already.
	Succeeds bool

	// replacement is set for a recreation.
	replacement *replacement
	// contents is set for the deletion of a namespace or a CRD, if there is to be a plan.
	contents *ansible.Contents
}

// Record puts a change and its difference on the task, and returns that difference in diff mode.
func (o Outcome) Record(task *ansible.Task, hidden diff.Hidden) *ansible.Diff {
	if !o.Changed {
		return nil
	}
	task.SetChanged()
	review.Of(task).Hide(hidden)
	if !task.ShowsChanges() {
		return nil
	}
	change, difference := o.Describe(hidden, task.CheckMode)
	if difference == nil {
		task.AddChange(change)
		return nil
	}
	if kube.HidesValues(task, o.Ref) {
		*difference = diff.WithoutValues(*difference)
	}
	diff.Record(task, change, *difference)
	if !task.DiffMode {
		return nil
	}
	return difference
}

// Describe returns the change, and its difference. That is nil if neither side is known.
func (o Outcome) Describe(hidden diff.Hidden, checkMode bool) (ansible.Change, *ansible.Diff) {
	change := o.Ref.Change(diff.ActionOf(kube.Content(o.Before), kube.Content(o.After)))
	if o.Method == MethodDelete {
		change.Action = ansible.Deleted // also if the answer was lost, which leaves After as it was
		change.Contents = o.contents
	}
	switch {
	case o.Before == nil && o.After == nil:
		return change, nil
	case o.replacement != nil && o.After != nil:
		change.Action, change.Notes = ansible.Replaced, []string{o.replacement.reason}
		return change, new(o.replacement.diff(o, hidden, checkMode))
	}
	return change, new(diff.Objects(o.Ref.String(), kube.Content(o.Before), kube.Content(o.After), hidden))
}
