package reconcile

import (
	"reflect"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// warnOfKept warns of the fields that a patch removes, by a null or an empty list, and that are still as they were.
func (o Outcome) warnOfKept(task *ansible.Task, patch map[string]any) {
	asked := nested.With(patch, editableMetadata(patch), "metadata")
	// These have a warning of their own.
	delete(asked, "status")
	if o.Ref.Is("", "Namespace") {
		asked = nested.Without(asked, "spec", "finalizers")
	}
	kept := keptFields(nil, asked, kube.Content(o.Before), kube.Content(o.After))
	if kept != nil {
		task.Warn("%s: the task removes %s, but the server kept the value or set it again. In a patch an empty list removes nothing, so use null; "+
			"if the server or a webhook insists on the value, take it out of the task.", o.Ref, nameFields(kept))
	}
}

func keptFields(at path, patch, before, after map[string]any) (kept []string) {
	for field, value := range patch {
		list, isList := value.([]any)
		removes := value == nil || isList && len(list) == 0
		if removes && !isZero(before[field]) && reflect.DeepEqual(before[field], after[field]) {
			kept = append(kept, strings.Join(at.with(field), "."))
		}
		kept = append(kept, keptFields(at.with(field), nested.Map(value), nested.Map(before, field), nested.Map(after, field))...)
	}
	return kept
}

// removals returns a patch with a null for each field of before that expected lacks or has emptied.
func removals(before, expected map[string]any) map[string]any {
	patch := map[string]any{}
	for field := range before {
		list, isList := expected[field].([]any)
		if inner := nested.Map(expected, field); inner != nil {
			patch[field] = removals(nested.Map(before, field), inner)
		} else if expected[field] == nil || isList && len(list) == 0 {
			patch[field] = nil
		}
	}
	return patch
}

// editableMetadata returns those fields of an object's metadata that it has and that a user may write.
func editableMetadata(object map[string]any) map[string]any {
	metadata := map[string]any{}
	for _, field := range []string{"labels", "annotations", "finalizers", "ownerReferences"} {
		if value, given := nested.Map(object, "metadata")[field]; given {
			metadata[field] = value
		}
	}
	return metadata
}
