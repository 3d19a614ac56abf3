package generate

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"kubego/plugins"
)

var relativeImport = regexp.MustCompile(`(?m)^\s*from (\.+)([\w.]*) import (\([^)]*\)|.*)`)

// addActionPlugin gives the collection its own copy, so that it needs no other collection, and
// its Python always matches the runtime in its binaries.
func (g *generator) addActionPlugin() {
	g.copyWithImports("action/__init__.py")
	g.copyWithImports("plugin_utils/cache.sh")
}

func (g *generator) copyWithImports(name string) {
	data, err := fs.ReadFile(plugins.Files, name)
	// What is imported may be a name in a file, and not a file. Each collection has a module table of its own.
	if err != nil || g.files["plugins/"+name] != "" || name == "plugin_utils/module_table.py" {
		return
	}
	text, head := string(data), "# "+Notice+"\n# A copy from the kubego runtime, under the Apache License 2.0.\n"
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		head, text = first+"\n"+head, rest
	}
	g.files["plugins/"+name] = head + text
	for _, match := range relativeImport.FindAllStringSubmatch(text, -1) {
		from := path.Join(name, strings.Repeat("../", len(match[1])), strings.ReplaceAll(match[2], ".", "/"))
		g.copyWithImports(from + ".py")
		for _, imported := range strings.FieldsFunc(match[3], func(r rune) bool { return strings.ContainsRune("(), \n", r) }) {
			g.copyWithImports(from + "/" + imported + ".py")
		}
	}
}
