package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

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
func (h *Home) Stage(parent string, work func(folder string) error) error {
	if h.task.CheckMode {
		return InTempFolder(work)
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	return inTempFolder(parent, work)
}

// Replace moves a staged folder to target. It puts back what was there if that, or then verify, fails.
func (h *Home) Replace(staged, target string, verify func() error) error {
	if h.task.CheckMode {
		h.task.SetChanged()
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
			h.task.SetChanged()
			return nil
		}
		if err = errors.Join(err, os.RemoveAll(target)); missing == nil {
			err = errors.Join(err, os.Rename(previous, target))
		}
		return err
	})
}

// Save writes a file unless it has that content already and force is false.
func (h *Home) Save(path string, data []byte, force bool) (changed bool, err error) {
	return h.save(path, data, modeOr(path, 0o644), force)
}

// SavePrivately is Save for a secret. It closes a file that everyone may read, and leaves one that was opened to a group.
func (h *Home) SavePrivately(path string, data []byte) (changed bool, err error) {
	mode := modeOr(path, 0o600)
	if mode&0o004 != 0 {
		return h.save(path, data, 0o600, true)
	}
	return h.save(path, data, mode, false)
}

func (h *Home) save(path string, data []byte, mode fs.FileMode, force bool) (changed bool, err error) {
	if old, err := os.ReadFile(path); err == nil && !force && bytes.Equal(old, data) {
		return false, nil
	}
	if !h.task.CheckMode {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return false, err
		}
		if err := atomicfile.Write(path, data, mode); err != nil {
			return false, err
		}
	}
	h.task.SetChanged()
	return true, nil
}

func modeOr(path string, mode fs.FileMode) fs.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().Perm()
	}
	return mode
}

// readYAML fills one of the SDK's structs. Its own reading has no limit on aliases, quotes what it
// trips over, and sees only the first document, even an empty one.
func readYAML(path string, limit int64, target any) error {
	data, err := text.ReadFile(path, limit)
	if err != nil {
		return err
	}
	documents, err := manifest.Dictionaries(path, data)
	if err != nil || len(documents) == 0 {
		return err
	}
	if len(documents) > 1 {
		return fmt.Errorf("%s holds %d documents, and Helm reads only one; join them", path, len(documents))
	}
	if data, err = json.Marshal(documents[0]); err == nil {
		// Unlike JSON's, this decoder takes a number where a string is wanted, as Helm does.
		err = yaml.Unmarshal(data, target)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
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
