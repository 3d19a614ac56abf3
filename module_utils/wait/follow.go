package wait

import (
	"context"
	"net/http"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

const (
	// A watch that has stalled looks just like a quiet one, so none is trusted for longer than this.
	watchDuration = 30 * time.Second
	// reviewInterval replaces it while the answer depends on objects that the watch does not cover.
	reviewInterval = 2 * time.Second
	// lastReadTimeout is how long the read at the deadline may take.
	lastReadTimeout = 3 * time.Second
)

// feed reports the changes to a set of objects, by watching or, where that is refused, by polling.
type feed struct {
	ref      kube.Ref
	selector kube.Selector
	// named are the objects of interest, if those are known, for a user who may get but not list.
	named []kube.Ref
	// observe gets nil for an object that is missing.
	observe func(key string, object *kube.Object)
	done    func() bool
	// reviewer may be nil.
	reviewer reviewer

	present map[string]bool
	// readErr is why the latest read failed.
	readErr error
}

// reviewer reads other objects on which the verdict depends, such as the controllers of pods.
type reviewer interface {
	needsReview() bool
	// review is called after each list, and says whether the objects must be listed again.
	review(ctx context.Context) (listAgain bool, _ error)
}

func (f *feed) needsReview() bool { return f.reviewer != nil && f.reviewer.needsReview() }

func keyOf(namespace, name string) string { return namespace + "/" + name }

// follow returns nil when done or at the deadline, and an error when a retry cannot help.
func (w *Waiter) follow(ctx context.Context, deadline time.Time, f *feed) error {
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	everRead, polling := false, false
	for failures := 0; timed.Err() == nil; {
		version, err := w.read(timed, f)
		if f.done() {
			return nil
		}
		// Only the first read fails the wait: a server that is restarting briefly refuses what it allowed before.
		if err != nil && !everRead && timed.Err() == nil && !kube.IsTransient(err) && !kube.IsTimeout(err) {
			return err
		}
		everRead = everRead || err == nil
		pause := max(w.Sleep, 100*time.Millisecond)
		if err != nil || version != "" && !polling {
			started := time.Now()
			if err == nil {
				err = w.watch(timed, f, version)
			}
			if f.done() {
				return nil
			}
			if time.Since(started) > time.Second {
				failures = 0
			}
			code := kube.StatusCode(err)
			polling = polling || version != "" && (code == http.StatusForbidden || code == http.StatusMethodNotAllowed)
			pause = retry.Backoff(failures)
			failures++
		}
		_ = retry.Sleep(timed, pause)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A wait of no time has only this read, which may then take as long as any request.
	if w.Timeout > 0 {
		var cancelLast context.CancelFunc
		ctx, cancelLast = context.WithTimeout(ctx, lastReadTimeout)
		defer cancelLast()
	}
	_, f.readErr = w.read(ctx, f)
	return nil
}

// read brings the feed up to date, and returns the version to watch from.
func (w *Waiter) read(ctx context.Context, f *feed) (version string, err error) {
	version, err = w.list(ctx, f)
	if err != nil || !f.needsReview() {
		return version, err
	}
	listAgain, err := f.reviewer.review(ctx)
	if err != nil {
		return "", err
	} else if listAgain {
		return w.list(ctx, f)
	}
	return version, nil
}

func (w *Waiter) list(ctx context.Context, f *feed) (version string, err error) {
	objects, version, err := w.Client.List(ctx, f.ref, f.selector)
	switch code := kube.StatusCode(err); {
	case code == http.StatusNotFound: // its CRD was deleted
	case (code == http.StatusForbidden || code == http.StatusMethodNotAllowed) && f.named != nil:
		for _, ref := range f.named {
			object, err := w.Client.GetIfExists(ctx, ref)
			if err != nil {
				return "", err
			} else if object != nil {
				objects = append(objects, object)
			}
		}
	case err != nil:
		return "", err
	}
	missing := f.present
	f.present = map[string]bool{}
	for _, object := range objects {
		f.record(object, false)
	}
	for _, ref := range f.named {
		if key := keyOf(ref.Namespace, ref.Name); !f.present[key] {
			f.observe(key, nil)
		}
	}
	for key := range missing {
		if !f.present[key] {
			f.observe(key, nil)
		}
	}
	return version, nil
}

func (w *Waiter) watch(ctx context.Context, f *feed, version string) error {
	span := watchDuration
	// A pod that cannot start changes nothing in its workload.
	if f.needsReview() || w.failFast && workloadRules[joinWords(".", f.ref.Kind, f.ref.Group)] != nil {
		span = reviewInterval
	}
	ctx, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	return w.Client.Watch(ctx, f.ref, f.selector, version, func(object *kube.Object, deleted bool) bool {
		f.record(object, deleted)
		return !f.done() && (span == reviewInterval || !f.needsReview())
	})
}

func (f *feed) record(object *kube.Object, deleted bool) {
	key := keyOf(object.GetNamespace(), object.GetName())
	// A deleted object's last state still counts: a Job may be removed the moment it completes.
	f.observe(key, object)
	f.present[key] = true
	if deleted {
		delete(f.present, key)
		f.observe(key, nil)
	}
}
