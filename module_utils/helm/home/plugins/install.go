package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"helm.sh/helm/v3/pkg/plugin"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/gitlogin"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/staging"
)

// Change is what was done to a plugin, or would be.
type Change struct {
	// Name is empty when there is no such plugin.
	Name    string
	Changed bool
	// Output is what its hook printed.
	Output string
}

var archiveName = regexp.MustCompile(`\.(tgz|tar\.gz)(\?.*)?$`)

// Install takes a folder, which is linked, an archive's path or URL, or a git URL.
// It replaces an installed plugin of the same name only if that is of another version.
func (m Manager) Install(ctx context.Context, source, version string) (change Change, err error) {
	if source == "" {
		return change, errors.New("plugin_path is empty")
	}
	parents := filepath.SplitList(m.Settings.PluginsDirectory)
	if len(parents) == 0 {
		return change, errors.New("HELM_PLUGINS names no folder")
	}
	unlock, err := m.lockPlugins(parents[0])
	if err != nil {
		return change, err
	}
	defer unlock()
	remote := gitlogin.Strip(source)
	old, err := m.find(func(p Plugin) bool { return gitlogin.Strip(checkout(p.folder).remote(ctx)) == remote })
	if err != nil {
		return change, err
	}
	if old != nil && (version == "" || checkout(old.folder).isAt(ctx, version)) {
		return Change{Name: old.Name}, nil
	}
	err = staging.Writer{Task: m.Task}.Stage(parents[0], func(folder string) error {
		staged, cloned, err := m.stagePlugin(ctx, source, version, filepath.Join(folder, "plugin"))
		if err != nil {
			return fmt.Errorf("cannot install the plugin from %s: %w", download.WithoutQuery(remote), err)
		}
		change.Name = staged.Name
		old, err := m.find(named(staged.Name))
		if err != nil || old != nil && old.satisfies(ctx, staged, cloned, version) {
			return err
		}
		target := filepath.Join(parents[0], staged.Name)
		if old != nil {
			target = old.folder
		} else if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s exists and is not the plugin %q; remove it first", target, staged.Name)
		}
		from := staged.folder
		staged.folder, change.Changed = target, true
		// A plugin whose hook failed must not stay, or the next run would take it for installed.
		return staging.Writer{Task: m.Task}.Replace(from, target, func() (err error) {
			change.Output, err = m.runHook(ctx, staged, plugin.Install)
			return err
		})
	})
	return change, err
}

// satisfies reports whether the installed plugin makes it needless to install the staged one.
func (p Plugin) satisfies(ctx context.Context, staged Plugin, cloned bool, version string) bool {
	switch {
	case cloned && version == "":
		return true
	case cloned && checkout(p.folder).exists():
		return checkout(p.folder).head(ctx) == checkout(staged.folder).head(ctx)
	}
	return p.Version == staged.Version
}

func (m Manager) lockPlugins(parent string) (unlock func(), err error) {
	if m.Task.CheckMode {
		return func() {}, nil
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return nil, err
	}
	return atomicfile.Lock(filepath.Join(parent, "plugins"))
}

func (m Manager) stagePlugin(ctx context.Context, source, version, folder string) (staged Plugin, cloned bool, err error) {
	info, missing := os.Stat(source)
	switch {
	case missing == nil && info.IsDir():
		source, err = filepath.Abs(source)
		if err == nil {
			err = os.Symlink(source, folder)
		}
	case missing == nil || archiveName.MatchString(source):
		folder, err = m.stageArchive(ctx, source, folder)
	case filepath.IsAbs(source) || source[0] == '.':
		err = missing
	default:
		cloned, err = true, m.clone(ctx, checkout(folder), source, version)
	}
	if err != nil {
		return staged, cloned, err
	}
	if staged, err = readPlugin(folder); err != nil {
		return staged, cloned, err
	}
	// The SDK checks more strictly, and one plugin that fails its check keeps helm from loading any.
	if _, err := plugin.LoadDir(folder); err != nil {
		return staged, cloned, fmt.Errorf("it is not a plugin for Helm 3: %w", err)
	}
	if !cloned && version != "" && !Satisfies(staged.Version, version) {
		err = fmt.Errorf("it holds version %s, and plugin_version asks for %s", staged.Version, version)
	}
	return staged, cloned, err
}

// stageArchive returns the plugin's folder, which an archive may wrap in one of its own.
func (m Manager) stageArchive(ctx context.Context, source, folder string) (string, error) {
	data, err := m.Downloads.Read(ctx, source, download.MaxBytes)
	if err == nil {
		err = unpack(data, folder)
	}
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && entries[0].IsDir() {
		folder = filepath.Join(folder, entries[0].Name())
	}
	return folder, err
}
