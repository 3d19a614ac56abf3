package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// RuntimeModule is the path of the Go module that holds the runtime and this SDK.
const RuntimeModule = "kubego"

// RuntimePackage is what each binary of modules imports.
const RuntimePackage = RuntimeModule + "/module_utils/ansible"

// Package is what `go list` says of one.
type Package struct {
	ImportPath, Name, Dir string
	GoFiles, Imports      []string
	// Module is nil for the standard library.
	Module *struct {
		Path, Version, Dir string
		Main               bool
	}
	Root string
}

// Packages is the packages below cmd and all that they import.
type Packages struct {
	// ByPath is keyed by import path.
	ByPath map[string]Package
	// Binaries names each folder in cmd whose program imports the runtime. Any other program there is left alone.
	Binaries []string
}

// Packages lists those that are built for a platform.
func (p *Project) Packages(platform string) (*Packages, error) {
	listed, err := p.Go(platform, "list", "-deps", "-json=ImportPath,Name,Dir,GoFiles,Imports,Module,Root", "./cmd/...").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the Go packages in %s: %w", p.Path("cmd"), err)
	}
	all := &Packages{ByPath: map[string]Package{}}
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var found Package
		if err := decoder.Decode(&found); err != nil {
			return nil, err
		}
		all.ByPath[found.ImportPath] = found
		if found.Name == "main" && filepath.Dir(found.Dir) == p.Path("cmd") && slices.Contains(found.Imports, RuntimePackage) {
			all.Binaries = append(all.Binaries, filepath.Base(found.Dir))
		}
	}
	if all.Binaries == nil {
		return nil, fmt.Errorf("%s has no program that calls ansible.Main: add a module with `kubego-sdk add`", p.Path("cmd"))
	}
	slices.Sort(all.Binaries)
	return all, nil
}

// Linked returns the packages in the binaries, without those that only other programs import.
func (all *Packages) Linked() map[string]Package {
	linked := map[string]Package{}
	var add func(Package)
	add = func(found Package) {
		if _, seen := linked[found.ImportPath]; !seen {
			linked[found.ImportPath] = found
			for _, path := range found.Imports {
				add(all.ByPath[path])
			}
		}
	}
	for _, found := range all.ByPath {
		if found.Name == "main" && slices.Contains(all.Binaries, filepath.Base(found.Dir)) {
			add(found)
		}
	}
	return linked
}

// Ask runs one of the project's binaries, and decodes the JSON that it prints. The binary is
// taken from a folder or, if that is "", built.
func (p *Project) Ask(answer any, folder, binary string, args ...string) error {
	command := p.Go(HostPlatform, "run", append([]string{"./cmd/" + binary}, args...)...)
	if folder != "" {
		command = exec.Command(filepath.Join(folder, binary), args...)
		command.Stderr = os.Stderr
	}
	data, err := command.Output()
	if err == nil {
		err = json.Unmarshal(data, answer)
	}
	if err != nil {
		return fmt.Errorf("%s %s failed: %w", binary, strings.Join(args, " "), err)
	}
	return nil
}

// Go prepares a go command in the project's folder. Its errors go to standard error.
func (p *Project) Go(platform, verb string, args ...string) *exec.Cmd {
	system, architecture, _ := strings.Cut(platform, "-")
	if verb != "mod" {
		args = append([]string{"-trimpath", "-buildvcs=false"}, args...)
	}
	command := exec.Command("go", append([]string{verb}, args...)...)
	command.Dir, command.Stderr = p.Dir, os.Stderr
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+system, "GOARCH="+architecture)
	return command
}
