package plugins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/plugin"

	"kubego/module_utils/helm/home/staging"
)

// withPlugin runs work on an installed plugin, under the lock.
func (m Manager) withPlugin(name string, work func(Plugin) (Change, error)) (Change, error) {
	found, err := m.find(named(name))
	if found == nil {
		return Change{}, err
	}
	unlock, err := m.lockPlugins(filepath.Dir(found.folder))
	if err != nil {
		return Change{}, err
	}
	defer unlock()
	// Another fork may have been quicker.
	found, err = m.find(named(name))
	if found == nil {
		return Change{}, err
	}
	return work(*found)
}

// Remove uninstalls a plugin. Of one that is linked, only the link goes.
func (m Manager) Remove(ctx context.Context, name string) (Change, error) {
	return m.withPlugin(name, func(p Plugin) (change Change, err error) {
		change = Change{Name: name, Changed: true}
		m.Task.SetChanged()
		if m.Task.CheckMode {
			return change, nil
		}
		if err := os.RemoveAll(p.folder); err != nil {
			return change, err
		}
		change.Output, err = m.runHook(ctx, p, plugin.Delete)
		return change, err
	})
}

// Update moves a plugin from git to the given version, or else to the newest commit.
func (m Manager) Update(ctx context.Context, name, version string) (Change, error) {
	return m.withPlugin(name, func(p Plugin) (change Change, err error) {
		change.Name = name
		if info, err := os.Lstat(p.folder); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return change, nil // a linked folder is its own source
		}
		repository := checkout(p.folder)
		remote, before := repository.remote(ctx), repository.head(ctx)
		if remote == "" {
			return change, fmt.Errorf("plugin %q did not come from git, so its source is unknown; give the newer archive in plugin_path", name)
		}
		err = staging.InTempFolder(func(folder string) error {
			// A clone shows what the remote holds without a write to the plugin's folder.
			newest := checkout(filepath.Join(folder, "plugin"))
			err := m.clone(ctx, newest, remote, version)
			if err != nil || newest.head(ctx) == before {
				return err
			}
			if edits, err := repository.git(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"); err != nil || edits != "" {
				return errors.Join(err, fmt.Errorf("the files of plugin %q in %s were modified; restore them, or remove the plugin and install it again", name, p.folder))
			}
			if !m.Task.CheckMode {
				if change.Output, err = m.advance(ctx, repository, remote, newest.head(ctx)); err != nil {
					// Back at the old commit, the next run tries the update again.
					_, undo := repository.git(context.WithoutCancel(ctx), "reset", "--quiet", "--keep", before)
					return errors.Join(err, undo)
				}
			}
			m.Task.SetChanged()
			change.Changed = true
			return nil
		})
		return change, err
	})
}

// advance moves a clone to a commit in place, because a plugin keeps what its hooks downloaded beside its tracked files.
func (m Manager) advance(ctx context.Context, repository checkout, remote, commit string) (string, error) {
	env, err := m.gitEnv(remote)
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
	return m.runHook(ctx, updated, plugin.Update)
}
