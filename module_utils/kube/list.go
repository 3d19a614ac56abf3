package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	pageSize = 500
	// maxPages ends a list whose server never runs out of continue tokens.
	maxPages = 2000
)

// Selector narrows a list or a watch. All its terms must hold.
type Selector struct {
	Labels, Fields []string
	// MetadataOnly asks a list to leave out all but each object's metadata.
	MetadataOnly bool
	// Enough, unless zero, lets a list end early once it has that many objects.
	Enough int
}

// collection turns the ref's name, if it has one, into a field selector.
func (s Selector) collection(ref Ref) (Request, error) {
	terms := s.Fields
	if ref.Name != "" {
		terms = append(slices.Clone(terms), fields.OneTermEqualSelector("metadata.name", ref.Name).String())
	}
	query := url.Values{}
	setIf(query, "labelSelector", strings.Join(s.Labels, ","))
	setIf(query, "fieldSelector", strings.Join(terms, ","))
	path, err := ref.Ref(ref.Namespace, "").Path()
	return Request{Path: path, Query: query}, err
}

// List returns the objects in ref's namespace, or in all, and the version to watch from.
func (c *Client) List(ctx context.Context, ref Ref, selector Selector) (objects []*Object, version string, err error) {
	items, version, err := ListAs[map[string]any](ctx, c, ref, selector)
	for _, item := range items {
		item["apiVersion"], item["kind"] = ref.APIVersion(), ref.Kind
		objects = append(objects, &Object{Object: item})
	}
	return objects, version, err
}

// ListAs is List into a type of the caller's, which may hold just the fields that it needs.
func ListAs[T any](ctx context.Context, c *Client, ref Ref, selector Selector) (items []T, version string, err error) {
	request, err := selector.collection(ref)
	if err != nil {
		return nil, "", err
	}
	if selector.MetadataOnly {
		request.Accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	}
	request.Query.Set("limit", strconv.Itoa(min(pageSize, cmp.Or(selector.Enough, pageSize))))
	// Where the pages cannot be joined, only one whole answer is sure to be complete and consistent.
	startOverUnpaged := func() {
		items = nil
		request.Query.Del("continue")
		request.Query.Del("limit")
	}
	tokens := sets.New[string]()
	for range maxPages {
		data, err := c.Do(ctx, request)
		if StatusCode(err) == http.StatusGone && request.Query.Has("continue") && request.Query.Has("limit") {
			startOverUnpaged() // the snapshot was compacted between pages
			continue
		} else if err != nil {
			return nil, "", err
		}
		var page struct {
			Kind     string          `json:"kind"`
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []T             `json:"items"`
		}
		if err := utiljson.Unmarshal(data, &page); err != nil {
			return nil, "", fmt.Errorf("the API server's answer is not a list: %w", err)
		}
		// A gateway's own answer must not pass for an empty list.
		if page.Items == nil && !strings.HasSuffix(page.Kind, "List") {
			return nil, "", errNotAList
		}
		items = append(items, page.Items...)
		token := page.Metadata.Continue
		unpaged := !request.Query.Has("limit") && !request.Query.Has("continue")
		switch repeated := tokens.Has(token); {
		case token == "", repeated && unpaged, !repeated && selector.Enough > 0 && len(items) >= selector.Enough:
			return items, page.Metadata.ResourceVersion, nil
		case repeated && request.Query.Has("limit"):
			startOverUnpaged() // a cache that cannot page gives one token with every answer
		case repeated:
			return nil, "", errors.New("the list does not end: the server repeats its continue token")
		default:
			tokens.Insert(token)
			request.Query.Set("continue", token)
		}
	}
	return nil, "", fmt.Errorf("the list does not end: the server has more after %d pages; narrow it with a namespace or a selector", maxPages)
}

// Watch calls see for each change after version, until see returns false or the stream ends.
// Both of those return nil: a caller that wants more lists again.
func (c *Client) Watch(ctx context.Context, ref Ref, selector Selector, version string, see func(object *Object, deleted bool) bool) error {
	request, err := selector.collection(ref)
	if err != nil {
		return err
	}
	request.Query.Set("watch", "true")
	setIf(request.Query, "resourceVersion", version)
	body, err := c.Stream(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	for decoder := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return c.connectionFailure(ctx, err, false)
		}
		if event.Type == "ERROR" {
			failure := &APIError{}
			return errors.Join(failure, json.Unmarshal(event.Object, &failure.status))
		}
		object := &Object{}
		if err := utiljson.Unmarshal(event.Object, &object.Object); err != nil {
			return err
		}
		if event.Type == "BOOKMARK" {
			continue
		}
		proceed := see(object, event.Type == "DELETED")
		if !proceed {
			return nil
		}
	}
}
