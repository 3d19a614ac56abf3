package main

import (
	"os"
	"path/filepath"

	"kubego/internal/sdk/collection"
	"kubego/tools/internal/redirects"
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
	core, err := loadCore(binaries)
	if err != nil {
		return err
	}
	others, err := redirects.Load()
	if err != nil {
		return err
	}
	return collection.WriteTarballs(folder, append([]*collection.Collection{core}, others...))
}
