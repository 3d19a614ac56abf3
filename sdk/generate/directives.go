package generate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

// directives are the lines of a comment that start with "//kubego:".
type directives struct {
	// added is the collection's version that brought the module, option or return value.
	added string
	// returned says when a result has the key, and sample is a value of it in YAML.
	returned, sample string
}

var releaseVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

func readDirectives(comment *ast.CommentGroup) (found directives, err error) {
	for _, line := range cmp.Or(comment, &ast.CommentGroup{}).List {
		text, ok := strings.CutPrefix(line.Text, "//kubego:")
		if !ok || strings.HasPrefix(line.Text, pageDirective) {
			continue
		}
		name, value, _ := strings.Cut(text, " ")
		target := map[string]*string{"added": &found.added, "returned": &found.returned, "sample": &found.sample}[name]
		switch value = strings.TrimSpace(value); {
		case target == nil:
			return found, fmt.Errorf("there is no //kubego:%s, only added, returned, sample and page", name)
		case value == "" || *target != "":
			return found, fmt.Errorf("//kubego:%s must be given once, with its value on the same line", name)
		case name == "added" && !releaseVersion.MatchString(value):
			return found, fmt.Errorf("//kubego:added needs a version such as 1.2.0, and has %q", value)
		}
		*target = value
	}
	return found, nil
}

// isLater compares versions of three numbers. Any is later than "".
func isLater(version, than string) bool {
	return slices.CompareFunc(strings.Split(version, "."), strings.Split(than, "."), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}) > 0
}

// sample returns a return value's sample as JSON.
func (g *generator) sample(key ansible.Option) json.RawMessage {
	data, err := yaml.YAMLToJSON([]byte(g.fieldOf(key).sample))
	into := map[string]any{"str": new(string), "int": new(int64), "float": new(float64), "bool": new(bool), "list": new([]any), "dict": new(dict)}[key.Type]
	if err == nil && into != nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		g.fail(fmt.Errorf("the sample of %s must be YAML of the type %s: %w", key.Source, key.Type, err))
		return nil
	}
	return data
}
