// Package reconcile creates, patches, applies, replaces and deletes objects, and knows what the API
// server gets wrong or leaves out in doing so.
//
// Check mode is the same code with a dry-run client, whose later requests see its earlier ones.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

// maxRetries bounds the repeats of a write that fails although nobody else wrote the object.
const maxRetries = 5

// Write sends one request that is based on live, which is nil for a missing object, and returns the
// object as it then is. To write nothing, it returns live.
type Write func(live *kube.Object) (*kube.Object, error)

// Edit reads an object and calls write, and starts over if someone else wrote first or the server
// had a passing fault. The write must Pin its request, and must have the same effect when repeated on its own
// result; if it has not, it returns a transient error as Final.
func Edit(ctx context.Context, client *kube.Client, ref kube.Ref, hidden diff.Hidden, write Write) (Outcome, error) {
	return edit(ctx, client, ref, hidden, Read{}, write)
}

// edit skips the first read if an earlier one can stand for it.
func edit(ctx context.Context, client *kube.Client, ref kube.Ref, hidden diff.Hidden, known Read, write Write) (Outcome, error) {
	client.Hide(hidden)
	client.CheckReal(ref)
	out := Outcome{Ref: ref}
	deadline := time.Now().Add(cmp.Or(client.RequestTimeout, time.Minute))
	// After a fault our own write may have landed unseen, so the earlier reading stays the baseline.
	faulted, failures, version := false, 0, ""
	// refusal answered the write from a stale read. It stands if that read proves current.
	var refusal error
	for attempt := 0; ; attempt++ {
		live, err := known.object, known.err
		if !known.made() || attempt > 0 {
			live, err = client.GetIfExists(ctx, ref)
		}
		if err != nil && kube.StatusCode(err) != http.StatusMethodNotAllowed {
			return out, failed("retrieve requested", ref, err)
		}
		if attempt == 1 && refusal != nil && (sameVersion(known.object, live) || known.missing() && live == nil) {
			return out, refusal
		}
		if !faulted {
			out.Before, out.After = live, live
		}
		if live != nil && live.GetResourceVersion() != version {
			version, failures = live.GetResourceVersion(), 0
		}
		client.BaseOn(ref, live)
		after, err := write(live)
		stale := known.stale && attempt == 0
		if stale && err == nil && after == live {
			continue // nothing was sent, so nothing has confirmed the read
		}
		if err == nil {
			// A server-side apply creates a missing object, whatever version it is pinned to.
			if stale && live != nil && after != nil && after.GetUID() != live.GetUID() {
				out.Before = nil
			}
			out.After, out.Changed = after, diff.Changed(kube.Content(out.Before), kube.Content(after), hidden)
			return out, nil
		}
		_, halfDone := errors.AsType[halfDoneError](err)
		out.Changed = out.Changed || halfDone || kube.MaybeWritten(err)
		transient := kube.IsTransient(err) && !repeatsNodePort(err) && !client.IsDryRun()
		faulted = faulted || transient || halfDone
		_, final := errors.AsType[finalError](err)
		// The server validates and admits an object before it notices that the name is taken, so any
		// refusal may mean that the object has appeared.
		mayHaveAppeared := known.missing() && attempt == 0 && kube.StatusCode(err) != 0 && !transient
		if mayHaveAppeared || stale && live != nil && !faulted && !out.Changed && !kube.IsTimeout(err) {
			if !lostRace(live, err) {
				refusal = err
			}
			continue
		}
		failures++
		if final || !transient && !lostRace(live, err) || failures > maxRetries || time.Now().After(deadline) {
			return out, err
		}
		if retry.Sleep(ctx, retry.Backoff(min(attempt, 3))) != nil {
			return out, err
		}
	}
}

func lostRace(live *kube.Object, err error) bool {
	if kube.IsDenial(err) {
		return false
	}
	if live == nil {
		return apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err)
	}
	return apierrors.IsNotFound(err) || apierrors.IsConflict(err) && !apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
}

// halfDoneError is the failure of a Write's second request, after its first has changed the object.
type halfDoneError struct{ error }

func (e halfDoneError) Unwrap() error { return e.error }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Final marks an error after which Edit must not start over.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// Pin returns a copy of an object or merge patch that the server accepts only while live is current.
// That makes before and after exactly this write's doing, whatever controllers do around it.
func Pin(body map[string]any, live *kube.Object) map[string]any {
	if live.GetResourceVersion() == "" {
		return body
	}
	return withMetadata(body, func(metadata map[string]any) { metadata["resourceVersion"] = live.GetResourceVersion() })
}

func withMetadata(body map[string]any, edit func(metadata map[string]any)) map[string]any {
	out, metadata := map[string]any{}, map[string]any{}
	maps.Copy(out, body)
	maps.Copy(metadata, nested.Map(body, "metadata"))
	edit(metadata)
	out["metadata"] = metadata
	return out
}

// failed opens with the phrases that playbooks match on.
func failed(verb string, ref kube.Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("Failed to %s object: %s: %w", verb, ref, err)
}
