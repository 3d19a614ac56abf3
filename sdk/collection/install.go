package collection

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// Root returns the ansible_collections folder of a collections path, which Ansible takes with or without that last part.
func Root(collectionsPath string) string {
	if filepath.Base(collectionsPath) == "ansible_collections" {
		return filepath.Clean(collectionsPath)
	}
	return filepath.Join(collectionsPath, "ansible_collections")
}

// Name returns NAMESPACE.NAME.
func (c *Collection) Name() string { return fmt.Sprint(c.Info["namespace"], ".", c.Info["name"]) }

// Folder returns the place where Install puts the collection.
func (c *Collection) Folder(collectionsPath string) string {
	namespace, name, _ := strings.Cut(c.Name(), ".")
	return filepath.Join(Root(collectionsPath), namespace, name)
}

// Install builds the collection's folder beside its place and then swaps it in, after setAsideForeign.
func (c *Collection) Install(collectionsPath string) error {
	target := c.Folder(collectionsPath)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(Root(collectionsPath)), ".kubego-install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for path, content := range c.Files {
		path = filepath.Join(work, "new", path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content.Data, content.Mode)); err != nil {
			return err
		}
	}
	if _, err := c.setAsideForeign(collectionsPath); err != nil {
		return err
	}
	if err := os.Rename(target, filepath.Join(work, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Printf("Installing %s in %s", c.Name(), target)
	return os.Rename(filepath.Join(work, "new"), target)
}

// setAsideForeign moves what is in the collection's place out of Ansible's sight, unless it is an installed
// collection by the same authors. It returns the new path, or "" if it moved nothing.
func (c *Collection) setAsideForeign(collectionsPath string) (string, error) {
	target := c.Folder(collectionsPath)
	if !c.isForeign(target) {
		return "", nil
	}
	kept, err := os.MkdirTemp(filepath.Dir(Root(collectionsPath)), c.Name()+".replaced-")
	if err != nil {
		return "", err
	}
	// The redirects link into it, so whoever could read it before still must.
	parent, err := os.Stat(filepath.Dir(target))
	if err == nil {
		err = os.Chmod(kept, parent.Mode().Perm())
	}
	if err != nil {
		return "", err
	}
	aside := filepath.Join(kept, filepath.Base(target))
	log.Printf("Moving the real %s to %s", c.Name(), aside)
	return aside, os.Rename(target, aside)
}

func (c *Collection) isForeign(folder string) bool {
	if _, err := os.Lstat(folder); err != nil {
		return false
	}
	var manifest struct {
		Info map[string]any `json:"collection_info"`
	}
	data, _ := os.ReadFile(filepath.Join(folder, "MANIFEST.json"))
	return json.Unmarshal(data, &manifest) != nil || !reflect.DeepEqual(manifest.Info["authors"], c.Info["authors"])
}
