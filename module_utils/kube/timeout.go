package kube

import (
	"context"
	"sync"
	"time"
)

// requestTimer ends a request at request_timeout, not counting the time for which it is paused.
type requestTimer struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	stopped  bool
}

type requestTimerKey struct{}

func (c *Client) withTimeout(ctx context.Context) (limited context.Context, stopTimer, release func()) {
	limited, cancel := context.WithCancelCause(ctx)
	if c.RequestTimeout <= 0 {
		return limited, func() {}, func() { cancel(nil) }
	}
	t := &requestTimer{deadline: time.Now().Add(c.RequestTimeout)}
	t.timer = time.AfterFunc(c.RequestTimeout, func() { cancel(timeoutError(c.RequestTimeout)) })
	return context.WithValue(limited, requestTimerKey{}, t), t.stop, func() { t.stop(); cancel(nil) }
}

func (t *requestTimer) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.timer.Stop()
}

// pauseTimeout holds the request's timer until resume is called.
func pauseTimeout(ctx context.Context) (resume func()) {
	t, limited := ctx.Value(requestTimerKey{}).(*requestTimer)
	if !limited {
		return func() {}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	left, wasRunning := time.Until(t.deadline), t.timer.Stop()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if wasRunning && !t.stopped {
			t.deadline = time.Now().Add(left)
			t.timer.Reset(left)
		}
	}
}
