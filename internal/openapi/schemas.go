// Package openapi reads the API server's OpenAPI v3, which says how a kind's lists merge, what
// type each field has, and how an object is stored.
package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Schema describes one kind.
type Schema struct {
	root *spec.Schema
	// name is root's among the components.
	name string
	// components are the schemas that root refers to, by name.
	components map[string]*spec.Schema
	// strategic says that the kind takes a strategic merge patch, as custom resources do not.
	strategic bool
	// withStatus has the plurals of the kinds beside it that have a status subresource.
	withStatus []string

	convertOnce sync.Once
	converter   managedfields.TypeConverter
	convertErr  error
}

// HasStatus reports whether the kind, which has that plural, takes its status only through a subresource.
func (s *Schema) HasStatus(plural string) bool {
	return s != nil && slices.Contains(s.withStatus, plural)
}

// Cache holds what one task has fetched. The zero value is ready, and is safe for concurrent use.
type Cache struct {
	// versions has a *groupVersion for each API version.
	versions sync.Map
	// declared has a func() (*Schema, error) for each version of each CRD's text.
	declared sync.Map
}

// Forget drops what was fetched, after a write that changes the served kinds.
func (c *Cache) Forget() {
	c.versions.Range(func(version, _ any) bool {
		// A CRD's group must have a dot.
		if strings.Contains(version.(schema.GroupVersion).Group, ".") {
			c.versions.Delete(version)
		}
		return true
	})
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
	withStatus []string
}

// Schema returns nil for a kind that the server does not describe. It reads the server's paths with get.
func (c *Cache) Schema(resource schema.GroupVersionKind, get func(path string) ([]byte, error)) (*Schema, error) {
	entry, _ := c.versions.LoadOrStore(resource.GroupVersion(), &groupVersion{kinds: map[string]*Schema{}})
	version, _ := entry.(*groupVersion)
	version.mu.Lock()
	defer version.mu.Unlock()
	if described, known := version.kinds[resource.Kind]; known {
		return described, nil
	}
	if version.document == nil {
		fetched, err := fetch(resource, get)
		if err != nil {
			return nil, fmt.Errorf("cannot read the server's OpenAPI for %s: %w", resource.GroupVersion(), err)
		}
		version.document = &fetched
	}
	described, err := version.document.parse(resource)
	if err == nil {
		version.kinds[resource.Kind] = described
	}
	return described, err
}

func fetch(resource schema.GroupVersionKind, get func(path string) ([]byte, error)) (document, error) {
	path := "/openapi/v3/apis/" + resource.GroupVersion().String()
	if resource.Group == "" {
		path = "/openapi/v3/api/" + resource.Version
	}
	data, err := get(path)
	// A new CRD is published a little after it is served.
	if apierrors.IsNotFound(err) && resource.Group != "" && resource.Group != "apps" {
		return document{}, nil
	}
	if err != nil {
		return document{}, err
	}
	fetched := document{strategic: bytes.Contains(data, []byte(`"`+types.StrategicMergePatchType+`"`))}
	const statusPath = `/{name}/status"`
	for before, rest, found := bytes.Cut(data, []byte(statusPath)); found; before, rest, found = bytes.Cut(rest, []byte(statusPath)) {
		fetched.withStatus = append(fetched.withStatus, string(before[bytes.LastIndexByte(before, '/')+1:]))
	}
	err = json.Unmarshal(data, &fetched)
	return fetched, err
}

const referencePrefix = "#/components/schemas/"

var reference = regexp.MustCompile(`"` + referencePrefix + `([^"]+)"`)

// parse takes only the schemas that the kind refers to: all of them would take ten times as long.
func (d document) parse(resource schema.GroupVersionKind) (*Schema, error) {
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
	return &Schema{root: parsed[root], name: root, components: parsed, strategic: d.strategic, withStatus: d.withStatus}, nil
}

func (d document) schemaName(resource schema.GroupVersionKind) string {
	type kind struct{ Group, Version, Kind string }
	for name, raw := range d.Components.Schemas {
		var described struct {
			Kinds []kind `json:"x-kubernetes-group-version-kind"`
		}
		if bytes.Contains(raw, []byte(`"`+resource.Kind+`"`)) && json.Unmarshal(raw, &described) == nil &&
			slices.Contains(described.Kinds, kind{resource.Group, resource.Version, resource.Kind}) {
			return name
		}
	}
	return ""
}
