package kube

import "kubego/module_utils/ansible"

// HideValues is for an object that comes from a vaulted file. The task's diffs, its part of the plan and its refusals then
// tell only which fields change, as they do for a Secret. A ref without a name stands for all objects of its kind.
func HideValues(task *ansible.Task, ref Ref) {
	if !ref.Is("", "Secret") {
		task.HideValuesOf(valuesKey(ref.Group, ref.Plural, ref.Name))
		task.SensitiveIfHolds(`"kind":"` + ref.Kind + `"`)
	}
}

// HidesValues reports whether HideValues covers an object.
func HidesValues(task *ansible.Task, ref Ref) bool {
	return hidesValues(task, ref.Group, ref.Plural, ref.Name)
}

func hidesValues(task *ansible.Task, group, plural, name string) bool {
	return task.HidesValuesOf(valuesKey(group, plural, name)) || task.HidesValuesOf(valuesKey(group, plural, ""))
}

// valuesKey has no namespace, because a delete by a selector may reach into all of them.
func valuesKey(group, plural, name string) string { return group + "/" + plural + "/" + name }
