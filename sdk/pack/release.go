package pack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

// ReleasePlatforms are those of a release that names none.
const ReleasePlatforms = "linux-amd64,linux-arm64,darwin-amd64,darwin-arm64"

// Release writes all that a user with no Go needs of a tagged commit: a tarball for each platform, one with all of
// them, those of any other collections, an SBOM, the release notes and SHA256SUMS.
func Release(p *project.Project, o Options) error {
	platforms, err := project.ParsePlatforms(cmp.Or(o.Platforms, ReleasePlatforms))
	if err != nil {
		return err
	}
	if err := checkTagged(p); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(o.Folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and its files would pass for part of the release: remove it, or choose another folder", o.Folder)
	}
	files := outputs{}
	if err := files.addReleaseNotes(p); err != nil {
		return err
	}
	all, err := o.load(p)
	if err != nil {
		return err
	}
	// The builder's own settings could tie the binaries to newer processors.
	if err := errors.Join(os.Setenv("GOAMD64", "v1"), os.Setenv("GOARM64", "v8.0"), dropUncommitted(all, p)); err != nil {
		return err
	}
	if err := assemble(all, p, platforms, ""); err != nil {
		return err
	}
	// A build takes minutes, and also rewrites a list of modules that is out of date.
	if err := checkTagged(p); err != nil {
		return err
	}
	if files[all.Stem()+".cdx.json"], err = sbom(all); err != nil {
		return err
	}
	if err := files.addPlatformTarballs(all, platforms); err != nil {
		return err
	}
	for _, other := range o.Others {
		if _, err := files.addTarball(other, ""); err != nil {
			return err
		}
	}
	return files.write(o.Folder)
}

// addPlatformTarballs compresses each platform's binaries once, for its own tarball and for the one with all.
func (o outputs) addPlatformTarballs(all *collection.Collection, platforms []string) error {
	joined := &collection.Collection{Info: all.Info, Files: map[string]collection.File{}}
	for _, platform := range platforms {
		one := &collection.Collection{Info: all.Info, Files: maps.Clone(all.Files)}
		maps.DeleteFunc(one.Files, func(name string, _ collection.File) bool {
			return strings.HasPrefix(name, binariesFolder) && !strings.HasPrefix(name, binariesFolder+platform+"/")
		})
		if err := new(Auto).apply(one, []string{platform}); err != nil {
			return err
		}
		name, err := o.addTarball(one, "-"+platform)
		if err != nil {
			return err
		}
		if len(o[name]) > collection.GalaxyLimit {
			return fmt.Errorf("%s has %.1f MB even when compressed, and Ansible Galaxy takes %d MB: make the binaries smaller, or hand out what dist writes", name, float64(len(o[name]))/1e6, collection.GalaxyLimit/1_000_000)
		}
		maps.Copy(joined.Files, one.Files)
	}
	_, err := o.addTarball(joined, "")
	return err
}
