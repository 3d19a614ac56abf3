package reconcile

import (
	"reflect"
	"slices"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// The server answers 200 to a write of which it has dropped a part: a status, a CSR's approval, a
// field whose feature is off, a value that a webhook put back. Only its answer shows that.

// Expectation is what a write asked for.
type Expectation struct {
	// Definition is the whole object, or the part of it that was sent.
	Definition map[string]any
	// Saved says that it was read from a server, so that its status asks for nothing.
	Saved bool
	// Patching says that the task means to edit an existing object, so that a status does.
	Patching bool
	// AllowUnknown says that the user does not want to hear of fields that the server does not know.
	AllowUnknown bool
}

// WarnOfDropped warns of what the write asked for and the server's answer lacks.
func (o Outcome) WarnOfDropped(task *ansible.Task, asked Expectation) {
	// Reviews have no UID and store nothing, and a ProjectRequest is answered with a Project.
	if o.After == nil || o.After.GetUID() == "" || o.Ref.IsProjectRequest() {
		return
	}
	// Most objects of a large task are unchanged, and are spared the copy of their definition.
	nothingSent, beingDeleted := o.After == o.Before, o.After.GetDeletionTimestamp() != nil
	if beingDeleted && !asked.Patching {
		task.Warn("%s: it is being deleted. Run the task again once it has gone.", o.Ref)
	}
	if nothingSent && !beingDeleted && !asked.Patching && o.Subresource == "" {
		return
	}
	sent, err := normalized(o.Ref, &kube.Object{Object: asked.Definition})
	if err != nil {
		return // it could not have been sent
	}
	definition, before := withEncodedStringData(sent.Object), kube.Content(o.Before)
	eachPlaceholder(o.Ref.Resource, definition, nil, func(p pair, field string) { delete(p.desired, field) })
	if o.Subresource != "" {
		o.warnOfUnwritten(task, definition, asked.AllowUnknown)
		return
	}
	// In a whole manifest, a null or an empty list asks only for the default.
	if asked.Patching {
		o.warnOfKept(task, definition)
	} else if beingDeleted {
		o.warnOfKept(task, map[string]any{"metadata": definition["metadata"]})
	}
	if nothingSent {
		return
	}
	var ignored []path
	if asksForStatus(o.Ref.Resource, asked, o.Before) {
		ignored = append(ignored, path{"status"})
	}
	if o.Ref.Is("", "Namespace") && o.Before != nil {
		ignored = append(ignored, path{"spec", "finalizers"})
	}
	for _, at := range ignored {
		_, given := nested.Map(definition, at[:len(at)-1]...)[at.last()]
		value, stored := nested.Get[any](definition, at...), nested.Get[any](o.After.Object, at...)
		if given && (comparison{exact: true}).missing(at, "", value, stored) != nil && (before == nil || reflect.DeepEqual(nested.Get[any](before, at...), stored)) {
			o.warnOfSubresource(task, at)
		}
	}
	o.warnOfFields(task, definition, asked.AllowUnknown)
}

// WarnOfDroppedEdits is WarnOfDropped for a JSON patch, given the object that the patch would make of Before.
func (o Outcome) WarnOfDroppedEdits(task *ansible.Task, expected map[string]any) {
	if o.Before == nil || o.After == nil || expected == nil {
		return
	}
	if o.Subresource != "" {
		o.warnOfUnwritten(task, edited(o.Before.Object, expected), false)
		o.warnOfKept(task, removals(o.Before.Object, expected))
		return
	}
	ignored := []path{{"status"}}
	if o.Ref.Is("", "Namespace") {
		ignored = append(ignored, path{"spec", "finalizers"})
	}
	for _, at := range ignored {
		was := nested.Get[any](o.Before.Object, at...)
		if !reflect.DeepEqual(was, nested.Get[any](expected, at...)) && reflect.DeepEqual(was, nested.Get[any](o.After.Object, at...)) {
			o.warnOfSubresource(task, at)
		}
	}
	o.warnOfKept(task, removals(o.Before.Object, expected))
	o.warnOfFields(task, withEncodedStringData(edited(o.Before.Object, expected)), false)
}

// edited leaves out of expected what was there before, which the server may drop as a consequence of the edit.
func edited(before, expected map[string]any) map[string]any {
	out := map[string]any{}
	for field, value := range expected {
		if inner, isMap := value.(map[string]any); isMap {
			out[field] = edited(nested.Map(before, field), inner)
		} else if list := nested.Maps(value); len(list) > 0 && len(list) == len(nested.Maps(before, field)) {
			var items []any
			for i, was := range nested.Maps(before, field) {
				items = append(items, edited(was, list[i]))
			}
			out[field] = items
		} else if field == "kind" || field == "apiVersion" || !reflect.DeepEqual(value, before[field]) {
			out[field] = value
		}
	}
	return out
}

// asksForStatus tells a status that the user means to write from the one that a copied manifest happens to have.
func asksForStatus(kind kube.Resource, asked Expectation, before *kube.Object) bool {
	metadata := nested.Map(asked.Definition, "metadata")
	onlyStatus := true
	for field := range asked.Definition {
		onlyStatus = onlyStatus && slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, field)
	}
	switch {
	case asked.Saved || isZero(asked.Definition["status"]):
		return false
	case before != nil && metadata["resourceVersion"] == before.GetResourceVersion():
		return true // the playbook has read the object, and edited it
	case metadata["uid"] != nil || metadata["creationTimestamp"] != nil || metadata["generation"] != nil:
		return false
	case asked.Patching || onlyStatus && before != nil:
		return true
	}
	handWritten := !isBuiltIn(kind) || kind.Kind == "CertificateSigningRequest"
	return handWritten && (comparison{}).missing(nil, "", asked.Definition["status"], nil) != nil
}

func (o Outcome) warnOfSubresource(task *ansible.Task, at path) {
	advice := "write it in a task with subresource: status, or take it out of the task"
	switch {
	case o.Ref.Kind == "CertificateSigningRequest":
		advice = "approve or deny the request in a task with subresource: approval"
	case at.last() == "finalizers":
		advice = "write it with kubectl replace --raw /api/v1/namespaces/" + o.Ref.Name + "/finalize"
	}
	task.Warn("%s: the server ignored %s, which changes only through a subresource; %s.", o.Ref, strings.Join(at, "."), advice)
}

// serverMetadata are the annotations and labels whose values the server sets.
var serverMetadata = [][]string{
	{"annotations", diff.LastApplied}, {"annotations", "deprecated.daemonset.template.generation"}, {"labels", "kubernetes.io/metadata.name"},
}

func (o Outcome) warnOfFields(task *ansible.Task, definition map[string]any, allowUnknown bool) {
	if names := o.droppedFields(task, nested.Without(definition, "status"), allowUnknown); names != nil {
		task.Warn("%s: the server did not store %s as asked. An admission webhook or policy may have changed it, or the server may not allow it to change or have its feature turned off; mend that, or take it out of the task.", o.Ref, nameFields(names))
	}
}

// droppedFields names what the definition has and the answer lacks.
func (o Outcome) droppedFields(task *ansible.Task, definition map[string]any, allowUnknown bool) (names []string) {
	metadata := editableMetadata(definition)
	for _, at := range serverMetadata {
		metadata = nested.Without(metadata, at...)
	}
	asked := nested.With(definition, metadata, "metadata")
	delete(asked, "apiVersion")
	delete(asked, "kind")
	dropped := (comparison{}).missing(nil, "", asked, o.After.Object)
	if dropped == nil {
		return nil
	}
	warnings := task.Warnings()
	for _, field := range dropped {
		// The server has warned of a field that it does not know.
		reported := slices.ContainsFunc(warnings, func(warning string) bool {
			return strings.HasPrefix(warning, o.Ref.String()+": unknown field") && strings.HasSuffix(warning, field.name+`"`)
		})
		if !field.absent || !reported && !allowUnknown {
			names = append(names, field.path)
		}
	}
	return names
}
