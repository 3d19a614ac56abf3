package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/plugin"
)

// withPlugin runs work on an installed plugin, under the lock.
func (h *Home) withPlugin(name string, work func(Plugin) (PluginChange, error)) (PluginChange, error) {
	found, err := h.findPlugin(named(name))
	if found == nil {
		return PluginChange{}, err
	}
	unlock, err := h.lockPlugins(filepath.Dir(found.folder))
	if err != nil {
		return PluginChange{}, err
	}
	defer unlock()
	// Another fork may have been quicker.
	if found, err = h.findPlugin(named(name)); found == nil {
		return PluginChange{}, err
	}
	return work(*found)
}

// RemovePlugin uninstalls a plugin. Of one that is linked, only the link goes.
func (h *Home) RemovePlugin(ctx context.Context, name string) (PluginChange, error) {
	return h.withPlugin(name, func(p Plugin) (change PluginChange, err error) {
		change = PluginChange{Name: name, Changed: true}
		if h.task.SetChanged(); h.task.CheckMode {
			return change, nil
		}
		if err = os.RemoveAll(p.folder); err == nil {
			change.Output, err = h.runHook(ctx, p, plugin.Delete)
		}
		return change, err
	})
}

// UpdatePlugin moves a plugin from git to the given version, or else to the newest commit.
func (h *Home) UpdatePlugin(ctx context.Context, name, version string) (PluginChange, error) {
	return h.withPlugin(name, func(p Plugin) (change PluginChange, err error) {
		change.Name = name
		if info, err := os.Lstat(p.folder); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return change, nil // a linked folder is its own source
		}
		repository := checkout(p.folder)
		remote, before := repository.remote(ctx), repository.head(ctx)
		if remote == "" {
			return change, fmt.Errorf("plugin %q did not come from git, so its source is unknown; give the newer archive in plugin_path", name)
		}
		err = InTempFolder(func(folder string) error {
			// A clone shows what the remote holds without a write to the plugin's folder.
			newest := checkout(filepath.Join(folder, "plugin"))
			if err := h.clone(ctx, newest, remote, version); err != nil || newest.head(ctx) == before {
				return err
			}
			if edits, err := repository.git(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"); err != nil || edits != "" {
				return errors.Join(err, fmt.Errorf("the files of plugin %q in %s were modified; restore them, or remove the plugin and install it again", name, p.folder))
			}
			if !h.task.CheckMode {
				if change.Output, err = h.advance(ctx, repository, remote, newest.head(ctx)); err != nil {
					// Going back makes the next run try again.
					_, undo := repository.git(context.WithoutCancel(ctx), "reset", "--quiet", "--keep", before)
					return errors.Join(err, undo)
				}
			}
			h.task.SetChanged()
			change.Changed = true
			return nil
		})
		return change, err
	})
}

// advance works in place, because a plugin keeps what its hooks downloaded beside its tracked files.
func (h *Home) advance(ctx context.Context, repository checkout, remote, commit string) (string, error) {
	env, err := h.gitEnv(remote)
	if err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"fetch", "--quiet", "--tags", "--force", "origin"},
		{"reset", "--quiet", "--keep", commit},
		{"submodule", "--quiet", "update", "--init", "--recursive"},
	} {
		if _, err := repository.gitWith(ctx, env, args...); err != nil {
			return "", err
		}
	}
	updated, err := readPlugin(string(repository))
	if err != nil {
		return "", err
	}
	return h.runHook(ctx, updated, plugin.Update)
}
