// Package home keeps the files that Helm's own program keeps, in the same places and formats:
// repositories, registry credentials and plugins. It also downloads what they lead to.
// It needs no cluster, and in check mode it writes only to temporary folders.
//
// Each file here passes its calls to the internal package of the same name.
package home

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/internal/repository"
	"kubego/module_utils/helm/home/internal/settings"
	"kubego/module_utils/program"
)

// Home is one task's view of Helm's files, which the HELM_* variables may move.
type Home struct {
	// DownloadTimeout is the option download_timeout: how many seconds a server may be silent.
	DownloadTimeout *float64

	task      *ansible.Task
	settings  settings.Settings
	refreshed repository.Indexes
}

// Cluster is how plugins and post-renderers learn of a task's connection: Variables that override
// the process's own, and the content of a Kubeconfig that has no file.
type Cluster = settings.Cluster

// Open reads the environment, and no file.
func Open(task *ansible.Task) *Home { return OpenFor(task, Cluster{}) }

// OpenFor is Open for a task that has connection options.
func OpenFor(task *ansible.Task, cluster Cluster) *Home {
	return &Home{task: task, settings: settings.New(cluster), refreshed: repository.Indexes{}}
}

// Namespace is the one that helm would use without --namespace.
func (h *Home) Namespace() string { return h.settings.Namespace() }

// MaxHistory is how many revisions helm would keep without --history-max.
func (h *Home) MaxHistory() int { return h.settings.MaxHistory }

// RunForCluster runs a program that may use kubectl or helm, and tells it of the task's connection.
func (h *Home) RunForCluster(ctx context.Context, call program.Call) (stdout []byte, stderr string, err error) {
	return h.settings.RunForCluster(ctx, call)
}
