// Package home keeps the files that Helm's own program keeps, in the same places and formats:
// repositories, registry credentials and plugins. It also downloads what they lead to.
// It needs no cluster, and in check mode it writes only to temporary folders.
//
// The work is done by its sub-packages, which Home connects for one task.
package home

import (
	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/plugins"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/home/settings"
	"kubego/module_utils/helm/home/staging"
)

// Home is one task's view of Helm's files, which the HELM_* variables may move.
type Home struct {
	Settings     settings.Settings
	Downloads    download.Client
	Repositories repository.Store
	Plugins      plugins.Manager
	Writer       staging.Writer
}

// Open reads the environment, and no file. downloadTimeout is the option download_timeout, or nil for its default.
func Open(task *ansible.Task, cluster settings.Cluster, downloadTimeout *float64) *Home {
	s := settings.New(cluster)
	installed := plugins.Installed{Settings: s}
	downloads := download.Client{Task: task, Timeout: downloadTimeout, RegistryConfig: s.RegistryConfig, ByPlugin: installed.Fetch}
	return &Home{
		Settings:     s,
		Downloads:    downloads,
		Repositories: repository.Store{Task: task, Settings: s, Downloads: downloads, PluginSchemes: installed.Schemes, Refreshed: repository.Indexes{}},
		Plugins:      plugins.Manager{Installed: installed, Task: task, Downloads: downloads},
		Writer:       staging.Writer{Task: task},
	}
}
