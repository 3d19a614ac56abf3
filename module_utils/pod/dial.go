package pod

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"kubego/module_utils/kube"
)

// protocol carries a command's streams over an upgraded connection, and returns the server's verdict.
// Client-go's executors are not used: they take a dropped connection for a command that succeeded,
// ignore errors in writing its output, and cannot send a proxy our headers.
type protocol func(*link, Command) (verdict []byte, err error)

// way is one kind of stream.
type way struct {
	dial  func(context.Context, *kube.Client, kube.Request) (io.ReadWriteCloser, error)
	speak protocol
	// declines are the further statuses after which nothing can have run.
	declines []int
}

// ways gives the kind of stream to ask for, and the one to fall back on.
//
// The API server passes SPDY and version 4 WebSockets through to the runtime, whose verdict follows
// all output. Version 5, the only WebSocket that can end the input, it translates: it then pings the
// node, which can reset a stream that has output on its way, and reports a stream that was cut as a success.
func (command Command) ways() (first, second way) {
	// Over SPDY a command starts only once we have opened its streams, so even a gateway's 502 is a plain no.
	spdy, translated := way{dialSPDY, speakSPDY, []int{http.StatusNotFound, http.StatusBadGateway}}, webSocket("v5.channel.k8s.io")
	switch {
	case command.Stdin == nil:
		return webSocket("v4.channel.k8s.io"), spdy
	case command.own:
		return translated, spdy
	}
	return spdy, translated
}

// fallbackStatuses are how servers and proxies decline a kind of stream before anything has run.
// A role may also allow just one: a WebSocket is a GET, and SPDY a POST.
var fallbackStatuses = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusUpgradeRequired, http.StatusNotImplemented}

func (c Container) dial(ctx context.Context, command Command) (io.ReadWriteCloser, protocol, error) {
	path, err := c.Pod.Sub("exec").Path()
	if err != nil {
		return nil, nil, err
	}
	request := kube.Request{Path: path, Query: url.Values{
		"command": command.Argv, "stdin": {strconv.FormatBool(command.Stdin != nil)}, "stdout": {"true"}, "stderr": {"true"},
	}}
	if c.Name != "" {
		request.Query.Set("container", c.Name)
	}
	first, second := command.ways()
	connection, declined := first.dial(ctx, c.Client, request)
	if !slices.Contains(slices.Concat(fallbackStatuses, first.declines), kube.StatusCode(declined)) {
		return connection, first.speak, declined
	}
	connection, err = second.dial(ctx, c.Client, request)
	if kube.StatusCode(err) == http.StatusBadRequest && !slices.Contains(first.declines, kube.StatusCode(declined)) {
		// Behind a proxy that knows only the first kind, the first answer is the one with the cause.
		err = declined
	}
	return connection, second.speak, err
}
