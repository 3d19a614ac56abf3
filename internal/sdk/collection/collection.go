// Package collection holds an Ansible collection in memory, and installs it or packs it as a tarball.
package collection

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"
)

// File is the content and the permissions of one file.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// Collection is a collection's galaxy.yml, and its files by their slash-separated path.
type Collection struct {
	Info  map[string]any
	Files map[string]File
}

// Load reads a folder's galaxy.yml, and the given files and folders in it.
func Load(folder string, paths ...string) (*Collection, error) {
	data, err := os.ReadFile(filepath.Join(folder, "galaxy.yml"))
	if err != nil {
		return nil, err
	}
	c := &Collection{Files: map[string]File{}, Info: map[string]any{"dependencies": map[string]any{}}}
	if err := yaml.Unmarshal(data, &c.Info); err != nil {
		return nil, err
	}
	delete(c.Info, "build_ignore")
	for _, name := range paths {
		if err := c.Add(filepath.Join(folder, name), name, 0o644); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Add takes in a file, or all below a folder. One that its owner may execute stays executable.
func (c *Collection) Add(source, name string, mode fs.FileMode) error {
	return filepath.WalkDir(source, func(found string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(found) == ".pyc" {
			return err
		}
		relative, err := filepath.Rel(source, found)
		if err != nil {
			return err
		}
		file := File{Mode: mode}
		if info, err := os.Stat(found); err == nil && info.Mode()&0o100 != 0 {
			file.Mode |= 0o111
		}
		file.Data, err = os.ReadFile(found)
		c.Files[path.Join(name, filepath.ToSlash(relative))] = file
		return err
	})
}

// folders lists every folder that holds a file, parents first.
func (c *Collection) folders() []string {
	folders := map[string]bool{}
	for name := range c.Files {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// AddManifests adds the two manifests by which ansible-galaxy lists and verifies a collection.
func (c *Collection) AddManifests() error {
	entry := func(name string) map[string]any {
		content, ok := c.Files[name]
		if !ok {
			return map[string]any{"name": name, "ftype": "dir", "chksum_type": nil, "chksum_sha256": nil, "format": 1}
		}
		return map[string]any{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": fmt.Sprintf("%x", sha256.Sum256(content.Data)), "format": 1}
	}
	var entries []any
	for _, name := range slices.Concat([]string{"."}, c.folders(), slices.Sorted(maps.Keys(c.Files))) {
		entries = append(entries, entry(name))
	}
	data, err := json.MarshalIndent(map[string]any{"files": entries, "format": 1}, "", " ")
	if err != nil {
		return err
	}
	c.Files["FILES.json"] = File{data, 0o644}
	data, err = json.MarshalIndent(map[string]any{"collection_info": c.Info, "file_manifest_file": entry("FILES.json"), "format": 1}, "", " ")
	c.Files["MANIFEST.json"] = File{data, 0o644}
	return err
}
