package download

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"kubego/module_utils/retry"
	"kubego/module_utils/text"
)

// MaxBytes bounds one download.
const MaxBytes = 256 << 20

const defaultTimeout = 2 * time.Minute

// IdleTimeout is how long a server may be silent.
func (c Client) IdleTimeout() (time.Duration, error) {
	if c.Timeout == nil {
		return defaultTimeout, nil
	}
	return retry.Timeout("download_timeout", *c.Timeout)
}

// WithTimeLimit bounds a whole download, which a server that trickles data would never end.
func (c Client) WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	idleTimeout, _ := c.IdleTimeout() // transport refuses a bad one
	limit := max(defaultTimeout, idleTimeout)
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the download ran past the limit of %s, which a longer download_timeout raises", limit))
}

// transport retries transient faults, and reads at most limit bytes over all of its requests.
func (c Client) transport(access Access, limit int64) (http.RoundTripper, error) {
	idleTimeout, err := c.IdleTimeout()
	if err != nil {
		return nil, err
	}
	bound := "download_timeout"
	if c.MaxSilence > 0 && (idleTimeout == 0 || c.MaxSilence < idleTimeout) {
		idleTimeout, bound = c.MaxSilence, "the task does not use it"
	}
	silent := fmt.Errorf("the server sent nothing for %s (%s)", idleTimeout, bound)
	config, err := access.tls()
	if err != nil {
		return nil, err
	}
	// Some servers label a .tgz as gzip-encoded, and unpacking it on the way would spoil it.
	direct := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true, IdleConnTimeout: time.Second}
	return retry.Reads{Next: &bufferedTransport{next: direct, idleTimeout: idleTimeout, silent: silent, limit: limit}}, nil
}

// bufferedTransport reads each answer to its end, so that one which breaks off can be asked for again,
// and so that the limits hold for a library that reads as much as a registry announces.
type bufferedTransport struct {
	next        http.RoundTripper
	idleTimeout time.Duration
	// silent is the error once idleTimeout has passed.
	silent error
	limit  int64
	held   atomic.Int64
}

// bufferedBody is an answer that has arrived whole.
type bufferedBody struct {
	io.ReadCloser
	size int64
}

// readBody spares the second copy that io.ReadAll makes of a large answer.
func readBody(response *http.Response) ([]byte, error) {
	body, buffered := response.Body.(*bufferedBody)
	if !buffered {
		return io.ReadAll(response.Body)
	}
	data := make([]byte, body.size)
	_, err := io.ReadFull(body, data)
	return data, err
}

func (t *bufferedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	resetIdle := func() {}
	if t.idleTimeout > 0 {
		idle := time.AfterFunc(t.idleTimeout, func() { cancel(t.silent) })
		defer idle.Stop()
		resetIdle = func() { idle.Reset(t.idleTimeout) }
	}
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err == nil {
		err = t.drain(response, resetIdle)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	response.Request = request
	return response, nil
}

func (t *bufferedTransport) drain(response *http.Response, resetIdle func()) error {
	body := response.Body
	defer body.Close()
	if response.ContentLength > t.limit {
		return text.TooLarge(t.limit)
	}
	// One growing buffer would need thrice the limit to find an answer too large.
	var chunks []io.Reader
	var size int64
	for buffer := make([]byte, 64<<10); ; {
		resetIdle()
		n, err := body.Read(buffer)
		chunks, size = append(chunks, bytes.NewReader(bytes.Clone(buffer[:n]))), size+int64(n)
		held := t.held.Add(int64(n))
		switch {
		case held > t.limit:
			return text.TooLarge(t.limit)
		case errors.Is(err, io.EOF):
			response.Body = &bufferedBody{io.NopCloser(io.MultiReader(chunks...)), size}
			return nil
		case err != nil:
			t.held.Add(-size)
			return err
		}
	}
}
