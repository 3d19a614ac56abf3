// Package openapi reads the API server's OpenAPI v3, which says how a kind's lists merge and what
// type each field has.
package openapi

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
	"k8s.io/kube-openapi/pkg/validation/spec"

	"kubego/module_utils/kube"
)

// Schema describes one kind.
type Schema struct {
	root *spec.Schema
	// components are the schemas that root refers to, by name.
	components map[string]*spec.Schema
	// strategic says that the kind takes a strategic merge patch, as custom resources do not.
	strategic bool
}

// Cache holds what one task has fetched. The zero value is ready, and is safe for concurrent use.
type Cache struct {
	// versions has a *groupVersion for each API version.
	versions sync.Map
}

// groupVersion has a lock of its own, so that several can be fetched side by side.
type groupVersion struct {
	mu       sync.Mutex
	document *document
	kinds    map[string]*Schema
}

// document is the OpenAPI of one group version.
type document struct {
	Components struct{ Schemas map[string]json.RawMessage }
	strategic  bool
}

// Schema returns nil for a kind that the server does not describe.
func (c *Cache) Schema(ctx context.Context, client *kube.Client, resource kube.Resource) (*Schema, error) {
	entry, _ := c.versions.LoadOrStore(resource.APIVersion(), &groupVersion{kinds: map[string]*Schema{}})
	version, _ := entry.(*groupVersion)
	version.mu.Lock()
	defer version.mu.Unlock()
	if schema, known := version.kinds[resource.Kind]; known {
		return schema, nil
	}
	if version.document == nil {
		fetched, err := fetch(ctx, client, resource)
		if err != nil {
			return nil, fmt.Errorf("cannot read the server's OpenAPI for %s: %w", resource.APIVersion(), err)
		}
		version.document = &fetched
	}
	schema, err := version.document.parse(resource)
	if err == nil {
		version.kinds[resource.Kind] = schema
	}
	return schema, err
}

func fetch(ctx context.Context, client *kube.Client, resource kube.Resource) (document, error) {
	path := "/openapi/v3/apis/" + resource.APIVersion()
	if resource.Group == "" {
		path = "/openapi/v3/api/" + resource.Version
	}
	data, err := client.Do(ctx, kube.Request{Path: path})
	// A new CRD is published a little after it is served.
	if kube.StatusCode(err) == http.StatusNotFound && resource.Group != "" && resource.Group != "apps" {
		return document{}, nil
	}
	if err != nil {
		return document{}, err
	}
	fetched := document{strategic: bytes.Contains(data, []byte(`"`+types.StrategicMergePatchType+`"`))}
	err = json.Unmarshal(data, &fetched)
	return fetched, err
}

const referencePrefix = "#/components/schemas/"

var reference = regexp.MustCompile(`"` + referencePrefix + `([^"]+)"`)

// parse takes only the schemas that the kind refers to: all of them would take ten times as long.
func (d document) parse(resource kube.Resource) (*Schema, error) {
	root := d.schemaName(resource)
	if root == "" {
		return nil, nil
	}
	raw, parsed := d.Components.Schemas, map[string]*spec.Schema{}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if parsed[name] != nil || raw[name] == nil {
			continue
		}
		parsed[name] = &spec.Schema{}
		if err := json.Unmarshal(raw[name], parsed[name]); err != nil {
			return nil, fmt.Errorf("the server's schema %s: %w", name, err)
		}
		for _, match := range reference.FindAllSubmatch(raw[name], -1) {
			queue = append(queue, string(match[1]))
		}
	}
	return &Schema{root: parsed[root], components: parsed, strategic: d.strategic}, nil
}

func (d document) schemaName(resource kube.Resource) string {
	type kind struct{ Group, Version, Kind string }
	for name, raw := range d.Components.Schemas {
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
