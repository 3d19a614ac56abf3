package kube

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/internal/openapi"
	"kubego/module_utils/preview"
)

// DryRun returns a client whose writes are all dry runs. Its own later requests see them, and nobody else's unless it commits.
func (c *Client) DryRun() *Client {
	dry := *c
	dry.dryRun, dry.plan = true, c.plan.layer()
	if c.previewed == nil {
		dry.previewed = preview.New(c.previewOptions())
	} else {
		dry.previewed = c.previewed.Layer()
	}
	return &dry
}

// IsDryRun reports whether the client's writes are dry runs.
func (c *Client) IsDryRun() bool { return c.dryRun }

// Commit is for a client from DryRun in check mode. Its writes become those of the task.
func (c *Client) Commit() {
	c.previewed.Commit()
	c.plan.commit()
}

func (c *Client) previewOptions() preview.Options {
	return preview.Options{Task: c.task, Server: c.server, FieldManager: FieldManager, ReadOnly: c.readOnly, Schemas: c.schemas}
}

// throughPreview is how every request with a whole answer is made. A client that makes dry runs sees the cluster as they would leave it.
func (c *Client) throughPreview(ctx context.Context, request Request) ([]byte, error) {
	asked := preview.Request{
		Method: cmp.Or(request.Method, http.MethodGet), Path: request.Path, Query: request.Query, Body: request.Body,
		ContentType: request.ContentType, Accept: request.Accept,
	}
	if c.previewed == nil {
		answer, err := c.askServer(ctx, request)
		if err == nil && asked.Method != http.MethodGet {
			preview.Overtake(c.previewOptions(), asked, answer)
		}
		return answer, err
	}
	answer, err := c.previewed.Do(ctx, asked, c.sender(request))
	if refused, own := errors.AsType[*apierrors.StatusError](err); own {
		return nil, &APIError{status: refused.ErrStatus}
	}
	return answer, err
}

// sender makes the requests that stand for one.
func (c *Client) sender(original Request) preview.Send {
	return func(ctx context.Context, r preview.Request) ([]byte, error) {
		request := original
		request.Method, request.Path, request.Query, request.Body = r.Method, r.Path, r.Query, r.Body
		request.ContentType, request.Accept = r.ContentType, r.Accept
		return c.askServer(ctx, request)
	}
}

// Schema returns the OpenAPI of a kind, or nil if the server does not describe it.
func (c *Client) Schema(ctx context.Context, resource Resource) (*openapi.Schema, error) {
	kind := schema.GroupVersionKind{Group: resource.Group, Version: resource.Version, Kind: resource.Kind}
	if c.previewed != nil {
		return c.previewed.Schema(ctx, c.sender(Request{}), resource.Plural, kind)
	}
	return c.schemas.Schema(kind, func(path string) ([]byte, error) { return c.askServer(ctx, Request{Path: path}) })
}

// AssumeGone stands, for a client that makes dry runs, for the wait until an object that is being deleted has gone.
func (c *Client) AssumeGone(ref Ref, ending *Object) {
	if path, err := ref.Path(); err == nil && ending != nil {
		c.previewed.AssumeGone(path, ending.Object)
	}
}

// IsPredicted reports whether an object is as only dry runs have made it, and whether they also created it. No controller has acted on it.
func (c *Client) IsPredicted(ref Ref) (written, created bool) {
	path, err := ref.Path()
	if c.previewed == nil || err != nil {
		return false, false
	}
	return c.previewed.Wrote(path)
}

// WouldComeFrom names what dry runs have written, and of which the real run may get the object at ref, or ones of that collection:
// a workload, say, for its pods, or a new namespace. It returns "" if there is nothing.
func (c *Client) WouldComeFrom(ref Ref, labels []string) string {
	path, err := ref.Path()
	if c.previewed == nil || err != nil {
		return ""
	}
	return cmp.Or(c.previewed.Source(path, strings.Join(labels, ",")), c.previewed.NewHolder(path))
}

// WarnOfNoWait says why check mode has nothing to read or wait for. The cause is from WouldComeFrom, or the object itself.
func (c *Client) WarnOfNoWait(ref Ref, cause string) {
	c.Warn("An earlier task would write %s, so check mode has no %s to read or wait for.", cause, ref)
}

// ListToWrite is List for a task that writes every match. Its preview is incomplete if a controller would have made more of them by then.
func (c *Client) ListToWrite(ctx context.Context, ref Ref, selector Selector) ([]*Object, error) {
	c.CheckForeseen(ref, selector.Labels)
	objects, _, err := c.List(ctx, ref, selector)
	return objects, err
}

// CheckForeseen makes the task's preview incomplete if a controller would make objects of a collection from what dry runs have written.
func (c *Client) CheckForeseen(ref Ref, labels []string) {
	c.CheckReal(ref, labels...)
	path, err := ref.Path()
	if c.previewed == nil || err != nil {
		return
	}
	if source := c.previewed.Source(path, strings.Join(labels, ",")); source != "" {
		c.Warn("An earlier task would write %s, so check mode cannot tell each %s that there will be.", source, ref)
		c.task.SetChangesIncomplete()
	}
}

// CheckReal is for an object on which the task's writes depend, or for those of a collection that have some labels. If the task has
// check_mode: false, and earlier ones have only predicted writes to them, it makes the preview incomplete.
func (c *Client) CheckReal(ref Ref, labels ...string) {
	if path, err := ref.Path(); err == nil && !c.task.CheckMode {
		preview.CheckReal(c.previewOptions(), path, strings.Join(labels, ","))
	}
}
