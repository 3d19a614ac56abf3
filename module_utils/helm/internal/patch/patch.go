// Package patch edits what a chart renders, as the patches of a kustomization would.
package patch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// Option is one item of the option patches.
type Option struct {
	// A strategic merge patch, which is a dictionary, or a JSON patch, which is a list of operations. Either may be given as YAML or JSON text.
	Patch any `opt:"patch,required,private"`
	// The objects to patch, which must match all that it gives. A strategic merge patch without it is for the object of its own `kind` and `metadata.name`.
	Target *Target `opt:"target"`
}

// Target selects objects.
type Target struct {
	// The API group, such as `apps`. This and the next four are regular expressions, which must match the whole text.
	Group string `opt:"group"`
	// The API version without the group, such as `v1`.
	Version string `opt:"version"`
	// The kind.
	Kind string `opt:"kind"`
	// The name.
	Name string `opt:"name"`
	// The namespace. An object that names none counts as in the release's.
	Namespace string `opt:"namespace"`
	// A selector for the object's labels, such as `app=web,tier!=cache`.
	LabelSelector string `opt:"label_selector" aliases:"labelSelector"`
	// The same for its annotations.
	AnnotationSelector string `opt:"annotation_selector" aliases:"annotationSelector"`
}

// List is the checked patches of a task.
type List []patch

type patch struct {
	// item counts from 1. One that is text may hold several patches.
	item   int
	target Target
	// One of merge and operations is set.
	merge      map[string]any
	operations jsonpatch.Patch

	identity            *types.SelectorRegex
	labels, annotations labels.Selector
}

// Parse checks the option.
func Parse(options []Option) (list List, err error) {
	for i, option := range options {
		documents, err := documentsOf(option.Patch)
		if err != nil {
			return nil, fmt.Errorf("patches item %d: %w", i+1, err)
		}
		for _, document := range documents {
			p := patch{item: i + 1}
			if err := p.read(document, option.Target); err != nil {
				return nil, fmt.Errorf("patches item %d: %w", i+1, err)
			}
			list = append(list, p)
		}
	}
	return list, nil
}

var lineNumber = regexp.MustCompile(`line \d+`)

func documentsOf(value any) (documents []json.RawMessage, err error) {
	text, isText := value.(string)
	if !isText {
		data, err := json.Marshal(value)
		return []json.RawMessage{data}, err
	}
	for decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var document json.RawMessage
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && documents == nil:
			return nil, errors.New("its patch is empty")
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			// The parser's error may quote the text.
			return nil, fmt.Errorf("its patch is not valid YAML (%s)", cmp.Or(lineNumber.FindString(err.Error()), "see its keys"))
		case len(document) > 0 && string(document) != "null":
			documents = append(documents, document)
		}
	}
}

func (p *patch) read(document json.RawMessage, target *Target) (err error) {
	isMerge := utiljson.Unmarshal(document, &p.merge) == nil
	if !isMerge {
		if p.operations, err = jsonpatch.DecodePatch(document); err != nil {
			return errors.New("its patch is neither a dictionary nor a list of operations; to read a file, use the lookup ansible.builtin.file")
		}
	}
	own := kube.Object{Object: p.merge}
	switch {
	case len(p.merge)+len(p.operations) == 0:
		return errors.New("its patch is empty")
	case target != nil:
		p.target = *target
	case !isMerge:
		return errors.New("a JSON patch needs a target")
	case own.GetKind() == "" || own.GetName() == "":
		return errors.New("it needs a target, or a kind and a metadata.name in its patch")
	default:
		kind, quote := own.GroupVersionKind(), regexp.QuoteMeta
		p.target = Target{Group: quote(kind.Group), Version: quote(kind.Version), Kind: quote(own.GetKind()), Name: quote(own.GetName()), Namespace: quote(own.GetNamespace())}
	}
	t := p.target
	var errs [3]error
	p.identity, errs[0] = types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace,
	}})
	p.labels, errs[1] = labels.Parse(t.LabelSelector)
	p.annotations, errs[2] = labels.Parse(t.AnnotationSelector)
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("its target: %w", err)
	}
	return nil
}

// Content is what the patches' digest is taken of, or nil if there are none. Users' records hold that digest, so this must stay as it is.
func (l List) Content() (content []any) {
	for _, p := range l {
		t := p.target
		content = append(content, []any{t.Group, t.Version, t.Kind, t.Name, t.Namespace, t.LabelSelector, t.AnnotationSelector, p.merge, p.decodedOperations()})
	}
	return content
}

func (p patch) decodedOperations() (operations []map[string]any) {
	data, _ := json.Marshal(p.operations) // they came from JSON
	_ = json.Unmarshal(data, &operations)
	return operations
}

// Values returns what the patches put into objects, which may be as secret as a chart's values.
func (l List) Values() (values []any) {
	for _, p := range l {
		if p.merge != nil {
			values = append(values, p.merge)
		}
		for _, operation := range p.decodedOperations() {
			values = append(values, operation["value"])
		}
	}
	return values
}

func (p patch) matches(object *kube.Object, namespace string) bool {
	kind := object.GroupVersionKind()
	return p.identity.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}) && p.identity.MatchName(object.GetName()) &&
		p.identity.MatchNamespace(cmp.Or(object.GetNamespace(), namespace)) &&
		p.labels.Matches(labels.Set(object.GetLabels())) && p.annotations.Matches(labels.Set(object.GetAnnotations()))
}

// apply returns nil if the patch deletes the object.
func (p patch) apply(object *kube.Object) (patched map[string]any, err error) {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	if p.merge != nil {
		return p.mergeInto(object, data)
	}
	if data, err = p.operations.Apply(data); err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(data, &patched)
	return patched, err
}

// schemaLock covers the schemas that kustomize loads into a global when it first needs them.
var schemaLock sync.Mutex

func (p patch) mergeInto(object *kube.Object, data []byte) (patched map[string]any, err error) {
	// As in kustomize, these only say which object is meant.
	merge, metadata := maps.Clone(p.merge), map[string]any{}
	maps.Copy(metadata, nested.Map(p.merge, "metadata"))
	delete(metadata, "name")
	delete(metadata, "namespace")
	merge["apiVersion"], merge["kind"], merge["metadata"] = object.GetAPIVersion(), object.GetKind(), metadata
	text, _ := json.Marshal(merge) // it came from JSON
	source, err := kyaml.Parse(string(text))
	if err != nil {
		return nil, err
	}
	node, err := kyaml.Parse(string(data))
	if err != nil {
		return nil, err
	}
	schemaLock.Lock()
	defer schemaLock.Unlock()
	merged, err := patchstrategicmerge.Filter{Patch: source}.Filter([]*kyaml.RNode{node})
	if err != nil {
		// The rest quotes the object.
		cause, _, _ := strings.Cut(err.Error(), ": node contents")
		return nil, errors.New(cause)
	}
	if len(merged) == 0 || merged[0].IsNilOrEmpty() {
		return nil, nil
	}
	err = merged[0].YNode().Decode(&patched)
	return patched, err
}
