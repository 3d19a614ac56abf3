package generate

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"kubego/module_utils/ansible"
)

// pageDirective, as in "//kubego:page Title: Introduction", gives a package's options a page of their own.
const pageDirective = "//kubego:page "

// comments is what one package's source says.
type comments struct {
	ofPackage string
	// added is the version that brought the package's module.
	added string
	// ofField is keyed by "Type.Field".
	ofField map[string]fieldComment
	page    sharedPage
}

type fieldComment struct {
	text string
	directives
	// omitsEmpty is what the field's json tag says.
	omitsEmpty bool
}

func (g *generator) commentsOf(importPath string) *comments {
	if found, ok := g.comments[importPath]; ok {
		return found
	}
	found, source := &comments{ofField: map[string]fieldComment{}}, g.packages.ByPath[importPath]
	g.comments[importPath] = found
	for _, name := range source.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(source.Dir, name), nil, parser.ParseComments)
		if err != nil {
			g.fail(err)
			continue
		}
		found.ofPackage += file.Doc.Text()
		err = found.readFields(file)
		// Another collection's page would link to files that this one lacks.
		if !g.isOwn(importPath) {
			continue
		}
		found.readPage(file)
		ofPackage, packageErr := readDirectives(file.Doc)
		found.added = cmp.Or(ofPackage.added, found.added)
		if err := errors.Join(packageErr, err); err != nil {
			g.fail(fmt.Errorf("%s: %w", filepath.Join(source.Dir, name), err))
		}
	}
	return found
}

func (g *generator) isOwn(importPath string) bool {
	source := g.packages.ByPath[importPath]
	return source.Module != nil && source.Module.Main && g.Holds(source.Dir)
}

var omitsEmpty = regexp.MustCompile(`json:"[^"]*,omit(empty|zero)`)

func (c *comments) readFields(file *ast.File) (faults error) {
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok {
			continue
		}
		if fields, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range fields.Fields.List {
				comment := cmp.Or(field.Doc, field.Comment)
				found, err := readDirectives(comment)
				faults = errors.Join(faults, err)
				for _, name := range field.Names {
					c.ofField[spec.Name.Name+"."+name.Name] = fieldComment{comment.Text(), found, field.Tag != nil && omitsEmpty.MatchString(field.Tag.Value)}
				}
			}
		}
	}
	return faults
}

func (c *comments) readPage(file *ast.File) {
	for _, group := range file.Comments {
		for _, line := range group.List {
			if text, ok := strings.CutPrefix(line.Text, pageDirective); ok {
				c.page.title, c.page.introduction, _ = strings.Cut(text, ": ")
			}
		}
	}
}

func paragraphsOf(comment string) []string {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(comment, "\n\n") {
		paragraphs = append(paragraphs, strings.Join(strings.Fields(paragraph), " "))
	}
	return paragraphs
}

// packageComment turns "Package k8sinfo reads objects." into the summary "Reads objects".
func (g *generator) packageComment(importPath string) (summary string, rest []string) {
	paragraphs := paragraphsOf(g.commentsOf(importPath).ofPackage)
	words := strings.SplitN(paragraphs[0], " ", 3)
	if len(words) < 3 || len(paragraphs) < 2 {
		g.fail(fmt.Errorf("%s needs a package comment with a summary line and a description", importPath))
		return "", nil
	}
	letters := []rune(strings.TrimSuffix(words[2], ".") + " ")
	letters[0] = unicode.ToUpper(letters[0])
	return strings.TrimSpace(string(letters)), paragraphs[1:]
}

// An import path may hold dots, and so may the arguments of a generic type.
var sourceParts = regexp.MustCompile(`^([^\[]*)\.([^.\[]*)(?:\[.*\])?\.([^.]+)$`)

// splitSource takes an Option.Source apart. The field is "Type.Field".
func splitSource(source string) (importPath, field string) {
	parts := sourceParts.FindStringSubmatch(source)
	if parts == nil {
		return "", source
	}
	return parts[1], parts[2] + "." + parts[3]
}

// documented leaves out the fields that have no comment and that the project cannot give one.
func (g *generator) documented(options []ansible.Option) []ansible.Option {
	return slices.DeleteFunc(slices.Clone(options), func(option ansible.Option) bool {
		importPath, _ := splitSource(option.Source)
		return importPath != "" && !g.isOwn(importPath) && g.fieldOf(option).text == ""
	})
}

func (g *generator) fieldOf(option ansible.Option) fieldComment {
	importPath, name := splitSource(option.Source)
	field := g.commentsOf(importPath).ofField[name]
	// That is a version of another collection.
	if !g.isOwn(importPath) {
		field.added = ""
	}
	return field
}

func (g *generator) describe(option ansible.Option) []string {
	importPath, _ := splitSource(option.Source)
	comment := g.fieldOf(option).text
	if importPath == "" {
		g.fail(fmt.Errorf("the struct that holds %s needs a type name, by which its comments are found", option.Name))
	} else if comment == "" {
		g.fail(fmt.Errorf("%s needs a comment: it documents %s", option.Source, option.Name))
	}
	paragraphs := paragraphsOf(comment)
	if option.Env != nil {
		paragraphs = append(paragraphs, "Falls back to `"+strings.Join(option.Env, "`, then `")+"`.")
	}
	return append(paragraphs, deprecationNotes(option)...)
}
