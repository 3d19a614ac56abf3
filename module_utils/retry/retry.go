// Package retry says which faults are transient, how long to pause for them and when to give up, and repeats HTTP reads.
package retry

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// MaxFaults is how often a read is repeated. It is small because a 500 is as often a lasting refusal
// as a transient fault.
const MaxFaults = 5

// Backoff is the pause before a retry: it doubles from 50 ms to about 2 s, with jitter so that
// forks which collided once do not collide again.
func Backoff(attempt int) time.Duration {
	pause := 50 * time.Millisecond << min(attempt, 5)
	return pause/2 + rand.N(pause) //nolint:gosec // jitter
}

// Sleep pauses, and returns the context's cause if that ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}

// After is the pause that an answer's Retry-After asks for, in seconds or as a date.
func After(header http.Header) (pause time.Duration, asked bool) {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date), true
	}
	return 0, false
}

// IsFault reports whether a status is that of a server that is failing or restarting.
func IsFault(status int) bool {
	switch status {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// droppedTexts are for the errors that have no exported type, as HTTP/2's have not, or that came from the helper as text.
var droppedTexts = []string{"http2: ", "stream error: ", "broken connection", "connection reset by peer", "use of closed network connection"}

// IsDropped reports whether a connection ended before its answer did.
func IsDropped(err error) bool {
	cause := err
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		cause = wrapped.Err
	}
	//nolint:errorlint // a wrapped EOF is the end of something else, such as a credential plugin's output
	return cause == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) ||
		slices.ContainsFunc(droppedTexts, func(text string) bool { return strings.Contains(err.Error(), text) })
}
