package kube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"kubego/module_utils/retry"
)

// Request is one call to the API.
type Request struct {
	// Method is GET when empty.
	Method string
	// Path is already escaped, as Ref.Path returns it.
	Path  string
	Query url.Values
	Body  []byte
	// ContentType and Accept are JSON when empty.
	ContentType, Accept string
	// About names the object in the server's warnings.
	About string
	// KeepThrottled returns a 429 rather than waiting it out: that is how an eviction is refused.
	// A 429 that has Retry-After and names no disruption budget is rate limiting, and is still waited out.
	KeepThrottled bool

	// upgrade is the header of a request for another protocol.
	upgrade http.Header
	// onWarning, if set, is called for each of the server's warnings.
	onWarning func()
	// cleared says that a reviewed plan has the write.
	cleared bool
}

// Do sends a request and returns the answer's body, all within the request timeout. It repeats a
// request that the server did not act on. After a fault it repeats only reads and dry runs: a real
// write may have landed, which its caller must find out.
func (c *Client) Do(ctx context.Context, request Request) ([]byte, error) {
	return c.throughPlanCheck(ctx, request)
}

func (c *Client) fetch(ctx context.Context, request Request) ([]byte, error) {
	ctx, _, release := c.withTimeout(ctx)
	defer release()
	var data []byte
	err := c.exchange(ctx, request, func(response *http.Response) (err error) {
		defer response.Body.Close()
		data, err = io.ReadAll(response.Body)
		return err
	})
	return data, err
}

// Stream is Do for an answer of any length: the request timeout ends with the answer's headers.
func (c *Client) Stream(ctx context.Context, request Request) (io.ReadCloser, error) {
	ctx, stopTimer, release := c.withTimeout(ctx)
	var body io.ReadCloser
	err := c.exchange(ctx, request, func(response *http.Response) error {
		body = response.Body
		return nil
	})
	stopTimer()
	if err != nil {
		release()
		return nil, err
	}
	return stream{body, release}, nil
}

type stream struct {
	io.ReadCloser
	release func()
}

func (s stream) Close() error {
	defer s.release()
	return s.ReadCloser.Close()
}

func (c *Client) exchange(ctx context.Context, request Request, consume func(*http.Response) error) error {
	request.Method = cmp.Or(request.Method, http.MethodGet)
	if err := c.refuseUnlessRead(request); err != nil {
		return err
	}
	writes := request.Method != http.MethodGet
	if writes && c.dryRun && request.upgrade == nil {
		// The server reads a delete's options from the body alone when there is one.
		if request.Method == http.MethodDelete && request.Body != nil && !bytes.Contains(request.Body, []byte(`"dryRun":["All"]`)) {
			return errors.New("internal error: a delete's options lack dryRun")
		}
		if strings.HasSuffix(request.Path, "/"+ProjectRequests.APIVersion()+"/"+ProjectRequests.Plural) {
			return errors.New("a ProjectRequest cannot be previewed, because OpenShift ignores dryRun for it")
		}
		query := url.Values{"dryRun": {"All"}}
		maps.Copy(query, request.Query)
		request.Query, writes = query, false
	}
	if err := c.refuseUncleared(ctx, request, writes); err != nil {
		return err
	}
	// Even as a GET, an upgrade may start a command.
	writes = writes || request.upgrade != nil
	return c.repeat(ctx, request, writes, consume)
}

// repeat makes attempts for as long as the retry policy and the time allow.
func (c *Client) repeat(ctx context.Context, request Request, writes bool, consume func(*http.Response) error) error {
	policy := retryPolicy{writes: writes, noWebhookWait: ctx.Value(noWebhookWaitKey{}) != nil}
	pausing := ctx
	if c.RequestTimeout == 0 {
		var cancel context.CancelFunc
		pausing, cancel = context.WithTimeoutCause(ctx, maxRetrying, fmt.Errorf("still refused after %s", maxRetrying))
		defer cancel()
	}
	// obstacle is the latest refusal that is being waited out.
	var obstacle atomic.Pointer[error]
	for attempt := 0; ; attempt++ {
		header, err := c.attempt(ctx, request, writes, consume)
		if err == nil {
			return nil
		}
		retryAfter, askedToWait := retry.After(header)
		policy.serverAnswered = c.reached.Load()
		policy.keepThrottled = request.KeepThrottled && (!askedToWait || apierrors.HasStatusCause(err, "DisruptionBudget"))
		switch policy.decide(err) {
		case giveUp:
			if earlier := obstacle.Load(); earlier != nil && IsTimeout(err) {
				return fmt.Errorf("%w; before that: %v", err, *earlier) //nolint:errorlint // the last attempt decides what the error is
			}
			return err
		case retryAsFault:
			policy.faults++
		case retryUntilTimeout:
			if obstacle.Swap(&err) == nil {
				defer c.task.Progress(c.RequestTimeout, func(context.Context) string { return describeObstacle(*obstacle.Load()) })()
			}
		}
		if cause := retry.Sleep(pausing, max(retry.Backoff(attempt), retryAfter)); cause != nil {
			return fmt.Errorf("%w (gave up retrying: %w)", err, cause)
		}
	}
}

func describeObstacle(err error) string {
	if says(err, admissionWebhookDown) {
		return "waiting for the " + strings.TrimPrefix(err.Error(), "Internal error occurred: failed calling ")
	}
	return "trying again after: " + err.Error()
}

// attempt sends a request and consumes the answer. With a refusal it returns that answer's header.
func (c *Client) attempt(ctx context.Context, request Request, writes bool, consume func(*http.Response) error) (http.Header, error) {
	response, err := c.sendUncached(ctx, request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return response.Header, c.refusal(response, writes)
	}
	if err == nil {
		err = consume(response)
	}
	if err != nil {
		return nil, c.connectionFailure(ctx, err, writes)
	}
	return nil, nil
}

// sendAuthorized repeats a request once if it meets a 401 and there is a fresh credential. That is
// safe for a write too: the server authenticates before it acts.
func (c *Client) sendAuthorized(ctx context.Context, request Request) (*http.Response, error) {
	response, err := c.send(ctx, request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	renewed := c.renewCredential(response.Request)
	if !renewed {
		return response, nil
	}
	_ = response.Body.Close()
	return c.send(ctx, request)
}

func (c *Client) send(ctx context.Context, request Request) (*http.Response, error) {
	address := c.server.String() + request.Path
	if len(request.Query) > 0 {
		address += "?" + request.Query.Encode()
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, address, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("Accept", cmp.Or(request.Accept, "application/json"))
	if request.Body != nil {
		outgoing.Header.Set("Content-Type", cmp.Or(request.ContentType, "application/json"))
	}
	if token := c.rotatedToken.Load(); token != nil {
		outgoing.Header.Set("Authorization", "Bearer "+*token)
	}
	maps.Copy(outgoing.Header, request.upgrade)
	response, err := c.roundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	c.reached.Store(true)
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
	for _, warning := range warnings {
		if request.About != "" {
			warning.Text = request.About + ": " + warning.Text
		}
		if !c.dropsWarnings {
			c.task.Warn("%s", warning.Text)
		}
		if request.onWarning != nil {
			request.onWarning()
		}
	}
	return response, nil
}

// roundTrip returns when the request's context ends, which an OIDC refresh inside it would ignore.
func (c *Client) roundTrip(outgoing *http.Request) (*http.Response, error) {
	if c.Config.AuthProvider == nil {
		return c.http.Do(outgoing)
	}
	var response *http.Response
	done := make(chan error, 1)
	go func() {
		var err error
		response, err = c.http.Do(outgoing) //nolint:bodyclose // closed by the caller, or with the context
		done <- err
	}()
	select {
	case <-outgoing.Context().Done():
		return nil, outgoing.Context().Err()
	case err := <-done:
		return response, err
	}
}
