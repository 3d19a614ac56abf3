// Package home keeps the files that Helm's own program keeps, in the same places and formats:
// repositories, registry credentials and plugins. It also downloads what they lead to.
// It needs no cluster, and in check mode it writes only to temporary folders.
package home

import (
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/ansible"
)

// Home is one task's view of Helm's files, which the HELM_* variables may move.
type Home struct {
	// DownloadTimeout is the option download_timeout: how many seconds a server may be silent.
	DownloadTimeout *float64

	task     *ansible.Task
	settings *cli.EnvSettings
	// refreshed holds, by repository name, what Refresh got.
	refreshed map[string]refreshed
}

type refreshed struct {
	index *repo.IndexFile
	err   error
}

// Open reads the environment, and no file.
func Open(task *ansible.Task) *Home { return &Home{task: task, settings: cli.New()} }

// Namespace is the one that helm would use without --namespace.
func (h *Home) Namespace() string { return h.settings.Namespace() }

// MaxHistory is how many revisions helm would keep without --history-max.
func (h *Home) MaxHistory() int { return h.settings.MaxHistory }
