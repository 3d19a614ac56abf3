package helm

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

// noLimit stands for a timeout of 0. It is small enough to be added to a date.
const noLimit = time.Duration(math.MaxInt64 / 4)

// ParseTimeout reads the option timeout, which is 5 minutes when empty, and no limit for 0.
func ParseTimeout(text string) (time.Duration, error) {
	timeout, err := duration("timeout", cmp.Or(text, "5m"))
	return cmp.Or(timeout, noLimit), err
}

// ParseRecoverPending reads the option recover_pending, and returns nil when it is empty.
func ParseRecoverPending(text string) (*time.Duration, error) {
	if text == "" {
		return nil, nil
	}
	after, err := duration("recover_pending", text)
	return &after, err
}

// duration takes a bare number as seconds.
func duration(option, text string) (time.Duration, error) {
	for _, unit := range []string{"", "s"} {
		if parsed, err := time.ParseDuration(text + unit); err == nil && parsed >= 0 {
			return parsed, nil
		}
	}
	return 0, fmt.Errorf("%s must be a length of time such as 90s, 10m or 1h30m, got: %s", option, text)
}
