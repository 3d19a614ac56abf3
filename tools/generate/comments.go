package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"

	"kubego/module_utils/ansible"
)

// comments holds, by import path, a package's comment under "" and each field's under "Type.Field".
var comments = map[string]map[string]string{}

func folderOf(importPath string) string { return strings.TrimPrefix(importPath, "kubego/") }

func commentsOf(importPath string) map[string]string {
	if found, ok := comments[importPath]; ok {
		return found
	}
	found := map[string]string{}
	paths, err := filepath.Glob(filepath.Join(folderOf(importPath), "*.go"))
	must(err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		must(err)
		found[""] += file.Doc.Text()
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						found[spec.Name.Name+"."+name.Name] = field.Doc.Text()
					}
				}
			}
		}
	}
	comments[importPath] = found
	return found
}

func paragraphsOf(comment string) []string {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(comment, "\n\n") {
		paragraphs = append(paragraphs, strings.Join(strings.Fields(paragraph), " "))
	}
	return paragraphs
}

// packageComment turns "Package k8sinfo reads objects." into the summary "Reads objects".
func packageComment(importPath string) (summary string, rest []string) {
	paragraphs := paragraphsOf(commentsOf(importPath)[""])
	words := strings.SplitN(paragraphs[0], " ", 3)
	if len(words) < 3 || len(paragraphs) < 2 {
		must(fmt.Errorf("%s needs a package comment with a summary line and a description", importPath))
	}
	return strings.ToUpper(words[2][:1]) + strings.TrimSuffix(words[2][1:], "."), paragraphs[1:]
}

func describe(option ansible.Option) []string {
	importPath, field, _ := strings.Cut(option.Source, ".")
	comment := commentsOf(importPath)[field]
	if comment == "" {
		must(fmt.Errorf("%s needs a comment: it documents %s", option.Source, option.Name))
	}
	paragraphs := paragraphsOf(comment)
	if option.Env != nil {
		paragraphs = append(paragraphs, "Falls back to `"+strings.Join(option.Env, "`, then `")+"`.")
	}
	return paragraphs
}
