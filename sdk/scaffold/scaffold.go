// Package scaffold writes the first files of a collection, and of a module.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"kubego/sdk/generate"
	"kubego/sdk/project"
)

//go:embed templates
var templates embed.FS

// firstModule is the one that a new collection starts with.
const firstModule = "hello"

// Collection is what New is asked for. GoModule and Dir may be empty.
type Collection struct {
	Name, GoModule, Runtime, Dir string
}

// New makes a collection that works as it is. If that fails, it leaves nothing behind.
func New(c Collection) (err error) {
	namespace, name, ok := strings.Cut(c.Name, ".")
	if !ok {
		return fmt.Errorf("%q is not of the form NAMESPACE.NAME, as acme.tools is", c.Name)
	}
	if err := project.CheckCollectionName(namespace, name); err != nil {
		return err
	}
	c.GoModule, c.Dir = cmp.Or(c.GoModule, namespace+"/"+name), cmp.Or(c.Dir, c.Name)
	// The files' paths are cleaned as they are joined, so the folder that is claimed must be too.
	c.Dir = filepath.Clean(c.Dir)
	if c.Runtime, err = findRuntime(c.Runtime); err != nil {
		return err
	}
	undo, err := claim(c.Dir)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, undo())
		}
	}()
	files := map[string]string{"galaxy.yml": "galaxy.yml", "README.md": "README.md", "gitignore": ".gitignore"}
	if err := render("collection", files, c.Dir, map[string]string{"Namespace": namespace, "Name": name, "Module": firstModule}); err != nil {
		return err
	}
	p, err := project.Load(c.Dir)
	if err != nil {
		return err
	}
	if err := writeModule(p, firstModule); err != nil {
		return err
	}
	if err := writeGoModule(p, c); err != nil {
		return err
	}
	if err := generate.Update(p); err != nil {
		return err
	}
	log.Printf("Made %s in %s. Its README.md says how to go on.", c.Name, c.Dir)
	return nil
}

// Add writes a module that works as it is, and brings the generated files up to date.
func Add(p *project.Project, name string) error {
	if err := writeModule(p, name); err != nil {
		return err
	}
	if generate.HasOwnTables(p) {
		log.Printf("Made modules/%s. List its Module in a program in cmd, and then generate.", name)
		return nil
	}
	log.Printf("Made modules/%s", name)
	return generate.Update(p)
}

var runtimeDeclaration = regexp.MustCompile(`(?m)^module ` + project.RuntimeModule + `\s*$`)

func findRuntime(folder string) (string, error) {
	if data, _ := os.ReadFile(filepath.Join(folder, "go.mod")); !runtimeDeclaration.Match(data) {
		return "", fmt.Errorf("%s is not a checkout of kubego.core: it has no go.mod for the module %s", folder, project.RuntimeModule)
	}
	return filepath.Abs(folder)
}

// claim takes a folder that is new, empty, or a git repository with no files. undo makes it so again.
func claim(dir string) (undo func() error, err error) {
	content := func() ([]fs.DirEntry, error) {
		entries, err := os.ReadDir(dir)
		return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }), err
	}
	entries, err := content()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return func() error { return os.RemoveAll(dir) }, os.MkdirAll(dir, 0o755)
	case len(entries) > 0:
		return nil, fmt.Errorf("%s is not empty: name another folder with --dir", dir)
	}
	return func() error {
		entries, err := content()
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
		return err
	}, err
}

// writeGoModule declares the SDK as a tool, so that `go mod vendor` takes it along, and it always matches the runtime.
func writeGoModule(p *project.Project, c Collection) error {
	// With these sums, the versions that the checkout has downloaded need no network.
	sums, err := os.ReadFile(filepath.Join(c.Runtime, "go.sum"))
	if err != nil {
		return err
	}
	goMod := func(args ...string) error {
		command := p.Go(project.HostPlatform, "mod", args...)
		command.Stderr = nil
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("go mod %s: %w: %s", args[0], err, bytes.TrimSpace(output))
		}
		return nil
	}
	if err := goMod("init", c.GoModule); err != nil {
		return err
	}
	const runtime = project.RuntimeModule
	checkout := replacement(p.Dir, c.Runtime)
	if strings.Contains(checkout, " ") {
		log.Printf("`go mod vendor` will not work, because of the space in %q. To use it, move the checkout and change the path in go.mod.", checkout)
	}
	// tidy raises the Go version to the runtime's. The one from init would ask every user for this machine's patch release.
	if err := goMod("edit", "-go=1.24.0", "-require="+runtime+"@v0.0.0", "-replace="+runtime+"="+checkout, "-tool="+runtime+"/cmd/kubego-sdk"); err != nil {
		return err
	}
	if err := os.WriteFile(p.Path("go.sum"), sums, 0o644); err != nil {
		return err
	}
	// Only the tests of dependencies may need more, and -e goes on without those. Anything else fails the first build.
	return goMod("tidy", "-e")
}

// replacement is how the go.mod in dir names the checkout. Go cannot read back a vendor folder whose replacement has a
// space, which a relative path avoids when both are in a folder such as "My Projects".
func replacement(dir, checkout string) string {
	relative, err := filepath.Rel(dir, checkout)
	if err != nil || !strings.Contains(checkout, " ") || strings.Contains(relative, " ") {
		return checkout
	}
	return relative
}

func writeModule(p *project.Project, name string) error {
	if err := project.CheckName("module's name", name); err != nil {
		return err
	}
	if slices.Contains([]string{"internal", "testdata", "vendor", "run_module"}, name) {
		return fmt.Errorf("%q cannot be a module's name: Go or the action plugin gives it a meaning of its own", name)
	}
	folder := p.Path("modules/" + name)
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s already exists", folder)
	}
	goPackage := strings.ReplaceAll(name, "_", "")
	if token.IsKeyword(goPackage) || slices.Contains([]string{"main", "documentation"}, goPackage) {
		goPackage += "module"
	}
	// Go would take the end of a file name such as disk_linux.go or smoke_test.go for a condition.
	files := map[string]string{"module.go": "module.go", "module_test.go": "module_test.go", "examples.yml": "examples.yml"}
	return render("module", files, folder, map[string]string{"Collection": p.FullName(), "Group": p.Name, "Module": name, "Package": goPackage})
}

// render writes templates of one set, each under the name that files gives it.
func render(set string, files map[string]string, folder string, values map[string]string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for source, name := range files {
		parsed, err := template.ParseFS(templates, "templates/"+set+"/"+source+".tmpl")
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if err := parsed.Option("missingkey=error").Execute(&text, values); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), text.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
