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
	"regexp"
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
	return c.AddExcept(source, name, mode, func(string) bool { return false })
}

// AddExcept is Add, but does not read what is ignored by its path in the collection, or what ansible-galaxy never packs.
func (c *Collection) AddExcept(source, name string, mode fs.FileMode, ignored func(name string) bool) error {
	return filepath.WalkDir(source, func(found string, entry fs.DirEntry, failure error) error {
		relative, err := filepath.Rel(source, found)
		if err != nil {
			return err
		}
		name := path.Join(name, filepath.ToSlash(relative))
		skipped := ignored(name) || neverPacked.MatchString(name)
		switch {
		case skipped && entry != nil && entry.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		case failure != nil || entry.IsDir():
			return failure
		}
		info, err := os.Stat(found)
		if err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("cannot pack %s, which is neither a file nor a link to one: put a copy there, or add %s to build_ignore in galaxy.yml", found, name)
		}
		file := File{Mode: mode}
		if info.Mode()&0o100 != 0 {
			file.Mode |= 0o111
		}
		file.Data, err = os.ReadFile(found)
		c.Files[name] = file
		return err
	})
}

// A role that was cloned has its history in .git, and maybe a credential in its remote's URL.
var neverPacked = regexp.MustCompile(`(^|/)(\.git|\.hg|\.svn|\.bzr|CVS|\.tox|__pycache__)$|\.(pyc|retry)$`)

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

// AddManifests adds or renews the two manifests by which ansible-galaxy lists and verifies a collection.
func (c *Collection) AddManifests() error {
	entry := func(name string) map[string]any {
		content, ok := c.Files[name]
		if !ok {
			return map[string]any{"name": name, "ftype": "dir", "chksum_type": nil, "chksum_sha256": nil, "format": 1}
		}
		return map[string]any{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": fmt.Sprintf("%x", sha256.Sum256(content.Data)), "format": 1}
	}
	delete(c.Files, "FILES.json")
	delete(c.Files, "MANIFEST.json")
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
