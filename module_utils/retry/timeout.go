package retry

import (
	"context"
	"fmt"
	"time"
)

// Timeout converts the seconds of a timeout option to a duration. Zero is no limit.
func Timeout(option string, seconds float64) (time.Duration, error) {
	if seconds < 0 || seconds > 1e9 {
		return 0, fmt.Errorf("%s must be a number of seconds, or 0 for no limit", option)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// Within bounds a request and its retries by the option request_timeout, which the context's cause names.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s (request_timeout)", timeout))
}
