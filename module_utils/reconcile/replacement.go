package reconcile

import (
	"fmt"
	"regexp"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/internal/leaves"
	"kubego/module_utils/kube"
)

// replacement is what the diff of a recreation needs beside the two objects.
type replacement struct {
	reason     string
	definition map[string]any
}

func withTexts(object map[string]any, change func(string) string) map[string]any {
	return nested.Map(leaves.Map(object, func(_ leaves.Path, leaf any) any {
		if text, ok := leaf.(string); ok {
			return change(text)
		}
		return leaf
	}))
}

// AsReplacement marks the outcome as one whose object was deleted, and created again from the definition.
func (o Outcome) AsReplacement(definition *kube.Object, reason string) Outcome {
	o.replacement = &replacement{reason: reason, definition: definition.Object}
	return o
}

// diff shows what the user's definition changes, without what any new object would have anew.
func (r *replacement) diff(o Outcome, hidden diff.Hidden, checkMode bool) ansible.Diff {
	after, verb := o.After.Object, "was"
	if checkMode {
		verb = "will be"
	}
	difference := diff.Objects(o.Ref.String(), r.withoutGenerated(o.Ref, o.Before.Object), r.withoutGenerated(o.Ref, after), hidden)
	difference.AfterHeader += fmt.Sprintf(" (%s replaced: %s)", verb, r.reason)
	return difference
}

// generatedFields are the paths, by kind, that the server or a controller fills in for each new object.
var generatedFields = map[string][][]string{
	"Deployment": {{"metadata", "annotations", "deployment.kubernetes.io/revision"}},
	"DaemonSet":  {{"metadata", "annotations", "deprecated.daemonset.template.generation"}},
	"Pod":        {{"spec", "nodeName"}},
	"Service":    {{"spec", "clusterIP"}, {"spec", "clusterIPs"}},
	"Job": {
		{"metadata", "labels", "controller-uid"}, {"metadata", "labels", "batch.kubernetes.io/controller-uid"},
		{"spec", "selector", "matchLabels", "batch.kubernetes.io/controller-uid"},
		{"spec", "template", "metadata", "labels", "controller-uid"},
		{"spec", "template", "metadata", "labels", "batch.kubernetes.io/controller-uid"},
	},
}

// tokenVolume is the volume that admission adds to a Pod, under a random name.
var tokenVolume = regexp.MustCompile(`^(kube-api-access-)[a-z0-9]{5}$`)

func (r *replacement) withoutGenerated(ref kube.Ref, object map[string]any) map[string]any {
	generated := diff.Hidden{{"status"}}
	for _, at := range generatedFields[ref.Kind] {
		// A Service is headless by choice.
		if isBuiltIn(ref.Resource) && nested.Get[any](r.definition, at...) == nil && nested.Get[string](object, at...) != "None" {
			generated = append(generated, at)
		}
	}
	if ref.Is("", "Pod") {
		object = withTexts(object, func(text string) string { return tokenVolume.ReplaceAllString(text, "${1}xxxxx") })
	}
	return generated.Cut(object)
}
