package home

import (
	"context"

	"kubego/module_utils/helm/home/internal/plugins"
)

// Plugin is an installed plugin.
type Plugin = plugins.Plugin

// PluginChange is what was done to a plugin, or would be.
type PluginChange = plugins.Change

func (h *Home) installed() plugins.Installed { return plugins.Installed{Settings: h.settings} }

func (h *Home) pluginManager() plugins.Manager {
	return plugins.Manager{Installed: h.installed(), Task: h.task, Downloads: h.downloads()}
}

// Plugins lists the installed plugins.
func (h *Home) Plugins() ([]Plugin, error) { return h.installed().List() }

// InstallPlugin takes a folder, which is linked, an archive's path or URL, or a git URL.
// It replaces an installed plugin of the same name only if that is of another version.
func (h *Home) InstallPlugin(ctx context.Context, source, version string) (PluginChange, error) {
	return h.pluginManager().Install(ctx, source, version)
}

// UpdatePlugin moves a plugin from git to the given version, or else to the newest commit.
func (h *Home) UpdatePlugin(ctx context.Context, name, version string) (PluginChange, error) {
	return h.pluginManager().Update(ctx, name, version)
}

// RemovePlugin uninstalls a plugin. Of one that is linked, only the link goes.
func (h *Home) RemovePlugin(ctx context.Context, name string) (PluginChange, error) {
	return h.pluginManager().Remove(ctx, name)
}

// Satisfies reports whether a version is the wanted one, or meets it as a constraint.
func Satisfies(version, wanted string) bool { return plugins.Satisfies(version, wanted) }
