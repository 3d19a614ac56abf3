package docs_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

// A recipe is a YAML block of the README or of docs/*.md that has a play or several tasks. Each is named by
// its page and heading, and must be in recipeTests or in notRun.
var recipeTests = map[string]func(*testing.T, recipe){
	"README.md: kubego.core":                                   runQuickStart,
	"docs/connecting.md: Connecting":                           runModuleDefaults,
	"docs/objects.md: Approving a certificate":                 runApproval,
	"docs/objects.md: Debugging a container that has no shell": runDebugging,
	"docs/getting-started.md: Write a playbook":                runGettingStarted,
	"docs/preview.md: Previewing a playbook":                   runPreview,
	"docs/pods.md: Working with pods":                          runPodTasks,
	"docs/pods.md: Forwarding a port":                          runPortForward,
	"docs/pods.md: The connection":                             runConnection,
	"docs/reuse.md: Reusing connections":                       runReuse,
	"docs/releases.md: History":                                runHistory,
	"docs/review.md: Review, then apply":                       runReview,
	"docs/waiting.md: Waiting for something else":              runWaitFor,
	"docs/workloads.md: Roll out and back":                     runRollback,
	"docs/workloads.md: Drain":                                 runDrain,
	"docs/workloads.md: Hand out a token":                      runToken,
}

// notRun says why a recipe cannot run against the test cluster.
var notRun = map[string]string{}

// recipe is a block's text, as the page has it.
type recipe string

var (
	headingOrBlock = regexp.MustCompile("(?ms)^#+ ([^\n]*)$|^ *```(\\w*)\n(.*?)^ *```")
	shop           = regexp.MustCompile(`\b(namespace|Namespace, name): shop\b`)
)

// recipesIn names a second recipe under one heading "... (2)".
func recipesIn(t *testing.T, path, page string) map[string]recipe {
	found, heading := map[string]recipe{}, ""
	for _, match := range headingOrBlock.FindAllStringSubmatch(page, -1) {
		if match[1] != "" {
			heading = match[1]
		}
		if match[2] != "yaml" && match[2] != "yml" {
			continue
		}
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(match[3]), &document), "%s: %s", path, heading)
		if countTasks(document) < 2 {
			continue
		}
		name := path + ": " + heading
		for n := 2; found[name] != ""; n++ {
			name = fmt.Sprintf("%s: %s (%d)", path, heading, n)
		}
		found[name] = recipe(match[3])
	}
	return found
}

// countTasks counts a play as a task too, so that every play is a recipe. Tasks are told by a module's full name.
func countTasks(document any) (count int) {
	items, _ := document.([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		for key, value := range fields {
			if key == "hosts" || strings.Count(key, ".") == 2 {
				count++
			} else if slices.Contains([]string{"tasks", "pre_tasks", "post_tasks", "handlers", "block", "rescue", "always"}, key) {
				count += countTasks(value)
			}
		}
	}
	return count
}

func allRecipes(t *testing.T) map[string]recipe {
	checkout, err := cluster.Checkout()
	require.NoError(t, err)
	paths, err := filepath.Glob(filepath.Join(checkout, "docs/*.md"))
	require.NoError(t, err)
	all := map[string]recipe{}
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		maps.Copy(all, recipesIn(t, strings.TrimPrefix(path, checkout+"/"), string(page)))
	}
	return all
}

func TestEveryRecipeIsRunOrExplained(t *testing.T) {
	listed := slices.AppendSeq(slices.Collect(maps.Keys(recipeTests)), maps.Keys(notRun))
	assert.ElementsMatch(t, slices.Collect(maps.Keys(allRecipes(t))), listed, "each recipe of the docs belongs in recipeTests or notRun")
	for name, reason := range notRun {
		assert.NotEmpty(t, reason, name)
	}
}

func TestRecipesAreFound(t *testing.T) {
	block := func(text string) string { return "```yaml\n" + text + "\n```\n" }
	const task = "- a.b.c: {}\n"
	page := "# One\n" + block(task) + block("a: b") + "## Two\n```sh\n# no heading\n```\n" + block(task+task) +
		block("- {block: [{a.b.c: {}}], rescue: [{a.b.c: {}}]}") + "## Play\n" + block("- {hosts: all, tasks: [{a.b.c: {}}]}")
	assert.ElementsMatch(t, []string{"p: Two", "p: Two (2)", "p: Play"}, slices.Collect(maps.Keys(recipesIn(t, "p", page))))
}

func TestRecipes(t *testing.T) {
	for name, text := range allRecipes(t) {
		if test := recipeTests[name]; test != nil {
			t.Run(name, func(t *testing.T) { test(t, text) })
		}
	}
}

// with replaces a name that stands for something of the reader's, and that the recipe must hold.
func (r recipe) with(t *testing.T, old, replacement string) recipe {
	require.Contains(t, r, old)
	return recipe(strings.ReplaceAll(string(r), old, replacement))
}

func (r recipe) run(h *harness.H, defaults string, args ...string) *harness.Run {
	return r.start(h, defaults, args...).Wait()
}

// start moves the recipe from the namespace shop to the test's. A list of tasks gets a play, with these defaults for k8s.
func (r recipe) start(h *harness.H, defaults string, args ...string) *harness.Process {
	text := shop.ReplaceAllString(string(r), "$1: "+h.Namespace)
	if !strings.HasPrefix(text, "- hosts:") {
		h.WriteFile("recipe.yml", text)
		text = "- {hosts: localhost, gather_facts: false, module_defaults: {kubego.core.k8s: {" + defaults + "}}, tasks: [import_tasks: recipe.yml]}"
	}
	return h.StartPlaybook(text, args...)
}

func changes(run *harness.Run) (changed []bool) {
	for _, task := range run.Tasks {
		changed = append(changed, task.Changed())
	}
	return changed
}
