package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{".yml", ".yaml", ".json"}

func (r *reader) files(src string) error {
	paths, err := expand(src)
	if err != nil {
		return err
	}
	for _, path := range paths {
		data, err := r.task.ReadFile(path, MaxBytes)
		if err != nil {
			return err
		}
		if err := r.file(path, path, data); err != nil {
			return err
		}
	}
	return nil
}

// file takes the text of a file, or what a template has rendered.
func (r *reader) file(path, name string, data []byte) error {
	first := len(r.documents)
	err := r.text(name, data)
	if r.task.IsVaulted(path) {
		for i := first; i < len(r.documents); i++ {
			r.documents[i].Vaulted = true
		}
	}
	return err
}

func expand(src string) ([]string, error) {
	matches := []string{src}
	if _, err := os.Stat(src); err != nil {
		if !strings.ContainsAny(src, "*?[") {
			return nil, err
		}
		if matches, err = filepath.Glob(src); err != nil {
			return nil, fmt.Errorf("%s: %w", src, err)
		}
		// As in a shell, * does not reach editors' and tools' hidden files.
		matches = slices.DeleteFunc(matches, func(path string) bool { return isHidden(path) && !isHidden(src) })
	}
	var paths []string
	for _, match := range matches {
		if info, err := os.Stat(match); err != nil || !info.IsDir() {
			paths = append(paths, match)
			continue
		}
		// The slash makes the walk follow a link to a folder.
		root := match + string(filepath.Separator)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == root:
			case isHidden(path) && entry.IsDir():
				return filepath.SkipDir
			case !isHidden(path) && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s has no manifest files (%s)", src, strings.Join(extensions, ", "))
	}
	return paths, nil
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
