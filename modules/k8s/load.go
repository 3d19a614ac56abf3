package k8s

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
)

// loader turns the task's input into steps. It writes nothing.
type loader struct {
	*invocation
}

// load reads and checks all input, and makes a step of each document.
func (l *loader) load(ctx context.Context) (steps []*step, err error) {
	o := l.options
	if o.removesWholeSet(l.task) {
		return nil, nil
	}
	documents, err := o.Load(ctx, l.task, manifest.Download{Timeout: l.client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err != nil {
		return nil, err
	}
	if o.IsEmpty() && !o.hasTemplate() {
		// That is what a template that rendered nothing gives. A kind is then only a default.
		renderedNothing := o.Definition == "" || l.task.GivenAsNull("resource_definition")
		switch {
		case o.Kind != "" && (!renderedNothing || o.selectsObjects()):
			documents = manifest.Blank()
		case !renderedNothing && !l.task.Given("resource_definition") && !l.task.Given("template"):
			return nil, errors.New("nothing to do: give a definition, src or template, or a kind and a name")
		}
	}
	defaults := manifest.Defaults{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace, GenerateName: o.GenerateName}
	if documents, err = defaults.Complete(documents); err != nil {
		return nil, err
	}
	concealSecrets(l.task, documents)
	for _, document := range documents {
		if o.AppendHash && document.GetName()+document.GetGenerateName() != "" {
			manifest.AppendHash(l.task, document.Unstructured)
		}
		steps = append(steps, &step{object: document.Unstructured, saved: document.IsSaved(), vaulted: document.Vaulted})
	}
	if o.State != stateAbsent {
		if err := l.disambiguate(ctx, documents, crdsIn(steps)); err != nil {
			return nil, err
		}
	}
	if o.PatchAll {
		return l.expandToMatches(ctx, steps)
	}
	return steps, nil
}

// disambiguate reads scalars such as 1234e56 by the type of their field.
func (l *loader) disambiguate(ctx context.Context, documents []manifest.Document, crds []*crd) error {
	for _, document := range documents {
		if !document.HasAmbiguous() {
			continue
		}
		schema, err := l.schemaOf(ctx, document, crds)
		if err != nil {
			return fmt.Errorf("%s has an unquoted value such as 1e3 or y, which only its field's type can decide: %w", document.Origin, err)
		}
		document.Disambiguate(schema.TypesAt)
	}
	return nil
}

// schemaOf prefers a CRD of the task's own. It returns nil for an unknown kind, which fails in its turn.
func (l *loader) schemaOf(ctx context.Context, document manifest.Document, crds []*crd) (*openapi.Schema, error) {
	if own := declaring(crds, document.Unstructured); own != nil {
		return openapi.FromCRD(own.Schemas[document.GetAPIVersion()])
	}
	resource, err := l.client.Find(ctx, document.GetAPIVersion(), document.GetKind())
	if kube.IsUnknownKind(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return l.client.Schema(ctx, resource)
}

// concealSecrets spares a value that is also a name in the task, such as a database's user "postgres":
// masking it would only keep messages from naming their object.
func concealSecrets(task *ansible.Task, documents []manifest.Document) {
	names := map[string]bool{}
	for _, document := range documents {
		names[document.GetName()], names[document.GetNamespace()] = true, true
	}
	for _, document := range documents {
		object := maps.Clone(document.Object)
		if strings.TrimSuffix(strings.ToLower(document.GetKind()), "s") == "secret" {
			object["kind"] = "Secret"
		}
		for _, value := range diff.SecretValues(object) {
			if !names[value] {
				task.Conceal(value)
			}
		}
	}
}
