package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"kubego/module_utils/kube"
)

// schemas holds what a task has fetched of the server's OpenAPI v3, which says how lists merge.
type schemas struct {
	mu        sync.Mutex
	documents map[string]map[string]json.RawMessage
	kinds     map[string]strategicpatch.LookupPatchMeta
}

// mergeKeys returns nil for a kind that has no strategic merge, as custom resources do not.
func (s *schemas) mergeKeys(ctx context.Context, client *kube.Client, resource kube.Resource) (strategicpatch.LookupPatchMeta, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kinds == nil {
		s.documents, s.kinds = map[string]map[string]json.RawMessage{}, map[string]strategicpatch.LookupPatchMeta{}
	}
	version := resource.APIVersion()
	if meta, known := s.kinds[version+" "+resource.Kind]; known {
		return meta, nil
	}
	var err error
	if _, known := s.documents[version]; !known {
		var components map[string]json.RawMessage
		if components, err = fetchSchemas(ctx, client, resource); err != nil {
			return nil, fmt.Errorf("cannot read the server's OpenAPI for %s, which apply needs unless server_side_apply is set: %w", version, err)
		}
		s.documents[version] = components
	}
	meta, err := patchMeta(s.documents[version], resource)
	if err == nil {
		s.kinds[version+" "+resource.Kind] = meta
	}
	return meta, err
}

func fetchSchemas(ctx context.Context, client *kube.Client, resource kube.Resource) (map[string]json.RawMessage, error) {
	path := "/openapi/v3/apis/" + resource.APIVersion()
	if resource.Group == "" {
		path = "/openapi/v3/api/" + resource.Version
	}
	data, err := client.Do(ctx, kube.Request{Path: path})
	// A new CRD is published a little after it is served.
	if kube.StatusCode(err) == http.StatusNotFound && resource.Group != "" && resource.Group != "apps" {
		return nil, nil
	}
	if err != nil || !bytes.Contains(data, []byte(`"`+types.StrategicMergePatchType+`"`)) {
		return nil, err
	}
	var document struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	err = json.Unmarshal(data, &document)
	return document.Components.Schemas, err
}

var schemaReference = regexp.MustCompile(`"#/components/schemas/([^"]+)"`)

// patchMeta parses only the schemas that the kind reaches: all of them would take ten times as long.
func patchMeta(components map[string]json.RawMessage, resource kube.Resource) (strategicpatch.LookupPatchMeta, error) {
	root := schemaName(components, resource)
	if root == "" {
		return nil, nil
	}
	parsed := map[string]*spec.Schema{}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if parsed[name] != nil || components[name] == nil {
			continue
		}
		parsed[name] = &spec.Schema{}
		if err := json.Unmarshal(components[name], parsed[name]); err != nil {
			return nil, fmt.Errorf("the server's schema %s: %w", name, err)
		}
		for _, match := range schemaReference.FindAllSubmatch(components[name], -1) {
			queue = append(queue, string(match[1]))
		}
	}
	return lenientMeta{strategicpatch.PatchMetaFromOpenAPIV3{Schema: parsed[root], SchemaList: parsed}}, nil
}

func schemaName(components map[string]json.RawMessage, resource kube.Resource) string {
	type kind struct{ Group, Version, Kind string }
	for name, raw := range components {
		var schema struct {
			Kinds []kind `json:"x-kubernetes-group-version-kind"`
		}
		if bytes.Contains(raw, []byte(`"`+resource.Kind+`"`)) && json.Unmarshal(raw, &schema) == nil &&
			slices.Contains(schema.Kinds, kind{resource.Group, resource.Version, resource.Kind}) {
			return name
		}
	}
	return ""
}

// lenientMeta takes a field that the schema lacks, such as one inside free-form JSON, as having no
// merge key. The library would give up there.
type lenientMeta struct {
	known strategicpatch.LookupPatchMeta
}

func (m lenientMeta) Name() string { return "" }

func (m lenientMeta) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return m.lookUp(strategicpatch.LookupPatchMeta.LookupPatchMetadataForStruct, key)
}

func (m lenientMeta) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return m.lookUp(strategicpatch.LookupPatchMeta.LookupPatchMetadataForSlice, key)
}

type lookUpFunc = func(strategicpatch.LookupPatchMeta, string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error)

func (m lenientMeta) lookUp(find lookUpFunc, key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if m.known != nil {
		if inner, meta, err := find(m.known, key); err == nil {
			return lenientMeta{inner}, meta, nil
		}
	}
	return lenientMeta{}, strategicpatch.PatchMeta{}, nil
}
