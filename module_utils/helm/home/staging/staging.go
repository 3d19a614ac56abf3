// Package staging writes files and folders so that a reader sees the old one or the new, never a part.
package staging

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
)

// Writer records each change on its task. In check mode it writes only to temporary folders.
type Writer struct{ Task *ansible.Task }

// InTempFolder gives work a private folder, and removes it afterwards.
func InTempFolder(work func(folder string) error) error { return inTempFolder("", work) }

func inTempFolder(parent string, work func(folder string) error) error {
	folder, err := os.MkdirTemp(parent, ".kubego-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return work(folder)
}

// Stage is InTempFolder for what Replace will move into parent, which must be on the same file system.
func (w Writer) Stage(parent string, work func(folder string) error) error {
	if w.Task.CheckMode {
		return InTempFolder(work)
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	return inTempFolder(parent, work)
}

// Replace moves a staged folder to target. It puts back what was there if that, or then verify, fails.
func (w Writer) Replace(staged, target string, verify func() error) error {
	if w.Task.CheckMode {
		w.Task.SetChanged()
		return nil
	}
	return inTempFolder(filepath.Dir(target), func(folder string) error {
		previous := filepath.Join(folder, "previous")
		missing := os.Rename(target, previous)
		if missing != nil && !errors.Is(missing, fs.ErrNotExist) {
			return missing
		}
		err := os.Rename(staged, target)
		if err == nil {
			err = verify()
		}
		if err == nil {
			w.Task.SetChanged()
			return nil
		}
		err = errors.Join(err, os.RemoveAll(target))
		if missing == nil {
			err = errors.Join(err, os.Rename(previous, target))
		}
		return err
	})
}

// Save writes a file unless it has that content already and force is false.
func (w Writer) Save(path string, data []byte, force bool) (changed bool, err error) {
	return w.save(path, data, ModeOr(path, 0o644), force)
}

// SavePrivately is Save for a secret. A new or world-readable file gets mode 0600, and any other keeps its mode.
func (w Writer) SavePrivately(path string, data []byte) (changed bool, err error) {
	mode := ModeOr(path, 0o600)
	if mode&0o004 != 0 {
		return w.save(path, data, 0o600, true)
	}
	return w.save(path, data, mode, false)
}

func (w Writer) save(path string, data []byte, mode fs.FileMode, force bool) (changed bool, err error) {
	if old, err := os.ReadFile(path); err == nil && !force && bytes.Equal(old, data) {
		return false, nil
	}
	if !w.Task.CheckMode {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return false, err
		}
		if err := atomicfile.Write(path, data, mode); err != nil {
			return false, err
		}
	}
	w.Task.SetChanged()
	return true, nil
}

// ModeOr returns the permissions of the file at path, or mode if there is none.
func ModeOr(path string, mode fs.FileMode) fs.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().Perm()
	}
	return mode
}

// ReadTree returns the content of every file under a folder, by its path from there.
func ReadTree(folder string) (map[string][]byte, error) {
	tree, files := os.DirFS(folder), map[string][]byte{}
	return files, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = fs.ReadFile(tree, path)
		}
		return err
	})
}
