package helper

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
)

// RoundTrip sends a request over the helper's connection to the endpoint. It leaves the request's Body
// unread, so that after ErrNotSent the caller can send it itself, and so get the cause in full if that fails too.
// Any other error may have come after the server acted.
func (c *Client) RoundTrip(endpoint *Endpoint, outgoing *http.Request) (*http.Response, error) {
	if c == nil {
		return nil, ErrNotSent
	}
	question, err := newRequest(endpoint, outgoing)
	if err != nil {
		return nil, ErrNotSent
	}
	question.TaskBegan = c.began
	s, release, err := c.ask(outgoing.Context(), call{Forward: question})
	if err != nil {
		return nil, err
	}
	var answer response
	if s.receive(&answer) != nil {
		answer = response{Connected: true, Error: "the process that keeps this run's connections ended"}
	}
	if answer.StatusCode == 0 {
		release()
		return nil, answer.failure(outgoing.Method)
	}
	return &http.Response{
		StatusCode: answer.StatusCode, Status: answer.Status, Header: answer.Header, Request: outgoing,
		ContentLength: -1, Body: body{httputil.NewChunkedReader(s.reader), release},
	}, nil
}

func newRequest(endpoint *Endpoint, outgoing *http.Request) (*request, error) {
	r := &request{Endpoint: endpoint, Method: outgoing.Method, URL: outgoing.URL.String(), Header: outgoing.Header}
	if outgoing.Body == nil || outgoing.Body == http.NoBody {
		return r, nil
	} else if outgoing.GetBody == nil {
		return nil, errors.New("the body can be read only once")
	}
	content, err := outgoing.GetBody()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	r.Body, err = io.ReadAll(content)
	return r, err
}

func (r response) failure(method string) error {
	switch {
	case r.TimedOut && !r.Connected:
		return errors.New(r.Error) // a second try would double the wait
	case r.Connected && method != http.MethodGet:
		return droppedError(r.Error)
	}
	return ErrNotSent
}

// droppedError is a connection that broke after the request was sent.
type droppedError string

func (e droppedError) Error() string { return string(e) }
func (e droppedError) Unwrap() error { return io.ErrUnexpectedEOF }

type body struct {
	io.Reader
	release func()
}

func (b body) Close() error {
	b.release()
	return nil
}

// forward is the helper's side of RoundTrip.
func (s *server) forward(task *socket, r *request) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = task.reader.ReadByte() // returns when the task hangs up
		cancel()
	}()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	answer, err := s.pools.get(r.Endpoint).roundTrip(ctx, r)
	if err != nil {
		failure, _ := errors.AsType[net.Error](err)
		_ = task.send(response{Error: err.Error(), Connected: connected.Load(), TimedOut: failure != nil && failure.Timeout()})
		return
	}
	defer answer.Body.Close()
	if task.send(response{StatusCode: answer.StatusCode, Status: answer.Status, Header: answer.Header}) != nil {
		return
	}
	buffered := bufio.NewWriterSize(task, 64<<10)
	chunks := httputil.NewChunkedWriter(buffered)
	if _, err := io.Copy(flushing{chunks, buffered}, answer.Body); err == nil {
		_ = errors.Join(chunks.Close(), buffered.Flush())
	}
}

func (r *request) safeToRepeat() bool {
	address, err := url.Parse(r.URL)
	return r.Method == http.MethodGet || err == nil && address.Query().Has("dryRun")
}

func (r *request) send(ctx context.Context, transport *http.Transport) (*http.Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	outgoing.Header = r.Header
	return transport.RoundTrip(outgoing)
}

// flushing passes on each chunk at once, as a watch needs.
type flushing struct {
	chunks   io.Writer
	buffered *bufio.Writer
}

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.chunks.Write(data)
	return n, errors.Join(err, f.buffered.Flush())
}
