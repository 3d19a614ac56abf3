package k8slog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"sync/atomic"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/pod"
	"kubego/module_utils/podlog"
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
		log := &collector{text: pod.Capture{Limit: maxLogBytes}, total: &total}
		err := podlog.Source{Client: client, Pod: ref, Container: logs[i].Container}.Copy(ctx, query, log)
		if err == nil {
			logs[i].Log = log.text.String()
		}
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

// The kubelet has no status code for these cases.
var noLog = regexp.MustCompile(`container ".*" in pod ".*" (is not available|is terminated|is waiting to start|not found)`)

// missingLogReason says why a pod has no log to give, and is empty for a failure to read one.
func missingLogReason(err error) string {
	switch code := kube.StatusCode(err); {
	case code == http.StatusNotFound:
		return "was deleted before its log could be read"
	case errors.Is(err, podlog.ErrRemoved) || code == http.StatusBadRequest && noLog.MatchString(err.Error()):
		return "has no log: " + err.Error()
	}
	return ""
}

// collector keeps one log, within the limit that all share.
type collector struct {
	text  pod.Capture
	total *atomic.Int64
}

func (c *collector) Write(data []byte) (int, error) {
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
