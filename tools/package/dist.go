package main

import (
	"path/filepath"

	"kubego/sdk/pack"
	"kubego/sdk/project"
	"kubego/tools/internal/redirects"
)

// dist packs kubego.core and the redirects. A release goes in a folder of its own, named by the version.
func dist(o pack.Options, compression pack.Compression, release bool) error {
	core, err := project.Load(".")
	if err != nil {
		return err
	}
	if o.Others, err = redirects.Load(); err != nil {
		return err
	}
	if release {
		o.Folder = filepath.Join(o.Folder, core.Version)
		return pack.Release(core, o)
	}
	return pack.Dist(core, o, compression)
}
