package transport

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/kube"
)

// protocol carries a command's streams over an upgraded connection, and returns the Status, as JSON, that
// ends them.
// Client-go's executors are not used: they take a dropped connection for a command that succeeded,
// ignore errors in writing its output, and cannot send a proxy our headers.
type protocol func(*conn, Command) (status []byte, err error)

// upgrade is one kind of stream that an exec request can ask for.
type upgrade struct {
	dial   func(context.Context, *kube.Client, kube.Request) (io.ReadWriteCloser, error)
	stream protocol
	// alsoFallBackOn are HTTP statuses, besides fallbackStatuses, after which nothing can have run.
	alsoFallBackOn []int
}

// upgrades gives the kind of stream to ask for, and the one to fall back on.
//
// The API server passes SPDY and version 4 WebSockets through to the runtime, whose status follows
// all output. Version 5, the only WebSocket that can end the input, it translates: it then pings the
// node, which can reset a stream that has output on its way, and reports a stream that was cut as a success.
func (command Command) upgrades() (first, second upgrade) {
	// Over SPDY a command starts only once we have opened its streams, so even a gateway's 502 means that nothing ran.
	spdy, translated := upgrade{dialSPDY, streamSPDY, []int{http.StatusNotFound, http.StatusBadGateway}}, webSocket(webSocketV5)
	switch {
	case command.Stdin == nil:
		return webSocket(webSocketV4), spdy
	case command.script:
		return translated, spdy
	}
	return spdy, translated
}

// fallbackStatuses are how servers and proxies decline a kind of stream before anything has run.
// A role may also allow just one: a WebSocket is a GET, and SPDY a POST.
var fallbackStatuses = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusUpgradeRequired, http.StatusNotImplemented}

func (c Container) execRequest(argv []string, hasStdin bool) (kube.Request, error) {
	path, err := c.Pod.Sub("exec").Path()
	request := kube.Request{Path: path, Query: url.Values{
		"command": argv, "stdin": {strconv.FormatBool(hasStdin)}, "stdout": {"true"}, "stderr": {"true"},
	}}
	if c.Name != "" {
		request.Query.Set("container", c.Name)
	}
	return request, err
}

func (c Container) dial(ctx context.Context, command Command) (io.ReadWriteCloser, protocol, error) {
	request, err := c.execRequest(command.Argv, command.Stdin != nil)
	if err != nil {
		return nil, nil, err
	}
	first, second := command.upgrades()
	connection, declined := first.dial(ctx, c.Client, request)
	if !slices.Contains(slices.Concat(fallbackStatuses, first.alsoFallBackOn), kube.StatusCode(declined)) {
		return connection, first.stream, declined
	}
	connection, err = second.dial(ctx, c.Client, request)
	switch hasInput := command.Stdin != nil; {
	case hasInput && !command.script && refusesVersion(err):
		err = noStreamForInput(declined, err)
	case hasInput && command.script && refusesVersion(declined) && slices.Contains(fallbackStatuses, kube.StatusCode(err)):
		err = noStreamForInput(err, declined)
	case kube.StatusCode(err) == http.StatusBadRequest && !slices.Contains(first.alsoFallBackOn, kube.StatusCode(declined)):
		// Behind a proxy that knows only the first kind, the first answer is the one with the cause.
		err = declined
	}
	return connection, second.stream, err
}

// refusesVersion recognizes the bare 403 of a runtime that does not know a WebSocket's version. A role's refusal has a reason.
func refusesVersion(err error) bool {
	return kube.StatusCode(err) == http.StatusForbidden && apierrors.ReasonForError(err) == ""
}

func noStreamForInput(spdy, webSocket error) error {
	// Only the WebSocket's error is wrapped, since only its 403 says for certain that nothing ran.
	return fmt.Errorf("before Kubernetes 1.30 input needs SPDY, so grant create on pods/exec and let SPDY through any proxy; "+
		"SPDY was declined: %v; so was the WebSocket: %w", spdy, webSocket)
}
