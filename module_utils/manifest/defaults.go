package manifest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/internal/nested"
)

// Defaults are a task's options that fill what a document lacks.
type Defaults struct {
	APIVersion, Kind, Name, Namespace, GenerateName string
}

// Blank is the input of a task that has no definition: Complete fills it from the options.
func Blank() []Document {
	return []Document{{Unstructured: &unstructured.Unstructured{Object: map[string]any{}}, Origin: "the task"}}
}

// Complete replaces each list by its items, fills in the defaults, and checks each object's identity.
func (d Defaults) Complete(documents []Document) ([]Document, error) {
	var out []Document
	for _, document := range documents {
		document.readAsText("metadata")
		if err := checkIdentity(document); err != nil {
			return nil, err
		}
		kind, apiVersion := cmp.Or(document.GetKind(), d.Kind), cmp.Or(document.GetAPIVersion(), d.APIVersion)
		if _, hasItems := document.Object["items"]; hasItems && strings.HasSuffix(kind, "List") && (kind == "List" || document.GetName() == "") {
			items, err := d.flatten(document, apiVersion, strings.TrimSuffix(kind, "List"))
			if err != nil {
				return nil, err
			}
			out = append(out, items...)
			continue
		}
		if kind == "" {
			return nil, fmt.Errorf("%s has no kind; give one there, or in the kind option", document.Origin)
		}
		document.SetKind(kind)
		document.SetAPIVersion(apiVersion)
		if document.Object["metadata"] == nil {
			document.Object["metadata"] = map[string]any{}
		}
		document.SetNamespace(cmp.Or(document.GetNamespace(), d.Namespace))
		document.SetName(cmp.Or(document.GetName(), d.Name))
		if document.GetName() == "" {
			document.SetGenerateName(cmp.Or(document.GetGenerateName(), d.GenerateName))
		}
		if isKind(document, "configmap") || isKind(document, "secret") {
			document.readAsText("data", "stringData", "binaryData")
		}
		if err := encodeBytes(document); err != nil {
			return nil, err
		}
		out = append(out, document)
	}
	return out, nil
}

func (d Defaults) flatten(list Document, apiVersion, kind string) ([]Document, error) {
	items, ok := list.Object["items"].([]any)
	if !ok && list.Object["items"] != nil {
		return nil, fmt.Errorf("%s: items must be a list", list.Origin)
	}
	if kind != "" {
		d.APIVersion, d.Kind = apiVersion, kind
	}
	var documents []Document
	for i, item := range items {
		origin := fmt.Sprintf("%s, item %d", list.Origin, i+1)
		if object, ok := item.(map[string]any); ok {
			document := Document{Unstructured: &unstructured.Unstructured{Object: object}, Origin: origin, Vaulted: list.Vaulted}
			if list.text != nil {
				document.text = &textDetails{list.text.saved, nested.Map(list.text.ambiguous, "items", strconv.Itoa(i))}
			}
			documents = append(documents, document)
		} else if item != nil {
			return nil, fmt.Errorf("%s is not a dictionary", origin)
		}
	}
	return d.Complete(documents)
}

// checkIdentity matters because the accessors read a name such as 123 as no name at all.
func checkIdentity(document Document) error {
	if _, ok := document.Object["metadata"].(map[string]any); !ok && document.Object["metadata"] != nil {
		return fmt.Errorf("%s: metadata must be a dictionary", document.Origin)
	}
	for _, path := range []string{"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.generateName"} {
		value := nested.Get[any](document.Object, strings.Split(path, ".")...)
		if _, ok := value.(string); !ok && value != nil {
			return fmt.Errorf("%s: %s must be a string; quote it", document.Origin, path)
		}
	}
	return nil
}
