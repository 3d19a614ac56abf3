package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/preview"
	"kubego/module_utils/review"
)

// planCheck is a client's part in making a plan's file, or in keeping to a reviewed plan. It is nil in any other run.
type planCheck struct {
	*review.Check
	rehearsal *rehearsal
	// bases has, by path, the objects that the coming writes are based on. Nil is a missing object.
	bases sync.Map

	// parent is set for a client from DryRun, whose writes count only if it commits them.
	parent      *planCheck
	mu          sync.Mutex
	uncommitted []review.Write
}

func (c *Client) startPlanCheck() error {
	check := review.Of(c.task)
	if check == nil {
		return nil
	}
	c.plan = &planCheck{Check: check, rehearsal: &rehearsal{}}
	var keys []string
	for _, authority := range authorities(c.Config) {
		keys = append(keys, string(authority.RawSubjectPublicKeyInfo))
	}
	return check.Connect(c.Cluster(), keys)
}

func (p *planCheck) layer() *planCheck {
	if p == nil {
		return nil
	}
	return &planCheck{Check: p.Check, rehearsal: p.rehearsal, parent: p}
}

func (p *planCheck) commit() {
	if p == nil {
		return
	}
	for _, w := range p.uncommitted {
		_ = p.parent.predicted(w) // a refusal fails the task when it ends
	}
}

// predicted takes a write of check mode.
func (p *planCheck) predicted(w review.Write) error {
	if p.parent != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.uncommitted = append(p.uncommitted, w)
		return nil
	}
	permit, err := p.Clear(w)
	if err != nil {
		return p.Refuse(err)
	}
	p.Wrote(w, permit)
	return nil
}

func (p *planCheck) base(path string) (object map[string]any, known bool) {
	found, known := p.bases.Load(path)
	if !known && p.parent != nil {
		return p.parent.base(path)
	}
	return nested.Map(found), known
}

// Cluster is the address by which a plan names the cluster.
func (c *Client) Cluster() string { return clusterSubject(c.server)["cluster"] }

// BaseOn says what the next write to an object starts from, which spares the plan's check a read. Nil is a missing object.
func (c *Client) BaseOn(ref Ref, live *Object) {
	if c.plan == nil {
		return
	}
	path, _ := ref.Path() // the write fails for a bad name
	c.plan.bases.Store(path, Content(live))
}

// Hide keeps fields out of a plan's file, and out of its refusals.
func (c *Client) Hide(hidden diff.Hidden) {
	if c.plan != nil {
		c.plan.Hide(hidden)
	}
}

type outsidePlanKey struct{}

// OutsidePlan is for requests that write no object of the user's, such as a release's records once the release has been cleared.
func OutsidePlan(ctx context.Context) context.Context {
	return context.WithValue(ctx, outsidePlanKey{}, true)
}

func isOutsidePlan(ctx context.Context) bool { return ctx.Value(outsidePlanKey{}) != nil }

type onlyClearKey struct{}

// ClearAhead returns the refusal that a reviewed plan has for any of the creates and deletes that writes makes, and sends
// none of them. It is for a change of several steps, which must not stop half way.
func (c *Client) ClearAhead(ctx context.Context, writes func(context.Context) error) error {
	if c.plan == nil || !c.plan.Holds() || c.dryRun {
		return nil
	}
	return writes(context.WithValue(ctx, onlyClearKey{}, true))
}

// refuseUncleared is the last stop of every real write, so that none can go round the check.
func (c *Client) refuseUncleared(ctx context.Context, request Request, writes bool) error {
	if !writes || c.plan == nil || request.cleared || request.upgrade != nil || isOutsidePlan(ctx) || !c.plan.Holds() || c.plan.Exempt() {
		return nil
	}
	return c.plan.Refuse(fmt.Errorf("a reviewed plan cannot hold %s %s, so it was not sent; to allow it, set the variable kubego_plan_exempt: true", request.Method, request.Path))
}

// throughPlanCheck records a write for a plan's file, and sends it only if the reviewed plan has it.
func (c *Client) throughPlanCheck(ctx context.Context, request Request) ([]byte, error) {
	// Outside check mode nothing commits a dry run.
	if c.plan == nil || request.Method == "" || request.Method == http.MethodGet || isOutsidePlan(ctx) ||
		c.dryRun && !c.task.CheckMode || !c.plan.Records() && !c.plan.Holds() {
		return c.throughPreview(ctx, request)
	}
	target, known := c.targetOf(request)
	if !known || target.storesNothing(request) {
		request.cleared = known
		return c.throughPreview(ctx, request)
	}
	w, err := c.describe(ctx, target, request)
	if err != nil {
		return nil, err
	}
	write := c.writeIfPlanned
	if c.dryRun {
		write = c.predictForPlan
	}
	answer, err := write(ctx, target, request, w)
	if err == nil && w.Action != review.Delete && !target.isAction() {
		c.plan.bases.Store(target.objectPath, decodeObject(answer))
	} else if err == nil {
		c.plan.bases.Delete(target.objectPath)
	}
	return answer, err
}

// describe says what it can of a write before it is tried.
func (c *Client) describe(ctx context.Context, target writeTarget, request Request) (w review.Write, err error) {
	w = review.Write{Subject: target.Subject, Title: target.title(request), Action: review.Create}
	w.HiddenValues = hidesValues(c.task, target.Group, target.Resource, target.Name)
	base, known := c.plan.base(target.objectPath)
	switch {
	case target.deletes(request):
		w.Action, w.Before, w.Sent = review.Delete, base, deleteChoices(request.Body)
		return w, nil
	case request.Method == http.MethodPost, ctx.Value(onlyClearKey{}) != nil:
		base = nil
	case !known:
		if base, err = c.read(ctx, target.objectPath); err != nil {
			return w, err
		}
	}
	if base != nil || request.Method == http.MethodPatch && request.ContentType != string(types.ApplyPatchType) {
		w.Action, w.Before = review.Change, base
	} else {
		w.Sent = decodeObject(request.Body)
	}
	return w, nil
}

// answered completes a write's description, and reports whether it does anything.
func answered(w *review.Write, request Request, answer []byte) bool {
	if w.After = decodeObject(answer); w.Action != review.Change {
		return true
	}
	w.Sent = sentFields(request, w.Before, w.After)
	return diff.Changed(w.Before, w.After, nil)
}

func (c *Client) predictForPlan(ctx context.Context, target writeTarget, request Request, w review.Write) ([]byte, error) {
	// A rehearsal asks only what the plan allows, and for these the server has nothing to add. A CRD needs its defaults to be served.
	if c.plan.rehearsal.open.Load() && c.plan.parent == nil && target.Group != "apiextensions.k8s.io" && (request.Method == http.MethodPost || w.Action == review.Delete) {
		ctx = preview.Opaque(ctx)
	}
	answer, err := c.throughPreview(ctx, request)
	// A real drain waits until the budget allows the eviction.
	if target.subresource == "eviction" && StatusCode(err) == http.StatusTooManyRequests {
		return nil, cmp.Or(c.plan.predicted(w), err)
	}
	if err != nil || !answered(&w, request, answer) {
		return answer, err
	}
	w.Unvalidated = c.previewed.IsUnvalidated(target.objectPath)
	if err := c.plan.predicted(w); err != nil {
		return nil, err
	}
	return answer, nil
}

// writeIfPlanned judges a create or a delete as it stands, and a change by its dry run.
func (c *Client) writeIfPlanned(ctx context.Context, target writeTarget, request Request, w review.Write) ([]byte, error) {
	tried, onlyClear := w.Action == review.Change && c.plan.Holds(), ctx.Value(onlyClearKey{}) != nil
	if tried {
		if answer, err := c.tryChange(ctx, target, request, &w); err != nil || !answered(&w, request, answer) {
			return answer, err
		}
	}
	permit, err := c.plan.Clear(w)
	switch {
	case err != nil && (tried || onlyClear):
		return nil, c.plan.Refuse(err)
	case err != nil:
		return nil, c.confirmRefusal(ctx, target, request, err)
	case onlyClear:
		return request.Body, nil
	}
	request.cleared = true
	answer, err := c.throughPreview(ctx, request)
	if err == nil && answered(&w, request, answer) || err != nil && MaybeWritten(err) && !c.plan.Records() {
		c.plan.Wrote(w, permit)
	}
	return answer, err
}

// dryRunOnServer goes past the previewed cluster, whose bookkeeping could cost requests.
func (c *Client) dryRunOnServer(ctx context.Context, request Request) ([]byte, error) {
	dry := *c
	dry.dryRun = true
	return dry.askServer(ctx, request)
}

// maxUnpinnedTries is for a write that names no version, and so may meet another than the one that was read.
const maxUnpinnedTries = 4

// tryChange returns the answer to a dry run, and makes sure that w.Before is what that started from.
func (c *Client) tryChange(ctx context.Context, target writeTarget, request Request, w *review.Write) ([]byte, error) {
	versionOf := func(object map[string]any) string { return nested.Get[string](object, "metadata", "resourceVersion") }
	for range maxUnpinnedTries {
		answer, err := c.dryRunOnServer(ctx, request)
		version := versionOf(decodeObject(answer))
		if err == nil && versionOf(w.Before) != version {
			w.Before, err = c.read(ctx, target.objectPath)
		}
		if err != nil || versionOf(w.Before) == version {
			return answer, err
		}
	}
	return nil, errors.New("it keeps changing, so the write could not be compared with the reviewed plan")
}

// read returns nil for a missing object.
func (c *Client) read(ctx context.Context, path string) (map[string]any, error) {
	data, err := c.throughPreview(ctx, Request{Path: path})
	if StatusCode(err) == http.StatusNotFound {
		return nil, nil
	}
	return decodeObject(data), err
}

// confirmRefusal returns the server's own objection to a create or a delete in place of the plan's, if it has one. A write
// from an old read is meant to fail, and to be worked out anew.
func (c *Client) confirmRefusal(ctx context.Context, target writeTarget, request Request, refusal error) error {
	// OpenShift ignores dryRun for a ProjectRequest.
	if !target.isAction() && target.Resource != ProjectRequests.Plural {
		if request.Method == http.MethodDelete {
			request.Body = encode(nested.With(decodeObject(request.Body), []string{"All"}, "dryRun"))
		}
		_, err := c.dryRunOnServer(ctx, request)
		if slices.Contains([]int{http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity}, StatusCode(err)) {
			return err
		}
	}
	return c.plan.Refuse(refusal)
}
