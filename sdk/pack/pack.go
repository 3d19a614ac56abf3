// Package pack turns a project into a collection that holds its binaries, to install or to hand out.
package pack

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/generate"
	"kubego/sdk/project"
)

// Install puts the project in a collections path, with the binaries for this machine. It takes
// those from a folder or, if that is "", builds them.
func Install(p *project.Project, collectionsPath, binaries string) error {
	if target, err := filepath.Abs(filepath.Join(collection.Root(collectionsPath), p.Namespace, p.Name)); err != nil {
		return err
	} else if target, err = filepath.EvalSymlinks(target); err == nil && strings.HasPrefix(p.Dir+"/", target+"/") {
		return fmt.Errorf("installing would replace the source in %s. Ansible can use it as it is, after `kubego-sdk generate`; or choose another collections path", target)
	}
	c, err := assemble(p, []string{project.HostPlatform}, binaries)
	if err != nil {
		return err
	}
	if err := c.AddManifests(); err != nil {
		return err
	}
	return c.Install(collectionsPath)
}

// Dist writes the project's tarball, those of any other collections, and SHA256SUMS. One tarball
// holds all the platforms, since a controller needs its targets' binaries as well as its own.
func Dist(p *project.Project, folder, platformList string, compression Compression, others ...*collection.Collection) error {
	platforms, err := project.ParsePlatforms(platformList)
	if err != nil {
		return err
	}
	c, err := assemble(p, platforms, "")
	if err != nil {
		return err
	}
	if err := compression.apply(c, platforms); err != nil {
		return err
	}
	if err := c.AddManifests(); err != nil {
		return err
	}
	return collection.WriteTarballs(folder, append([]*collection.Collection{c}, others...))
}

// assemble generates in memory, so that no file in the result is out of step with its binaries.
func assemble(p *project.Project, platforms []string, hostBinaries string) (*collection.Collection, error) {
	if err := generate.UpdateTable(p); err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "kubego-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	c, err := loadSources(p)
	if err != nil {
		return nil, err
	}
	hostPackages, err := p.Packages(project.HostPlatform)
	if err != nil {
		return nil, err
	}
	licences := map[string]string{}
	for _, platform := range platforms {
		packages := hostPackages
		if platform != project.HostPlatform {
			if packages, err = p.Packages(platform); err != nil {
				return nil, err
			}
		}
		folder := filepath.Join(work, platform)
		if platform == project.HostPlatform && hostBinaries != "" {
			folder, err = filepath.Abs(hostBinaries)
		} else {
			err = p.Build(platform, folder, packages.Binaries)
		}
		if err != nil {
			return nil, err
		}
		if platform == project.HostPlatform {
			hostBinaries = folder
		}
		if err := errors.Join(addBinaries(c, platform, folder, packages.Binaries), notices(packages, licences)); err != nil {
			return nil, err
		}
	}
	c.Files[noticesFile] = collection.File{Data: []byte(strings.Join(slices.Sorted(maps.Values(licences)), "\n")), Mode: 0o644}
	if err := addGenerated(c, p, hostPackages, hostBinaries); err != nil {
		return nil, err
	}
	dropIgnored(c, p.BuildIgnore)
	return c, nil
}

func addBinaries(c *collection.Collection, platform, folder string, names []string) error {
	for _, name := range names {
		if err := c.Add(filepath.Join(folder, name), "bin/"+platform+"/"+name, 0o755); err != nil {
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
	for _, name := range changes.Outdated {
		c.Files[name] = collection.File{Data: []byte(output.Files[name]), Mode: 0o644}
	}
	return err
}
