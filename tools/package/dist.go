package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kubego/module_utils/atomicfile"
)

// dist writes a tarball of each collection, and SHA256SUMS. One tarball holds all the
// platforms, since a controller needs its targets' binaries as well as its own.
func dist(folder, platformList string) error {
	platforms, err := parsePlatforms(platformList)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "kubego-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	binaries := map[string]string{}
	for _, platform := range platforms {
		binaries[platform] = filepath.Join(work, platform)
		if err := build(platform, binaries[platform]); err != nil {
			return err
		}
	}
	all, err := loadAll(binaries, true)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, c := range all {
		name := fmt.Sprintf("%s-%s-%s.tar.gz", c.info["namespace"], c.info["name"], c.info["version"])
		data, err := c.tarball()
		if err != nil {
			return err
		}
		log.Printf("Writing %s (%.1f MB)", filepath.Join(folder, name), float64(len(data))/1e6)
		if err := atomicfile.Write(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return atomicfile.Write(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

// tarball records no owner or time of this machine, so the same files give the same bytes.
// Members follow the order of FILES.json, in which ansible-galaxy reads them.
func (c *collection) tarball() ([]byte, error) {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Concat(c.folders(), slices.Sorted(maps.Keys(c.files))) {
		header := &tar.Header{Name: name + "/", Typeflag: tar.TypeDir, Mode: 0o755, ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		content, isFile := c.files[name]
		if isFile {
			header.Name, header.Typeflag, header.Mode, header.Size = name, tar.TypeReg, int64(content.mode), int64(len(content.data))
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(content.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return data.Bytes(), err
}
