// Package manifest turns text, files and URLs into objects, read as kubectl reads them. It needs no cluster.
package manifest

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/module_utils/ansible"
)

// MaxBytes bounds all of a task's manifests together, with their aliases expanded.
const MaxBytes = 64 << 20

// Document is one object, and where it came from.
type Document struct {
	*unstructured.Unstructured
	// Origin is for messages: "app.yml, document 2".
	Origin string
	// Vaulted says that it came from a vaulted file or template.
	Vaulted bool
	// text is nil for a definition that was given as a dictionary.
	text *textDetails
}

// textDetails is what parsing learned of a document, and the object does not show.
type textDetails struct {
	saved bool
	// ambiguous is as takeAmbiguous returns it.
	ambiguous map[string]any
}

// IsSaved reports whether the document was text that a server once gave, as `kubectl get` prints it.
func (d Document) IsSaved() bool { return d.text != nil && d.text.saved }

// Source is the options that supply manifests.
type Source struct {
	// The objects: a dictionary, YAML text with any number of documents, or a list of either.
	// Empty documents are dropped, and a `List` stands for its items.
	Definition any `opt:"resource_definition,private,bytes" aliases:"definition,inline"`
	// A YAML or JSON file with the objects, an HTTP or HTTPS URL, a glob, or a folder, of which every
	// `.yml`, `.yaml` and `.json` file is read, at any depth and in order of name.
	// Over a local connection it is searched like `files/`, and may be vaulted.
	// A URL's password is masked everywhere, and a token or signature in its query in messages and `invocation`.
	Src string `opt:"src,path,vault"`
}

// IsEmpty reports whether the options say nothing, so that kind and name alone describe the object.
func (s Source) IsEmpty() bool {
	switch v := s.Definition.(type) {
	case string:
		return s.Src == "" && v == ""
	case map[string]any:
		return s.Src == "" && len(v) == 0
	}
	return s.Src == "" && s.Definition == nil
}

// Load reads everything before it returns anything, so a syntax error anywhere comes before any write.
// It includes the task's rendered templates.
func (s Source) Load(ctx context.Context, task *ansible.Task, download Download) ([]Document, error) {
	r := &reader{budget: MaxBytes, task: task, keepAmbiguous: true}
	if err := r.definition("definition", s.Definition); err != nil {
		return nil, err
	}
	for _, rendered := range task.Attachments("template") {
		if err := r.file(rendered.Path, rendered.Path+" as rendered", rendered.Data); err != nil {
			return nil, err
		}
	}
	if s.Src == "" {
		return r.documents, nil
	}
	var err error
	if strings.HasPrefix(s.Src, "http://") || strings.HasPrefix(s.Src, "https://") {
		err = r.url(ctx, s.Src, download)
	} else {
		err = r.files(s.Src)
	}
	if err != nil {
		return nil, fmt.Errorf("Failed to load resource definition: %w", err)
	}
	if len(r.documents) == 0 {
		task.Warn("src holds no objects, so there is nothing to do.")
	}
	return r.documents, nil
}
