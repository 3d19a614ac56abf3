package pack

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/generate"
	"kubego/sdk/project"
)

// ansible-test reads only the ignore file of its own version.
var ansibleVersions = []string{"2.16", "2.17", "2.18", "2.19", "2.20", "2.21", "2.22"}

// addSanityIgnores writes the ignore files of `ansible-test sanity`: what it cannot accept in generated files, and the
// entries in the project's own file of that name.
func addSanityIgnores(c *collection.Collection, p *project.Project) error {
	for _, version := range ansibleVersions {
		name := "tests/sanity/ignore-" + version + ".txt"
		own, err := os.ReadFile(p.Path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// An entry that is repeated is an error.
		entries := map[string]string{}
		for line := range strings.Lines(generatedIgnores(c) + string(own)) {
			if words := strings.Fields(line); len(words) > 1 && !strings.HasPrefix(words[0], "#") {
				entries[words[0]+" "+words[1]] = strings.TrimSpace(line) + "\n"
			}
		}
		c.Files[name] = collection.File{Data: []byte(strings.Join(slices.Sorted(maps.Values(entries)), "")), Mode: 0o644}
	}
	return nil
}

func generatedIgnores(c *collection.Collection) string {
	const noGPL = " validate-modules:missing-gplv3-license # generated, and holds no code under the GPL\n"
	var lines strings.Builder
	lines.WriteString("plugins/action/run_module.py action-plugin-docs # the action plugin of every module, and no module itself\n")
	for _, test := range []string{"shebang", "validate-modules:invalid-extension"} {
		lines.WriteString(generate.Launcher + " " + test + " # starts the Go binaries, and is in sh so that hosts need no Python\n")
	}
	lines.WriteString(generate.Launcher + noGPL)
	for name, file := range c.Files {
		if path.Dir(name) == "plugins/modules" && path.Ext(name) == ".py" && generate.IsGenerated(string(file.Data)) {
			lines.WriteString(name + noGPL)
		}
	}
	return lines.String()
}
