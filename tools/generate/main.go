// Command generate is `kubego-sdk generate`, and also writes what only kubego.core has: the doc
// fragments of its other plugins, the connection's options as JSON, and the redirect collections.
package main

//go:generate go run . ../..

import (
	"log"
	"maps"
	"os"

	"kubego/sdk/generate"
	"kubego/sdk/project"
	"kubego/tools/internal/redirects"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate PROJECT-FOLDER")
	}
	must(os.Chdir(os.Args[1]))
	p, err := project.Load(".")
	must(err)
	output, err := generate.FromSource(p)
	must(err)
	addFragments(p, output)
	addConnectionOptions(p, output)
	redirected, err := redirects.Generate(output.Modules)
	must(err)
	maps.Copy(output.Files, redirected)
	output.Folders = append(output.Folders, "plugins/action", "plugins/doc_fragments")
	must(os.RemoveAll(redirects.Folder))
	must(output.Write())
}

func must(err error) {
	if err != nil {
		log.Fatal("generate: ", err)
	}
}
