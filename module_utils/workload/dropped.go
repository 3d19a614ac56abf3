package workload

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// effect sorts the fields that a patch set out to change by what the server's answer has in them.
// A field that holds some third value, as when a webhook rewrites an image, is in neither list.
type effect struct{ applied, dropped []string }

// compare adds the fields at and below path. With replace, a field that the patch lacks is meant to be removed.
func (e *effect) compare(path string, patch, before, after any, replace bool) {
	fields, isMap := patch.(map[string]any)
	items, _ := patch.([]any)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	switch {
	case isMap:
		oldFields, _ := before.(map[string]any)
		newFields, _ := after.(map[string]any)
		replace = replace || fields["$patch"] == "replace"
		keys := slices.Collect(maps.Keys(fields))
		if replace {
			keys = slices.AppendSeq(keys, maps.Keys(oldFields))
		}
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if key != "$patch" {
				e.compare(strings.TrimPrefix(path+"."+key, "."), fields[key], oldFields[key], newFields[key], replace)
			}
		}
	case len(items) > 0 && len(items) == len(oldItems) && len(items) == len(newItems):
		for i := range items {
			e.compare(fmt.Sprintf("%s[%d]", path, i), items[i], oldItems[i], newItems[i], true)
		}
	case reflect.DeepEqual(patch, before):
	case reflect.DeepEqual(after, before):
		e.dropped = append(e.dropped, path)
	case reflect.DeepEqual(after, patch):
		e.applied = append(e.applied, path)
	}
}

// checkStored fails if the server accepted a patch but stored none of its changes to the spec, and warns
// if it dropped some of the patch.
func checkStored(task *ansible.Task, change Change) error {
	if change.Patch == nil || change.Before == nil || change.After == nil {
		return nil
	}
	var e effect
	e.compare("", change.Patch, change.Before.Object, change.After.Object, false)
	if e.dropped == nil {
		return nil
	}
	message := fmt.Sprintf("%s: the server accepted the write but left %s unchanged; look for an admission webhook or policy that resets it",
		change.Ref, strings.Join(e.dropped, ", "))
	inSpec := func(path string) bool { return strings.HasPrefix(path, "spec.") }
	if slices.ContainsFunc(e.dropped, inSpec) && !slices.ContainsFunc(e.applied, inSpec) {
		return errors.New(message)
	}
	task.Warn("%s.", message)
	return nil
}
