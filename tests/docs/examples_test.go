package docs_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

var (
	yamlBlock   = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	lookupCall  = regexp.MustCompile(`(?:lookup|query)\('kubego\.core\.(\w+)'([^)]*)\)`)
	keyword     = regexp.MustCompile(`[ ,](\w+)=`)
)

type checker struct {
	*harness.H
	t        *testing.T
	modules  map[string]ansible.Description
	binaries map[string]string
	// plugins is what ansible-doc says of each, by "type name".
	plugins map[string]harness.Object
	used    map[string]bool
}

func newChecker(t *testing.T) *checker {
	c := &checker{harness.Offline(t), t, map[string]ansible.Description{}, map[string]string{}, map[string]harness.Object{}, map[string]bool{}}
	binaries, err := filepath.Glob(filepath.Join(c.Checkout, "build/bin/*"))
	require.NoError(t, err)
	for _, binary := range binaries {
		var table []ansible.Description
		require.NoError(t, json.Unmarshal([]byte(c.Command(binary, "--describe").OK().Stdout), &table))
		for _, module := range table {
			c.modules[module.Name], c.binaries[module.Name] = module, binary
		}
	}
	for _, kind := range []string{"module", "callback", "connection", "filter", "inventory", "lookup"} {
		files, err := filepath.Glob(filepath.Join(c.Checkout, "plugins", kind+"*", "*.py"))
		require.NoError(t, err)
		args := []string{"--json", "--type", kind}
		for _, file := range files {
			args = append(args, "kubego.core."+strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
		}
		pages := c.ParseJSON(c.Command("ansible-doc", args...).OK().Stdout)
		require.Len(t, pages, len(files), kind)
		for name := range pages {
			c.plugins[kind+" "+strings.TrimPrefix(name, "kubego.core.")] = pages.Map(name)
		}
	}
	return c
}

func pages(t *testing.T, checkout string) map[string]string {
	found := map[string]string{}
	for _, root := range []string{"README.md", "docs", "examples"} {
		require.NoError(t, fs.WalkDir(os.DirFS(checkout), root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(path, "/templates/") {
				return err
			}
			text, err := os.ReadFile(filepath.Join(checkout, path))
			found[path] = string(text)
			return err
		}))
	}
	return found
}

func TestExamplesUseRealOptions(t *testing.T) {
	c := newChecker(t)
	for name, page := range c.plugins {
		assert.NotEmpty(t, page.Text("examples"), name)
		c.example("ansible-doc of "+name, page.Text("examples"))
	}
	assert.Len(t, c.used, len(c.modules), "each module has an example")
	for path, text := range pages(t, c.Checkout) {
		if filepath.Ext(path) == ".yml" {
			c.example(path, text)
		}
		// The reference repeats ansible-doc.
		for _, block := range yamlBlock.FindAllStringSubmatch(text, -1) {
			if !strings.HasPrefix(path, "docs/modules/") {
				c.example(path, block[1])
			}
		}
	}
}

func (c *checker) example(where, text string) {
	for _, call := range lookupCall.FindAllStringSubmatch(text, -1) {
		for _, argument := range keyword.FindAllStringSubmatch(call[2], -1) {
			c.documented(where, "lookup "+call[1], argument[1])
		}
	}
	for document := range strings.SplitSeq(text, "\n---\n") {
		var value any
		if assert.NoError(c.t, yaml.Unmarshal([]byte(document), &value), where) {
			c.walk(where, value)
		}
	}
}

func (c *checker) documented(where, plugin, option string) {
	options := c.plugins[plugin].Map("doc.options")
	for name := range options {
		if name == option || slices.Contains(options.Strings(name+".aliases"), option) || slices.Contains(options.Strings(name+".vars.*.name"), option) {
			return
		}
	}
	c.t.Errorf("%s: the %s has no option %s", where, plugin, option)
}

func (c *checker) walk(where string, value any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			c.walk(where, item)
		}
	}
	fields, _ := value.(map[string]any)
	for key, inner := range fields {
		args, _ := inner.(map[string]any)
		if inventory, ok := strings.CutPrefix(fmt.Sprint(fields["plugin"]), "kubego.core."); ok {
			c.documented(where, "inventory "+inventory, key)
		} else if strings.HasPrefix(key, "ansible_kubectl_") {
			c.documented(where, "connection kubectl", key)
		} else if name, ok := strings.CutPrefix(key, "kubego.core."); ok {
			c.used[name] = true
			assert.Empty(c.t, c.refusal(name, args), "%s: %s", where, name)
		} else if group, ok := strings.CutPrefix(key, "group/kubego.core."); ok {
			for name, module := range c.modules {
				if module.Group == group {
					assert.NotRegexp(c.t, "Unsupported|must be", c.refusal(name, args), "%s: %s", where, name)
				}
			}
		} else {
			c.walk(where, inner)
		}
	}
}

// refusal is what the module's own validation says of the arguments.
func (c *checker) refusal(name string, args map[string]any) string {
	require.Contains(c.t, c.modules, name)
	path := c.WriteFile("args.json", harness.Object(untemplated(args, c.modules[name].Options)).JSON())
	return c.ParseJSON(c.Command(c.binaries[name], "--validate", name, path).Stdout).Text("msg")
}

// untemplated puts a value of the right type in place of each Jinja expression.
func untemplated(args map[string]any, options []ansible.Option) map[string]any {
	standIns := map[string]any{"bool": true, "int": 1, "float": 1, "list": []any{}, "dict": map[string]any{}}
	out := map[string]any{}
	for key, value := range args {
		out[key] = value
		i := slices.IndexFunc(options, func(o ansible.Option) bool { return o.Name == key || slices.Contains(o.Aliases, key) })
		if inner, ok := value.(map[string]any); ok && i >= 0 {
			out[key] = untemplated(inner, options[i].Options)
		} else if text, _ := value.(string); i >= 0 && strings.Contains(text, "{{") {
			out[key] = standIns[options[i].Type]
			if options[i].Choices != nil {
				out[key] = options[i].Choices[0]
			} else if out[key] == nil {
				out[key] = "text"
			}
		}
	}
	return out
}

// anchors are the headings of a page as a link spells them: in lower case, with hyphens for spaces and no other punctuation.
func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(strings.ToLower(page), -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(match[1], ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	checkout := harness.Offline(t).Checkout
	for path, text := range pages(t, checkout) {
		if filepath.Ext(path) != ".md" {
			continue
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			page, err := os.ReadFile(filepath.Join(checkout, target))
			if assert.NoError(t, err, path) && match[2] != "" {
				assert.Contains(t, anchors(string(page)), match[2], "%s links to %s", path, target)
			}
		}
	}
}
