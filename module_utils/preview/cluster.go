// Package preview is the cluster as a run of dry runs would have left it. A dry run stores nothing, so this keeps what
// each returned, and answers later requests from that first: within a task and, under --check, from task to task.
//
// A write to an object that no dry run has touched goes to the server as it is. Any other is merged here, and its result goes
// to the server as a dry run, for defaults and validation. What cannot be sent is stored as the kind's schema says, and
// is marked as not validated.
//
// It lies below kube.Client, and knows requests only by their paths and bodies.
package preview

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
)

type object = unstructured.Unstructured

// Request is one call to the API.
type Request struct {
	Method, Path        string
	Query               url.Values
	Body                []byte
	ContentType, Accept string
}

// Send asks the real server. It turns every write into a dry run, and its refusals are apimachinery's APIStatus.
type Send func(context.Context, Request) ([]byte, error)

// Options are what all layers of a Cluster share.
type Options struct {
	Task   *ansible.Task
	Server *url.URL
	// FieldManager is the name that the server records for a write that gives none.
	FieldManager string
	// ReadOnly keeps every write from the server.
	ReadOnly bool
	Schemas  *openapi.Cache
}

// Cluster is one layer of writes over the real cluster. It is safe for concurrent use.
type Cluster struct {
	Options
	parent *Cluster
	// notes, in the layer that stands for a task in check mode, joins it to the run's other tasks.
	notes *notes
	read  *liveReads

	mu      sync.Mutex
	entries map[resource]map[name]*entry
}

// ForTask returns the layer whose writes are a task's prediction.
func ForTask(options Options) *Cluster {
	c := New(options)
	c.notes = newNotes(options.Task, options.Server)
	return c
}

// New returns a layer over the real cluster alone, whose writes nobody else sees.
func New(options Options) *Cluster {
	return &Cluster{Options: options, read: newLiveReads(), entries: map[resource]map[name]*entry{}}
}

// Layer returns a layer over c. Its writes reach c only by Commit.
func (c *Cluster) Layer() *Cluster {
	return &Cluster{Options: c.Options, parent: c, read: c.read, entries: map[resource]map[name]*entry{}}
}

// Commit hands the writes of a Layer to the one below.
func (c *Cluster) Commit() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for kind, entries := range c.entries {
		for _, e := range entries {
			c.parent.put(kind, e)
		}
	}
}

type unsentKey struct{}

// Unsent returns a context whose writes are stored without asking the server, and so are not validated.
func Unsent(ctx context.Context) context.Context { return context.WithValue(ctx, unsentKey{}, true) }

type opaqueKey struct{}

// Opaque is Unsent for a program's own records, which are stored as they are sent. That spares reading their schema.
func Opaque(ctx context.Context) context.Context {
	return context.WithValue(Unsent(ctx), opaqueKey{}, true)
}

// operation is the handling of one request.
type operation struct {
	*Cluster
	ctx  context.Context
	send Send
	Request
	address
	holders
}

// Do answers a request as the server would, had the earlier dry runs been real. Its own refusals are apimachinery's StatusError.
func (c *Cluster) Do(ctx context.Context, request Request, send Send) ([]byte, error) {
	at, isAPI := parse(request.Path)
	if !isAPI || IsReview(request.Path) {
		return send(ctx, request)
	}
	o := &operation{Cluster: c, ctx: ctx, send: send, Request: request, address: at}
	if at.Plural == "" {
		return o.discover()
	}
	o.holders = c.holdersOf(at.resource, at.Namespace)
	switch {
	case request.Method == http.MethodGet && at.Name == "":
		return o.list()
	case at.subresource == "scale":
		return o.scale()
	case request.Method == http.MethodGet:
		return o.get()
	case request.Method == http.MethodDelete, at.subresource == "eviction":
		return o.delete()
	case at.subresource == "token":
		return o.issueToken()
	}
	return o.write()
}

// at returns an operation for reading another object.
func (o *operation) at(other address) *operation {
	return &operation{Cluster: o.Cluster, ctx: o.ctx, send: o.send, address: other, holders: o.holdersOf(other.resource, other.Namespace)}
}

// doubt says that the preview cannot know something that the task depends on.
func (c *Cluster) doubt(format string, args ...any) {
	c.Task.Warn(format, args...)
	c.Task.SetChangesIncomplete()
}
