package retry

import (
	"net/http"
	"time"
)

// maxPause keeps a request with no deadline from obeying a Retry-After of hours.
const maxPause = time.Minute

// Reads is a transport that repeats a GET or HEAD after a 429, a fault or a connection that drops
// before the answer's headers. If the pause would outlast the request's deadline, the last answer is returned.
// It sends no Referer, which would tell the target of a redirect the token in the first URL's query.
type Reads struct{ Next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t Reads) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	request = request.Clone(ctx)
	request.Header.Del("Referer")
	repeatable := (request.Method == http.MethodGet || request.Method == http.MethodHead) && (request.Body == nil || request.Body == http.NoBody)
	for attempt := 0; ; attempt++ {
		response, err := t.Next.RoundTrip(request)
		pause, transient := Backoff(attempt), err != nil && ctx.Err() == nil && IsDropped(err)
		if err == nil {
			asked, _ := After(response.Header)
			pause, transient = max(pause, asked), response.StatusCode == http.StatusTooManyRequests || IsFault(response.StatusCode)
		}
		deadline, limited := ctx.Deadline()
		if !repeatable || !transient || attempt == MaxFaults || pause > maxPause || limited && pause >= time.Until(deadline) {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		if err := Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}
