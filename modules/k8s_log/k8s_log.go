// Package k8slog reads the logs of pods.
//
// Returns the log of a pod, chosen by its name, by its workload's name or by labels, or the logs of
// every pod that matches. It never changes anything.
//
//kubego:added 0.1.0
package k8slog

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Module is k8s_log.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_log", Group: "k8s", LongText: true,
	Rules: ansible.Rules{MutuallyExclusive: [][]string{{"container", "all_containers"}}},
}, run)

type options struct {
	// `Pod`, or a kind that selects pods, such as Deployment, StatefulSet, Job or Service.
	Kind string `opt:"kind" default:"Pod"`
	// The kind's API version. With `v1`, a kind that the core group lacks is looked for in every group.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The name of the pod or workload, or without `kind` one such as `deployment/web`. Give this or `label_selectors`.
	Name string `opt:"name"`
	// The namespace. Without it a name is looked for in the context's, and labels in all.
	Namespace string `opt:"namespace"`
	// Label selectors that a pod must all match. Of several pods the first by name is read, passing
	// over any that has no such log, was evicted or is being deleted.
	LabelSelectors []string `opt:"label_selectors" default:"[]"`
	// Whether to read every pod that matches. A container with no log, as before it starts or after an
	// eviction, is left out with a warning.
	AllPods bool `opt:"all_pods" default:"false"`
	// The container, which may be an init or ephemeral container. A pod with several needs this,
	// `all_containers`, or the `kubectl.kubernetes.io/default-container` annotation.
	Container string `opt:"container"`
	// Whether to read each of the pod's containers in turn. Init containers are not among them.
	AllContainers bool `opt:"all_containers"`
	// Whether to read the container's run before its last restart.
	Previous bool `opt:"previous" default:"false"`
	// Read only this many seconds back.
	SinceSeconds string `opt:"since_seconds"`
	// Read only the last lines of each log. 0 means all.
	TailLines int `opt:"tail_lines"`
	// Read only the first bytes of each log, after `since_seconds` and `tail_lines`. 0 means all.
	LimitBytes int `opt:"limit_bytes"`
	// Whether to start each line with its time, in RFC 3339.
	Timestamps bool `opt:"timestamps" default:"false"`
	kube.Connection
}

type result struct {
	// The log, or several one after another. Bytes that are not UTF-8 become U+FFFD.
	//kubego:sample "Listening on :8080\n"
	Log string `json:"log"`
	// `log` split at each newline, so the last item is usually empty.
	//kubego:sample ["Listening on :8080", ""]
	LogLines []string `json:"log_lines"`
	// Each container's log by itself. Returned with `all_pods`.
	//kubego:returned with `all_pods`
	Logs []containerLog `json:"logs,omitzero"`
}

type containerLog struct {
	// The pod's namespace.
	Namespace string `json:"namespace"`
	// The pod's name.
	Pod string `json:"pod"`
	// The container's name.
	Container string `json:"container"`
	// The container's log.
	Log string `json:"log"`

	// optional says that all_pods found the pod, so a missing log is a warning and not a failure.
	optional bool
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	query, err := o.query()
	if err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	target, err := o.target(ctx, task, client)
	if err != nil {
		return nil, err
	}
	if target.IsYetToExist(ctx, client) {
		return o.resultOf([]containerLog{}), nil
	}
	logs, err := o.sources(ctx, task, client, target)
	if err != nil {
		return nil, err
	}
	if logs, err = readAll(ctx, task, client, logs, query); err != nil {
		return nil, err
	}
	return o.resultOf(logs), nil
}

func (o *options) resultOf(logs []containerLog) *result {
	var parts []string
	for i, one := range logs {
		// A log may stop in the middle of a line.
		if i > 0 && logs[i-1].Log != "" && !strings.HasSuffix(logs[i-1].Log, "\n") {
			parts = append(parts, "\n")
		}
		parts = append(parts, one.Log)
	}
	whole := strings.Join(parts, "")
	out := &result{Log: whole, LogLines: strings.Split(whole, "\n")}
	if o.AllPods {
		out.Logs = logs
	}
	return out
}

func (o *options) query() (url.Values, error) {
	query := url.Values{"previous": {strconv.FormatBool(o.Previous)}, "timestamps": {strconv.FormatBool(o.Timestamps)}}
	if o.SinceSeconds != "" {
		if seconds, err := strconv.Atoi(o.SinceSeconds); err != nil || seconds < 1 {
			return nil, fmt.Errorf("since_seconds must be a whole number above 0, got %q", o.SinceSeconds)
		}
		query.Set("sinceSeconds", o.SinceSeconds)
	}
	if o.TailLines < 0 || o.LimitBytes < 0 {
		return nil, errors.New("tail_lines and limit_bytes cannot be negative; leave them out to read the whole log")
	}
	for name, value := range map[string]int{"tailLines": o.TailLines, "limitBytes": o.LimitBytes} {
		if value > 0 {
			query.Set(name, strconv.Itoa(value))
		}
	}
	return query, nil
}
