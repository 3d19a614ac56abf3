package generate

import (
	"io/fs"
	"strings"

	"kubego/plugins"
)

const runModule = `from ..plugin_utils.runtime.action import ModuleAction


class ActionModule(ModuleAction):
    pass
`

// addActionPlugin gives the collection its own copy, so that it needs no other collection, and
// its Python always matches the runtime in its binaries.
func (g *generator) addActionPlugin() {
	g.files["plugins/action/run_module.py"] = "# " + Notice + "\n" + runModule
	// Embedded files can always be read.
	_ = fs.WalkDir(plugins.Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return nil
		}
		data, _ := fs.ReadFile(plugins.Files, name)
		text, head := string(data), "# "+Notice+"\n# A copy from the kubego runtime, under the Apache License 2.0.\n"
		if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
			head, text = first+"\n"+head, rest
		}
		g.files["plugins/"+name] = head + text
		return nil
	})
}
