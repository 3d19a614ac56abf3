package kube

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"
)

// rehearsal keeps the server's answers to a rehearsal for the real work after it, which would ask the same.
type rehearsal struct {
	// open says that answers are being kept, rather than used.
	open atomic.Bool
	// A read is out of date after a write, but one of a release's records changes none of its objects. A dry run
	// stays good, since its write is pinned to the same version.
	recordReads, reads, dryRuns sync.Map
}

type keptAnswer struct {
	data []byte
	err  error
}

// Rehearse runs work as in check mode, with a client whose writes are cleared with the reviewed plan and not made.
func (c *Client) Rehearse(work func(dry *Client) error) error {
	dry := c.DryRun()
	dry.plan.parent = nil
	c.plan.rehearsal.open.Store(true)
	defer c.plan.rehearsal.open.Store(false)
	return c.task.Rehearse(func() error { return c.plan.Rehearse(func() error { return work(dry) }) })
}

// askServer sends a request, unless a rehearsal has its answer. Each answer is used once.
func (c *Client) askServer(ctx context.Context, request Request) ([]byte, error) {
	if c.plan == nil {
		return c.fetch(ctx, request)
	}
	r, method := c.plan.rehearsal, cmp.Or(request.Method, http.MethodGet)
	kept := &r.dryRuns
	switch ofRecords := isOutsidePlan(ctx); {
	case method == http.MethodGet && ofRecords:
		kept = &r.recordReads
	case method == http.MethodGet:
		kept = &r.reads
	case !c.dryRun:
		if r.recordReads.Clear(); !ofRecords {
			r.reads.Clear()
		}
		return c.fetch(ctx, request)
	}
	key := [...]string{method, request.Path, request.Query.Encode(), request.Accept, request.ContentType, string(request.Body)}
	if !r.open.Load() {
		found, _ := kept.LoadAndDelete(key)
		if answer, isKept := found.(keptAnswer); isKept {
			return answer.data, answer.err
		}
		return c.fetch(ctx, request)
	}
	data, err := c.fetch(ctx, request)
	if err == nil || method == http.MethodGet && StatusCode(err) == http.StatusNotFound {
		kept.Store(key, keptAnswer{data, err})
	}
	return data, err
}
