package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

type file struct {
	data []byte
	mode fs.FileMode
}

// collection is a collection's files by their slash-separated path, and its galaxy.yml.
type collection struct {
	info  map[string]any
	files map[string]file
}

func load(folder string, paths ...string) (*collection, error) {
	data, err := os.ReadFile(filepath.Join(folder, "galaxy.yml"))
	if err != nil {
		return nil, err
	}
	c := &collection{files: map[string]file{}, info: map[string]any{"dependencies": map[string]any{}}}
	if err := yaml.Unmarshal(data, &c.info); err != nil {
		return nil, err
	}
	delete(c.info, "build_ignore")
	for _, name := range paths {
		if err := c.add(filepath.Join(folder, name), name, 0o644); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// add takes in a file, or all below a folder.
func (c *collection) add(source, name string, mode fs.FileMode) error {
	return filepath.WalkDir(source, func(found string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(found) == ".pyc" {
			return err
		}
		relative, err := filepath.Rel(source, found)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(found)
		c.files[path.Join(name, filepath.ToSlash(relative))] = file{data, mode}
		return err
	})
}

// folders lists every folder that holds a file, parents first.
func (c *collection) folders() []string {
	folders := map[string]bool{}
	for name := range c.files {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// addManifests adds the two manifests by which ansible-galaxy lists and verifies a collection.
func (c *collection) addManifests() error {
	entry := func(name string) map[string]any {
		content, ok := c.files[name]
		if !ok {
			return map[string]any{"name": name, "ftype": "dir", "chksum_type": nil, "chksum_sha256": nil, "format": 1}
		}
		return map[string]any{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": fmt.Sprintf("%x", sha256.Sum256(content.data)), "format": 1}
	}
	var entries []any
	for _, name := range slices.Concat([]string{"."}, c.folders(), slices.Sorted(maps.Keys(c.files))) {
		entries = append(entries, entry(name))
	}
	data, err := json.MarshalIndent(map[string]any{"files": entries, "format": 1}, "", " ")
	if err != nil {
		return err
	}
	c.files["FILES.json"] = file{data, 0o644}
	data, err = json.MarshalIndent(map[string]any{"collection_info": c.info, "file_manifest_file": entry("FILES.json"), "format": 1}, "", " ")
	c.files["MANIFEST.json"] = file{data, 0o644}
	return err
}

// loadAll takes the folder of binaries for each platform, such as linux-amd64.
func loadAll(binaries map[string]string, withRedirects bool) ([]*collection, error) {
	core, err := loadCore(binaries)
	if err != nil || !withRedirects {
		return []*collection{core}, err
	}
	redirects, err := loadRedirects()
	return append([]*collection{core}, redirects...), err
}

func loadCore(binaries map[string]string) (*collection, error) {
	core, err := load(".", "plugins", "meta", "docs", "changelogs", "README.md", "LICENSE")
	if err != nil {
		return nil, err
	}
	licences := map[string]string{}
	for platform, folder := range binaries {
		if err := errors.Join(core.add(folder, "bin/"+platform, 0o755), notices(platform, licences)); err != nil {
			return nil, err
		}
	}
	core.files[noticesFile] = file{[]byte(strings.Join(slices.Sorted(maps.Values(licences)), "\n")), 0o644}
	return core, core.addManifests()
}

func loadRedirects() ([]*collection, error) {
	folders, err := filepath.Glob("redirects/*")
	var all []*collection
	for _, folder := range folders {
		redirect, err := load(folder, "meta", "README.md")
		if err != nil {
			return nil, err
		}
		if err := redirect.addManifests(); err != nil {
			return nil, err
		}
		all = append(all, redirect)
	}
	return all, err
}
