package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
)

type reader struct {
	documents []Document
	// budget is how many more bytes of content may be taken in.
	budget int
	// task, if there is one, is told of text that is valid but unlikely to be meant as it reads.
	task *ansible.Task
	// keepAmbiguous decodes a scalar on which PyYAML and kubectl disagree as an ambiguous.
	keepAmbiguous bool
}

func (r *reader) warn(format string, args ...any) {
	if r.task != nil {
		r.task.Warn(format, args...)
	}
}

// Dictionaries reads other YAML, such as a kubeconfig or Helm values, by the same rules and limits.
// It returns the documents that are not empty, each of which must be a dictionary.
func Dictionaries(name string, data []byte) ([]map[string]any, error) {
	var found []map[string]any
	err := (&reader{budget: MaxBytes}).decode(name, data, func(origin string, value any) error {
		dictionary, ok := value.(map[string]any)
		if !ok && value != nil {
			return fmt.Errorf("%s is not a dictionary", origin)
		}
		if len(dictionary) > 0 {
			found = append(found, dictionary)
		}
		return nil
	})
	return found, err
}

func (r *reader) definition(origin string, value any) error {
	switch v := value.(type) {
	case string:
		if literal := ansible.ParseLiteral(v); literal != nil {
			return r.definition(origin, literal)
		}
		if !strings.ContainsAny(v, ":\n") && slices.Contains(extensions, filepath.Ext(v)) {
			return fmt.Errorf("%s looks like a file's name; use src for that", origin)
		}
		return r.text(origin, []byte(v))
	case []any:
		for i, item := range v {
			if err := r.definition(fmt.Sprintf("%s, item %d", origin, i+1), item); err != nil {
				return err
			}
		}
		return nil
	}
	value, err := r.normalize(value, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return r.add(origin, value, false)
}

func (r *reader) text(name string, data []byte) error {
	return r.decode(name, data, func(origin string, value any) error { return r.add(origin, value, true) })
}

func (r *reader) add(origin string, value any, isText bool) error {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		object, ok := value.(map[string]any)
		if !ok && value != nil {
			return fmt.Errorf("%s is not a dictionary", origin)
		}
		if len(object) == 0 {
			continue
		}
		document := Document{Unstructured: &unstructured.Unstructured{Object: object}, Origin: origin}
		if isText {
			document.text = &textDetails{ambiguous: takeAmbiguous(object)}
			document.text.saved = dropServerFields(object)
		}
		r.documents = append(r.documents, document)
	}
	return nil
}

// dropServerFields makes saved `kubectl get` output usable: its resourceVersion and uid would tie it
// to one moment of one object. A dictionary keeps them, since a playbook that has just read the
// object may rely on that lock. It reports whether the object, or any item of a list, had such fields.
func dropServerFields(object map[string]any) (saved bool) {
	for _, item := range nested.Maps(object, "items") {
		saved = dropServerFields(item) || saved
	}
	metadata := nested.Map(object, "metadata")
	if metadata["uid"] == nil || metadata["creationTimestamp"] == nil {
		return saved
	}
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "selfLink", "managedFields"} {
		delete(metadata, key)
	}
	annotations := nested.Map(metadata, "annotations")
	for _, key := range []string{"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"} {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return true
}
