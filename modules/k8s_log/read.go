package k8slog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/text"
)

// maxLogBytes bounds a task's logs together. The result holds them two or three times over.
const maxLogBytes = 32 << 20

// readAll fills in the logs, and returns those that it could read.
func readAll(ctx context.Context, task *ansible.Task, client *kube.Client, logs []containerLog, query url.Values) ([]containerLog, error) {
	var total atomic.Int64
	failures, gone := make([]error, len(logs)), make([]bool, len(logs))
	parallel.Each(len(logs), parallel.Requests, func(i int) bool {
		ref := kube.Pods.Ref(logs[i].Namespace, logs[i].Pod)
		own := maps.Clone(query)
		if logs[i].Container != "" {
			own.Set("container", logs[i].Container)
		}
		var err error
		logs[i].Log, err = read(ctx, client, ref, own, &total)
		// During a rollout, pods go between the list and the read.
		if gone[i] = logs[i].oneOfAll && kube.StatusCode(err) == http.StatusNotFound; err != nil && !gone[i] {
			failures[i] = explain(ref, err)
		}
		return failures[i] == nil
	})
	kept := []containerLog{}
	for i, log := range logs {
		if gone[i] {
			task.Warn("Pod %s/%s was deleted before its log could be read.", log.Namespace, log.Pod)
		} else {
			kept = append(kept, log)
		}
	}
	return kept, cmp.Or(failures...)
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
	log := &collector{total: total, progress: func() {}}
	if limit := client.RequestTimeout; limit > 0 {
		stall := time.AfterFunc(limit, func() { cancel(fmt.Errorf("the log stalled for %s (request_timeout)", limit)) })
		defer stall.Stop()
		log.progress = func() { stall.Reset(limit) }
	}
	if _, err := io.Copy(log, body); err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	return log.text.String(), nil
}

// collector keeps one log, within the limit that all share.
type collector struct {
	text     strings.Builder
	total    *atomic.Int64
	progress func()
}

func (c *collector) Write(data []byte) (int, error) {
	c.progress()
	if c.total.Add(int64(len(data))) > maxLogBytes {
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
