package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func install(collectionsPath, binaries string, compat bool) error {
	all, err := loadAll(map[string]string{hostPlatform: binaries}, compat)
	if err != nil {
		return err
	}
	// Ansible takes the path with or without this last part.
	root := filepath.Join(strings.TrimSuffix(filepath.Clean(collectionsPath), "/ansible_collections"), "ansible_collections")
	for _, c := range all {
		if err := c.install(root); err != nil {
			return err
		}
	}
	return nil
}

// install builds the folder beside its place and then swaps it in.
func (c *collection) install(root string) error {
	namespace, name := fmt.Sprint(c.info["namespace"]), fmt.Sprint(c.info["name"])
	target := filepath.Join(root, namespace, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(root), ".kubego-install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for path, content := range c.files {
		path = filepath.Join(work, "new", path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content.data, content.mode)); err != nil {
			return err
		}
	}
	aside := filepath.Join(work, "old")
	if isForeign(target) {
		kept, err := os.MkdirTemp(filepath.Dir(root), namespace+"."+name+".replaced-")
		if err != nil {
			return err
		}
		aside = filepath.Join(kept, name)
		log.Printf("Moving the real %s.%s to %s", namespace, name, aside)
	}
	if err := os.Rename(target, aside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Printf("Installing %s.%s in %s", namespace, name, target)
	return os.Rename(filepath.Join(work, "new"), target)
}

// isForeign reports whether a folder holds something that this command did not put there.
func isForeign(folder string) bool {
	if _, err := os.Lstat(folder); err != nil {
		return false
	}
	manifest, _ := os.ReadFile(filepath.Join(folder, "MANIFEST.json"))
	return !strings.Contains(string(manifest), "The kubego.core maintainers")
}
