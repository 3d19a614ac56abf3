package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/plugin"

	"kubego/module_utils/helm/internal/program"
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

// Plugins lists the installed plugins.
func (h *Home) Plugins() ([]Plugin, error) {
	plugins := []Plugin{}
	for _, parent := range filepath.SplitList(h.settings.PluginsDirectory) {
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
	if err := readYAML(filepath.Join(folder, plugin.PluginFileName), maxPluginFileBytes, &metadata); err != nil {
		return Plugin{}, fmt.Errorf("cannot read the plugin in %s: %w", folder, err)
	}
	return Plugin{metadata.Name, metadata.Version, metadata.Description, folder, metadata}, nil
}

// findPlugin returns nil when no plugin matches.
func (h *Home) findPlugin(match func(Plugin) bool) (*Plugin, error) {
	plugins, err := h.Plugins()
	if i := slices.IndexFunc(plugins, match); i >= 0 {
		return &plugins[i], nil
	}
	return nil, err
}

func named(name string) func(Plugin) bool { return func(p Plugin) bool { return p.Name == name } }

// helmProgram is what a plugin gets as $HELM_BIN, which the SDK would set to this binary.
func helmProgram() string {
	path, _ := exec.LookPath("helm")
	return cmp.Or(path, "helm")
}

// exportFor sets this process's variables, because the SDK expands a plugin's commands from them.
func (h *Home) exportFor(p Plugin) error {
	plugin.SetupPluginEnv(h.settings, p.Name, p.folder)
	return os.Setenv("HELM_BIN", helmProgram())
}

func (h *Home) runHook(ctx context.Context, p Plugin, event string) (string, error) {
	if err := h.exportFor(p); err != nil {
		return "", err
	}
	hook := program.Call{Path: "sh", Args: []string{"-c", p.metadata.Hooks[event]}, MaxOutput: maxPrintedBytes}
	if commands := p.metadata.PlatformHooks[event]; len(commands) > 0 {
		var unsuited error
		if hook.Path, hook.Args, unsuited = plugin.PrepareCommands(commands, true, nil); unsuited != nil {
			return "", nil //nolint:nilerr // the hook is for other platforms
		}
	} else if p.metadata.Hooks[event] == "" {
		return "", nil
	}
	output, _, err := hook.RunForCluster(ctx)
	if err != nil {
		err = fmt.Errorf("the %s hook of plugin %q failed: %w", event, p.Name, err)
	}
	return string(output), err
}
