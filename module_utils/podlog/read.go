// Package podlog reads containers' logs, and records pods and their logs while they run. What is read only at the end
// may be gone: a node rotates a long log, and a Job that fails may delete its pod.
package podlog

import (
	"bufio"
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

// ErrRemoved says that the pod exists and its log does not.
var ErrRemoved = errors.New("its node has removed the container and its log, as it does after an eviction")

// The kubelet sends this with a 200, as if it were the log.
var removedLog = regexp.MustCompile(`^unable to retrieve container logs for [\w-]+://\w+$`)

// Source is a container that has a log.
type Source struct {
	Client *kube.Client
	Pod    kube.Ref
	// Container may be empty if the pod has only one.
	Container string
}

// Copy writes the log, as the query narrows it. The request timeout bounds each silence, not the whole.
func (s Source) Copy(ctx context.Context, query url.Values, to io.Writer) error {
	return s.stream(ctx, query, func() bool { return false }, func(log *bufio.Reader) error {
		start, err := log.Peek(log.Size())
		if errors.Is(err, io.EOF) && removedLog.Match(start) {
			return ErrRemoved
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		_, err = log.WriteTo(to)
		return err
	})
}

// stream hands the log to consume. A silence is no fault while mayPause says so.
func (s Source) stream(ctx context.Context, query url.Values, mayPause func() bool, consume func(*bufio.Reader) error) error {
	path, err := s.Pod.Sub("log").Path()
	if err != nil {
		return err
	}
	request := kube.Request{Path: path, Query: url.Values{}, Accept: "*/*"}
	maps.Copy(request.Query, query)
	if s.Container != "" {
		request.Query.Set("container", s.Container)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body, err := s.Client.Stream(ctx, request)
	if err != nil {
		return err
	}
	defer body.Close()
	active := make(activity, 1)
	if limit := s.Client.RequestTimeout; limit > 0 {
		go func() {
			for ctx.Err() == nil {
				paused := mayPause()
				select {
				case <-ctx.Done():
				case <-active:
				case <-time.After(limit):
					if !paused {
						cancel(fmt.Errorf("the log stalled for %s (request_timeout)", limit))
					}
				}
			}
		}()
	}
	if err := consume(bufio.NewReaderSize(io.TeeReader(body, active), chunkBytes)); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// activity signals that data has arrived.
type activity chan struct{}

func (a activity) Write(data []byte) (int, error) {
	select {
	case a <- struct{}{}:
	default:
	}
	return len(data), nil
}
