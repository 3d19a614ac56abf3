// Package pack turns a project into a collection that holds its binaries, to install or to hand out.
package pack

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/generate"
	"kubego/sdk/project"
)

// binariesFolder is not bin, in which ansible-test takes every file for Python.
const binariesFolder = "libexec/"

// Install puts the project in a collections path, with the binaries for this machine. It takes
// those from a folder or, if that is "", builds them.
func Install(p *project.Project, collectionsPath, binaries string) error {
	if target, err := filepath.Abs(filepath.Join(collection.Root(collectionsPath), p.Namespace, p.Name)); err != nil {
		return err
	} else if target, err = filepath.EvalSymlinks(target); err == nil && strings.HasPrefix(p.Dir+"/", target+"/") {
		return fmt.Errorf("installing would replace the source in %s. Ansible can use it as it is, after `kubego-sdk generate`; or choose another collections path", target)
	}
	c, err := loadSources(p)
	if err != nil {
		return err
	}
	if err := assemble(c, p, []string{project.HostPlatform}, binaries); err != nil {
		return err
	}
	if err := c.AddManifests(); err != nil {
		return err
	}
	return c.Install(collectionsPath)
}

// Options are those of Dist and Release.
type Options struct {
	// Folder is where the files go.
	Folder string
	// Platforms is a list as project.ParsePlatforms reads it.
	Platforms string
	// Repository is the URL of the source. Without it, galaxy.yml's or else the checkout's origin is taken.
	Repository string
	// Others are collections that are handed out beside the project's.
	Others []*collection.Collection
}

// Dist writes the project's tarball, those of any other collections, and SHA256SUMS. One tarball
// holds all the platforms, since a controller needs its targets' binaries as well as its own.
func Dist(p *project.Project, o Options, compression Compression) error {
	platforms, err := project.ParsePlatforms(o.Platforms)
	if err != nil {
		return err
	}
	c, err := o.load(p)
	if err != nil {
		return err
	}
	if err := assemble(c, p, platforms, ""); err != nil {
		return err
	}
	if err := compression.apply(c, platforms); err != nil {
		return err
	}
	files := outputs{}
	for _, c := range append([]*collection.Collection{c}, o.Others...) {
		name, err := files.addTarball(c, "")
		if err != nil {
			return err
		}
		if len(files[name]) > collection.GalaxyLimit {
			log.Printf("%s is larger than the %d MB that Ansible Galaxy takes", name, collection.GalaxyLimit/1_000_000)
		}
	}
	return files.write(o.Folder)
}

// assemble adds the binaries and what is generated to a project's sources. It generates in memory, so that no file in
// the result is out of step with its binaries.
func assemble(c *collection.Collection, p *project.Project, platforms []string, hostBinaries string) error {
	if err := generate.UpdateTable(p); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "kubego-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	hostPackages, err := p.Packages(project.HostPlatform)
	if err != nil {
		return err
	}
	licences := map[string]string{}
	for _, platform := range platforms {
		packages := hostPackages
		if platform != project.HostPlatform {
			if packages, err = p.Packages(platform); err != nil {
				return err
			}
		}
		folder := filepath.Join(work, platform)
		if platform == project.HostPlatform && hostBinaries != "" {
			folder, err = filepath.Abs(hostBinaries)
		} else {
			err = p.Build(platform, folder, packages.Binaries)
		}
		if err != nil {
			return err
		}
		if platform == project.HostPlatform {
			hostBinaries = folder
		}
		if err := errors.Join(addBinaries(c, platform, folder, packages.Binaries), notices(packages, licences)); err != nil {
			return err
		}
	}
	c.Files[noticesFile] = collection.File{Data: []byte(strings.Join(slices.Sorted(maps.Values(licences)), "\n")), Mode: 0o644}
	if err := addGenerated(c, p, hostPackages, hostBinaries); err != nil {
		return err
	}
	dropIgnored(c, p.BuildIgnore)
	return addSanityIgnores(c, p)
}

func addBinaries(c *collection.Collection, platform, folder string, names []string) error {
	for _, name := range names {
		if err := c.Add(filepath.Join(folder, name), binariesFolder+platform+"/"+name, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func addGenerated(c *collection.Collection, p *project.Project, packages *project.Packages, hostBinaries string) error {
	output, err := generate.Run(p, packages, hostBinaries)
	if err != nil {
		return err
	}
	changes, err := output.Compare()
	for _, name := range changes.Obsolete {
		delete(c.Files, name)
	}
	for name, text := range output.Files {
		c.Files[name] = collection.File{Data: []byte(text), Mode: 0o644}
	}
	return err
}
