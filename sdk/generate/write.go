package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kubego/module_utils/atomicfile"
	"kubego/sdk/project"
)

// Changes is how a project's folder differs from what is generated.
type Changes struct {
	// Outdated files are missing or have other content. Obsolete ones were generated once, and no longer are.
	Outdated, Obsolete []string
}

// Compare fails if a file that someone wrote is in the place of a generated one.
func (o *Output) Compare() (Changes, error) {
	p := o.generator.Project
	outdated, err := outdatedFiles(p, o.Files)
	changes := Changes{Outdated: outdated}
	for _, folder := range o.Folders {
		entries, _ := os.ReadDir(p.Path(folder))
		for _, entry := range entries {
			name := folder + "/" + entry.Name()
			if _, current := o.Files[name]; current {
				continue
			}
			if data, _ := os.ReadFile(p.Path(name)); IsGenerated(string(data)) {
				changes.Obsolete = append(changes.Obsolete, name)
			}
		}
	}
	return changes, err
}

// Write brings the project's folder up to date.
func (o *Output) Write() error {
	changes, err := o.Compare()
	if err != nil {
		return err
	}
	p := o.generator.Project
	for _, name := range changes.Obsolete {
		if err := os.Remove(p.Path(name)); err != nil {
			return err
		}
	}
	return writeFiles(p, o.Files, changes.Outdated)
}

// Update writes all of a project's generated files.
func Update(p *project.Project) error {
	if err := UpdateTable(p); err != nil {
		return err
	}
	output, err := FromSource(p)
	if err != nil {
		return err
	}
	return output.Write()
}

// Check writes nothing, and fails if Update would.
func Check(p *project.Project) error {
	_, stale, err := outdatedTable(p)
	if err != nil {
		return err
	}
	// The binary of an outdated table would describe other modules, or not build.
	if stale == nil {
		output, err := FromSource(p)
		if err != nil {
			return err
		}
		changes, err := output.Compare()
		if err != nil {
			return err
		}
		stale = slices.Concat(changes.Outdated, changes.Obsolete)
	}
	if stale != nil {
		return fmt.Errorf("run `kubego-sdk generate`, because these files are out of date:\n  %s", strings.Join(stale, "\n  "))
	}
	return nil
}

// FromSource is Run with binaries that it builds.
func FromSource(p *project.Project) (*Output, error) {
	packages, err := p.Packages(project.HostPlatform)
	if err != nil {
		return nil, err
	}
	return Run(p, packages, "")
}

// IsGenerated looks at the first two lines only, as a file may well speak of the notice further down.
func IsGenerated(text string) bool {
	lines := strings.SplitN(text, "\n", 3)
	head := strings.Join(lines[:min(2, len(lines))], "\n")
	return strings.Contains(head, Notice) || strings.Contains(head, tableNotice)
}

func outdatedFiles(p *project.Project, files map[string]string) ([]string, error) {
	var outdated []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(p.Path(name))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case len(data) > 0 && !IsGenerated(string(data)):
			where := "away"
			if name == routingFile {
				where = "to " + ownRouting
			}
			return nil, fmt.Errorf("%s is in the place of a generated file, and was not generated: move it %s", p.Path(name), where)
		case string(data) != files[name]:
			outdated = append(outdated, name)
		}
	}
	return outdated, nil
}

func writeFiles(p *project.Project, files map[string]string, names []string) error {
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(p.Path(name), []byte(files[name]), 0o644); err != nil {
			return err
		}
	}
	return nil
}
