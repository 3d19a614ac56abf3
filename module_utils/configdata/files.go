package configdata

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

var errVaulted = errors.New("it is vaulted, and only the controller can decrypt it: use a local connection, or put its content in data with the file lookup")

// splitSource takes one item of from_files.
func splitSource(source string) (key, path string, keyed bool) {
	key, path, keyed = strings.Cut(source, "=")
	// No key holds a slash, so this = is part of a path, perhaps of the playbook's own folder.
	if !keyed || strings.Contains(key, "/") {
		return "", source, false
	}
	return key, path, true
}

func (v *values) addFiles(task *ansible.Task, source string) error {
	key, path, keyed := splitSource(source)
	if path == "" || keyed && key == "" {
		return fmt.Errorf("%q is neither PATH nor KEY=PATH", source)
	}
	path = ansible.ExpandPath(path)
	paths, err := filesAt(task, path)
	if err != nil {
		return err
	}
	if keyed && !slices.Equal(paths, []string{path}) {
		return fmt.Errorf("%s is a folder or a glob, and the key %q can name only one file", path, key)
	}
	for _, file := range paths {
		content, err := readBytes(task, file)
		if err != nil {
			return err
		}
		if !keyed {
			key = filepath.Base(file)
		}
		if err := v.add(key, string(content), file); err != nil {
			return err
		}
	}
	return nil
}

// hasVaultedFile reads no file, so it also serves a task that deletes.
func (o *Options) hasVaultedFile(task *ansible.Task) bool {
	paths := []string{o.FromEnvFile}
	for _, source := range o.FromFiles {
		_, path, _ := splitSource(source)
		found, _ := filesAt(task, ansible.ExpandPath(path)) // reading them gives the error
		paths = append(paths, found...)
	}
	return slices.ContainsFunc(paths, task.IsVaulted)
}

// filesAt refuses a folder or glob with no files, which would remove the keys that it once gave.
func filesAt(task *ansible.Task, path string) (paths []string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(path, "*?["):
		paths, err = filesMatching(path)
	case err != nil:
	case info.IsDir():
		paths, err = filesIn(task, path)
	default:
		paths = []string{path}
	}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s has no files", path)
	}
	return paths, err
}

// filesIn leaves out subfolders and links, as kubectl does.
func filesIn(task *ansible.Task, folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.Type().IsRegular() {
			paths = append(paths, path)
		} else if isFile(path) {
			task.Warn("from_files: %s is a link, and so is left out of its folder. Name it, or use a glob, to include it.", path)
		}
	}
	return paths, err
}

// filesMatching leaves out hidden files as a shell does.
func filesMatching(pattern string) ([]string, error) {
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	return slices.DeleteFunc(matches, func(path string) bool { return !isFile(path) || isHidden(path) && !isHidden(pattern) }), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readBytes differs from Task.ReadFile in that it decodes nothing.
func readBytes(task *ansible.Task, path string) ([]byte, error) {
	if content, decrypted := task.Vaulted(path); decrypted {
		return content, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := text.ReadAll(file, maxBytes)
	if err == nil && bytes.HasPrefix(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("$ANSIBLE_VAULT;")) {
		err = errVaulted
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}
