// Package plugins lists, installs, updates and removes Helm's plugins, and runs their hooks and downloaders.
package plugins

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/plugin"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/settings"
)

const (
	maxPluginFileBytes = 1 << 20
	// maxPrintedBytes is for a hook or git.
	maxPrintedBytes = 16 << 20
)

// Plugin is an installed plugin.
type Plugin struct {
	// The plugin's name.
	Name string `json:"name"`
	// Its version.
	Version string `json:"version"`
	// What it says of itself.
	Description string `json:"description"`

	folder   string
	metadata plugin.Metadata
}

// Installed reads and runs the plugins that are there.
type Installed struct{ Settings settings.Settings }

// Manager changes which plugins are installed.
type Manager struct {
	Installed
	Task      *ansible.Task
	Downloads download.Client
}

// List returns the installed plugins.
func (in Installed) List() ([]Plugin, error) {
	plugins := []Plugin{}
	for _, parent := range filepath.SplitList(in.Settings.PluginsDirectory) {
		entries, err := os.ReadDir(parent)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot list the plugins: %w", err)
		}
		for _, entry := range entries {
			folder := filepath.Join(parent, entry.Name())
			if _, err := os.Stat(filepath.Join(folder, plugin.PluginFileName)); err != nil {
				continue
			}
			found, err := readPlugin(folder)
			if err != nil {
				return nil, err
			}
			plugins = append(plugins, found)
		}
	}
	return plugins, nil
}

// readPlugin allows unknown fields, which the SDK does not: Helm 4 keeps its plugins in the same folder.
func readPlugin(folder string) (Plugin, error) {
	var metadata plugin.Metadata
	if err := settings.ReadYAML(filepath.Join(folder, plugin.PluginFileName), maxPluginFileBytes, &metadata); err != nil {
		return Plugin{}, fmt.Errorf("cannot read the plugin in %s: %w", folder, err)
	}
	return Plugin{metadata.Name, metadata.Version, metadata.Description, folder, metadata}, nil
}

// find returns nil when no plugin matches.
func (in Installed) find(match func(Plugin) bool) (*Plugin, error) {
	plugins, err := in.List()
	if i := slices.IndexFunc(plugins, match); i >= 0 {
		return &plugins[i], nil
	}
	return nil, err
}

func named(name string) func(Plugin) bool { return func(p Plugin) bool { return p.Name == name } }
