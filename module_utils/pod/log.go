package pod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"time"

	"kubego/module_utils/kube"
)

// ErrLogRemoved says that the pod exists and its log does not.
var ErrLogRemoved = errors.New("its node has removed the container and its log, as it does after an eviction")

// The kubelet sends this with a 200, as if it were the log.
var removedLog = regexp.MustCompile(`^unable to retrieve container logs for [\w-]+://\w+$`)

// maxRemovedLogBytes is more than any text that removedLog matches.
const maxRemovedLogBytes = 256

// Log copies the container's log, as the query narrows it. The request timeout bounds each silence, not the whole.
func (c Container) Log(ctx context.Context, query url.Values, to io.Writer) error {
	path, err := c.Pod.Sub("log").Path()
	if err != nil {
		return err
	}
	request := kube.Request{Path: path, Query: url.Values{}, Accept: "*/*"}
	maps.Copy(request.Query, query)
	if c.Name != "" {
		request.Query.Set("container", c.Name)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body, err := c.Client.Stream(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	log := &logWriter{to: to, progress: func() {}}
	if limit := c.Client.RequestTimeout; limit > 0 {
		stall := time.AfterFunc(limit, func() { cancel(fmt.Errorf("the log stalled for %s (request_timeout)", limit)) })
		defer stall.Stop()
		log.progress = func() { stall.Reset(limit) }
	}
	if _, err := io.Copy(log, body); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if len(log.start) < maxRemovedLogBytes && removedLog.Match(log.start) {
		return ErrLogRemoved
	}
	return nil
}

// logWriter passes a log on, and keeps its start.
type logWriter struct {
	to       io.Writer
	progress func()
	start    []byte
}

func (w *logWriter) Write(data []byte) (int, error) {
	w.progress()
	w.start = append(w.start, data[:min(len(data), maxRemovedLogBytes-len(w.start))]...)
	return w.to.Write(data)
}
