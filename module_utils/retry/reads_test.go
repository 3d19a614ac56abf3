package retry

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// script answers with its statuses in turn, and with the last from then on. Zero drops the connection.
type script struct {
	statuses   []int
	retryAfter string
	sent       int
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	status := s.statuses[min(s.sent, len(s.statuses)-1)]
	s.sent++
	if status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {s.retryAfter}}, Body: http.NoBody}, nil
}

func TestReads(t *testing.T) {
	for name, c := range map[string]struct {
		method       string
		script       script
		status, sent int
		atLeast      time.Duration
	}{
		"passing faults":       {"GET", script{statuses: []int{500, 0, 503, 504, 200}}, 200, 5, 0},
		"a lasting fault":      {"HEAD", script{statuses: []int{502}}, 502, 6, 0},
		"a refusal":            {"GET", script{statuses: []int{404, 200}}, 404, 1, 0},
		"a write":              {"POST", script{statuses: []int{503, 200}}, 503, 1, 0},
		"a pause in seconds":   {"GET", script{statuses: []int{429, 200}, retryAfter: "7"}, 200, 2, 7 * time.Second},
		"a pause until a date": {"GET", script{statuses: []int{429, 200}, retryAfter: "Sat, 01 Jan 2000 00:00:09 GMT"}, 200, 2, 9 * time.Second},
		"a pause too long":     {"GET", script{statuses: []int{429, 200}, retryAfter: "31"}, 429, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			// The bubble's clock starts in the year 2000, and skips pauses.
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				request, err := http.NewRequestWithContext(ctx, c.method, "https://example.com", http.NoBody)
				require.NoError(t, err)
				response, err := Reads{&c.script}.RoundTrip(request)
				require.NoError(t, err)
				defer response.Body.Close()
				assert.Equal(t, c.status, response.StatusCode)
				assert.Equal(t, c.sent, c.script.sent)
				assert.GreaterOrEqual(t, time.Since(began), c.atLeast)
			})
		})
	}
}
