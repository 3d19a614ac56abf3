package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// WriteOptions tune a create, update or patch.
type WriteOptions struct {
	// FieldManager replaces our own name.
	FieldManager string
	// FieldValidation is Ignore, Warn or Strict, for unknown fields. The server's default is Warn.
	FieldValidation string
	// Force takes over conflicting fields in a server-side apply.
	Force bool
}

func (o WriteOptions) query() url.Values {
	query := url.Values{}
	setIf(query, "fieldManager", o.FieldManager)
	setIf(query, "fieldValidation", o.FieldValidation)
	if o.Force {
		query.Set("force", "true")
	}
	return query
}

func setIf(query url.Values, key, value string) {
	if value != "" {
		query.Set(key, value)
	}
}

// Get reads an object. A missing one is an error that apimachinery's IsNotFound recognises.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	return c.object(ctx, ref, Request{})
}

// GetIfExists reads an object, and returns nil for a missing one.
func (c *Client) GetIfExists(ctx context.Context, ref Ref) (*Object, error) {
	object, err := c.Get(ctx, ref)
	if StatusCode(err) == http.StatusNotFound {
		return nil, nil
	}
	return object, err
}

// Create posts body to ref's collection, or to its subresource if it has one.
func (c *Client) Create(ctx context.Context, ref Ref, body any, options WriteOptions) (*Object, error) {
	return c.sendJSON(ctx, ref, Request{Method: http.MethodPost, Query: options.query()}, body)
}

// Update replaces an object.
func (c *Client) Update(ctx context.Context, ref Ref, body any, options WriteOptions) (*Object, error) {
	return c.sendJSON(ctx, ref, Request{Method: http.MethodPut, Query: options.query()}, body)
}

// Patch sends a patch of the given type.
func (c *Client) Patch(ctx context.Context, ref Ref, kind types.PatchType, patch any, options WriteOptions) (*Object, error) {
	return c.sendJSON(ctx, ref, Request{Method: http.MethodPatch, ContentType: string(kind), Query: options.query()}, patch)
}

// Delete returns a Status, or the object if that lingers.
func (c *Client) Delete(ctx context.Context, ref Ref, options metav1.DeleteOptions) (*Object, error) {
	if c.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	return c.sendJSON(ctx, ref, Request{Method: http.MethodDelete}, options)
}

// The server reads an apply as YAML, which refuses or folds some characters that JSON leaves bare.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func (c *Client) sendJSON(ctx context.Context, ref Ref, request Request, body any) (_ *Object, err error) {
	if request.Body, err = json.Marshal(body); err != nil {
		return nil, err
	}
	if request.ContentType == string(types.ApplyPatchType) {
		request.Body = unprintable.ReplaceAllFunc(request.Body, func(character []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(character)[0])
		})
	}
	request.About = ref.String()
	return c.object(ctx, ref, request)
}

func (c *Client) object(ctx context.Context, ref Ref, request Request) (*Object, error) {
	if ref.Is("", "Secret") {
		return c.secretRequest(ctx, ref, request)
	}
	return c.objectRequest(ctx, ref, request)
}

func (c *Client) objectRequest(ctx context.Context, ref Ref, request Request) (_ *Object, err error) {
	if request.Method == http.MethodPost && ref.Subresource == "" {
		ref.Name = ""
	} else if ref.Name == "" {
		// Without a name the request would go to the whole collection.
		return nil, fmt.Errorf("a name is required for %s", ref)
	}
	if request.Path, err = ref.Path(); err != nil {
		return nil, err
	}
	data, err := c.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	object := &Object{}
	if err := utiljson.Unmarshal(data, &object.Object); err != nil {
		return nil, fmt.Errorf("the API server's answer is not an object: %w", err)
	}
	return object, nil
}

// Content returns an object's fields, and nil for a missing object.
func Content(object *Object) map[string]any {
	if object == nil {
		return nil
	}
	return object.Object
}
