// Package project reads the source folder of a collection, its galaxy.yml and its Go packages, and builds its binaries.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Project is the source of one collection.
type Project struct {
	// Dir is the absolute path of the folder with galaxy.yml.
	Dir string
	Galaxy
}

// Galaxy is the part of galaxy.yml that steers the SDK.
type Galaxy struct {
	Namespace   string   `json:"namespace"`
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Authors     []string `json:"authors"`
	Readme      string   `json:"readme"`
	LicenseFile string   `json:"license_file"`
	BuildIgnore []string `json:"build_ignore"`
	Manifest    any      `json:"manifest"`
}

var (
	validName    = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
	validVersion = regexp.MustCompile(`^\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
)

// CheckName refuses what cannot be a namespace, or the name of a collection or a module.
func CheckName(what, name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a %s: use lower-case letters, digits and single underscores, and start with a letter", name, what)
	}
	return nil
}

var pythonKeywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for from
	global if import in is lambda nonlocal not or pass raise return try while with yield`)

// CheckCollectionName refuses a collection that Ansible could not load.
func CheckCollectionName(namespace, name string) error {
	for _, part := range []string{namespace, name} {
		if slices.Contains(pythonKeywords, part) {
			return fmt.Errorf("%q is a keyword of Python, which Ansible refuses in a collection's name: choose another word", part)
		}
	}
	if namespace == "ansible" && (name == "builtin" || name == "legacy") {
		return fmt.Errorf("ansible.%s is Ansible's own: choose another namespace", name)
	}
	return errors.Join(CheckName("namespace", namespace), CheckName("collection's name", name))
}

// Load reads the galaxy.yml in a folder.
func Load(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "galaxy.yml")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no galaxy.yml: run this in a collection's folder, or name one with --dir", dir)
	} else if err != nil {
		return nil, err
	}
	p := &Project{}
	// The go command reports folders with their links resolved.
	if p.Dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if err = yaml.Unmarshal(data, &p.Galaxy); err == nil {
		err = p.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (g Galaxy) check() error {
	switch {
	case !validVersion.MatchString(g.Version):
		return fmt.Errorf("the version must have three numbers, such as 1.0.0, and is %q", g.Version)
	case len(g.Authors) == 0:
		return errors.New("authors must list at least one")
	case g.Readme == "":
		return errors.New("readme must name a file")
	case g.Manifest != nil:
		return errors.New("manifest is not supported: leave files out with build_ignore")
	}
	return CheckCollectionName(g.Namespace, g.Name)
}

// FullName returns NAMESPACE.NAME.
func (g Galaxy) FullName() string { return g.Namespace + "." + g.Name }

// Path returns the place of a slash-separated path in the project.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, filepath.FromSlash(name)) }

// Holds reports whether an absolute path is the project's folder or lies below it.
func (p *Project) Holds(path string) bool {
	return strings.HasPrefix(path+string(filepath.Separator), p.Dir+string(filepath.Separator))
}
