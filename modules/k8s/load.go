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

// load reads and checks all input, and makes a step of each document.
func (b *batch) load(ctx context.Context) error {
	o := b.options
	if o.removesWholeSet(b.task) {
		return nil
	}
	documents, err := o.Load(ctx, b.task, manifest.Download{Timeout: b.client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err != nil {
		return err
	}
	if o.IsEmpty() && !o.hasTemplate() {
		// That is what a template that rendered nothing gives. A kind is then only a default.
		renderedNothing := o.Definition == "" || b.task.GivenAsNull("resource_definition")
		switch {
		case o.Kind != "" && (!renderedNothing || o.selectsObjects()):
			documents = manifest.Blank()
		case !renderedNothing && !b.task.Given("resource_definition") && !b.task.Given("template"):
			return errors.New("nothing to do: give a definition, src or template, or a kind and a name")
		}
	}
	defaults := manifest.Defaults{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace, GenerateName: o.GenerateName}
	if documents, err = defaults.Complete(documents); err != nil {
		return err
	}
	concealSecrets(b.task, documents)
	for _, document := range documents {
		if o.AppendHash && document.GetName()+document.GetGenerateName() != "" {
			manifest.AppendHash(b.task, document.Unstructured)
		}
		b.steps = append(b.steps, &step{object: document.Unstructured, saved: document.IsSaved()})
	}
	if o.State == "absent" {
		return nil
	}
	return b.disambiguate(ctx, documents)
}

// disambiguate reads scalars such as 1234e56 by the type of their field.
func (b *batch) disambiguate(ctx context.Context, documents []manifest.Document) error {
	var crds []*crd
	for _, document := range documents {
		if declared := crdIn(document.Unstructured); declared != nil {
			crds = append(crds, declared)
		}
	}
	for _, document := range documents {
		if !document.HasAmbiguous() {
			continue
		}
		schema, err := b.schemaOf(ctx, document, crds)
		if err != nil {
			return fmt.Errorf("%s has an unquoted value such as 1e3 or y, which only its field's type can decide: %w", document.Origin, err)
		}
		document.Disambiguate(schema.TypesAt)
	}
	return nil
}

// schemaOf prefers a CRD of the task's own. It returns nil for an unknown kind, which fails in its turn.
func (b *batch) schemaOf(ctx context.Context, document manifest.Document, crds []*crd) (*openapi.Schema, error) {
	if own := declaring(crds, document.Unstructured); own != nil {
		return openapi.FromCRD(own.Schemas[document.GetAPIVersion()])
	}
	resource, err := b.client.Find(ctx, document.GetAPIVersion(), document.GetKind())
	if kube.IsUnknownKind(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return b.schemas.Schema(ctx, b.client, resource)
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
