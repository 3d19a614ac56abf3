package k8slog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/pod"
	"kubego/module_utils/text"
)

// maxLogBytes bounds a task's logs together. The result holds them two or three times over.
const maxLogBytes = 32 << 20

// readAll fills in the logs, and returns those that it could read.
func readAll(ctx context.Context, task *ansible.Task, client *kube.Client, logs []containerLog, query url.Values) ([]containerLog, error) {
	var total atomic.Int64
	failures, missing := make([]error, len(logs)), make([]string, len(logs))
	parallel.Each(len(logs), parallel.Requests, func(i int) bool {
		ref := kube.Pods.Ref(logs[i].Namespace, logs[i].Pod)
		own := maps.Clone(query)
		if logs[i].Container != "" {
			own.Set("container", logs[i].Container)
		}
		var err error
		logs[i].Log, err = read(ctx, client, ref, own, &total)
		if err != nil && logs[i].optional {
			missing[i] = missingLogReason(err)
		}
		if err != nil && missing[i] == "" {
			failures[i] = explain(ref, err)
		}
		return failures[i] == nil
	})
	kept := []containerLog{}
	for i, log := range logs {
		if missing[i] != "" {
			task.Warn("Pod %s/%s %s.", log.Namespace, log.Pod, missing[i])
		} else {
			kept = append(kept, log)
		}
	}
	return kept, cmp.Or(failures...)
}

// The kubelet has no status code for these cases, and sends removedLog's text with a 200, as if it were the log.
var (
	noLog      = regexp.MustCompile(`container ".*" in pod ".*" (is not available|is terminated|is waiting to start|not found)`)
	removedLog = regexp.MustCompile(`^unable to retrieve container logs for [\w-]+://\w+$`)
)

var errRemoved = errors.New("its node has removed the container and its log, as it does after an eviction")

// missingLogReason says why a pod has no log to give, and is empty for a failure to read one.
func missingLogReason(err error) string {
	switch code := kube.StatusCode(err); {
	case code == http.StatusNotFound:
		return "was deleted before its log could be read"
	case errors.Is(err, errRemoved) || code == http.StatusBadRequest && noLog.MatchString(err.Error()):
		return "has no log: " + err.Error()
	}
	return ""
}

func read(ctx context.Context, client *kube.Client, ref kube.Ref, query url.Values, total *atomic.Int64) (string, error) {
	path, err := ref.Sub("log").Path()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body, err := client.Stream(ctx, kube.Request{Path: path, Query: query, Accept: "*/*"})
	if err != nil {
		return "", err
	}
	defer body.Close()
	log := &collector{text: pod.Capture{Limit: maxLogBytes}, total: total, progress: func() {}}
	if limit := client.RequestTimeout; limit > 0 {
		stall := time.AfterFunc(limit, func() { cancel(fmt.Errorf("the log stalled for %s (request_timeout)", limit)) })
		defer stall.Stop()
		log.progress = func() { stall.Reset(limit) }
	}
	if _, err := io.Copy(log, body); err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	whole := log.text.String()
	if removedLog.MatchString(whole) {
		return "", errRemoved
	}
	return whole, nil
}

// collector keeps one log, within the limit that all share.
type collector struct {
	text     pod.Capture
	total    *atomic.Int64
	progress func()
}

func (c *collector) Write(data []byte) (int, error) {
	c.progress()
	total := c.total.Add(int64(len(data)))
	if total > maxLogBytes {
		return 0, fmt.Errorf("%w; set tail_lines, since_seconds or limit_bytes", text.TooLarge(maxLogBytes))
	}
	return c.text.Write(data)
}

// notFoundError has the wording that playbooks match on, and keeps the refusal for its reason.
type notFoundError struct {
	ref   kube.Ref
	cause error
}

func (e notFoundError) Error() string { return e.ref.String() + " not found." }
func (e notFoundError) Unwrap() error { return e.cause }

func explain(ref kube.Ref, err error) error {
	if kube.StatusCode(err) == http.StatusNotFound {
		return notFoundError{ref, err}
	}
	return fmt.Errorf("Unable to retrieve log from Pod due to: %w, for %s", err, ref)
}
