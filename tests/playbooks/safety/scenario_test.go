// Package safety holds every module to the same promises: check mode writes nothing, secrets stay
// secret, and a fault ends in a true result or a clear error. Its tests name no module: they follow from the module table
// and from scenarios/<module>.yml.
package safety

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

type args = map[string]any

var thorough = flag.Bool("thorough", false, "try every fault at every request, and every credential in every scenario")

// A scenario is one use of a module. In its text, ${ns} is the namespace, ${name} a name of its own,
// ${dir} the working folder with a copy of files/, ${web} the address of the server in web_test.go,
// ${fork} the number of the fork, ${password} a credential and ${data} content that is secret.
type scenario struct {
	// Name tells it from the module's other scenarios.
	Name string
	// Setup leads from any state to one in which Args have work to do. A step is a module with its
	// arguments, or "sh" with a "script".
	Setup []map[string]args
	Args  args
	// Changes is "once" (the default), "always" or "never".
	Changes string
	// Shows is text that every successful real run returns.
	Shows string
	// Reads are the keys of the result that may hold ${data}.
	Reads []string
	// Keeps are the names of the files in which it is asked to store a secret.
	Keeps []string
	// Pod asks for a running pod, ${name}.
	Pod bool
	// Run asks that the module be part of a run, also where it is started without Ansible.
	Run bool
	// Node says that Setup makes the Node ${name}, which rights in a namespace do not reach.
	Node bool
	// Unrepeatable says that a second request would have a second effect.
	Unrepeatable bool
	// Exclusive says why forks may refuse to run it side by side.
	Exclusive string

	module ansible.Description
}

func (s scenario) String() string { return s.module.Name + "/" + s.Name }

func (s scenario) converges() bool { return s.Changes != "always" && s.Changes != "never" }

func (s scenario) downloads() bool { return strings.Contains(harness.Object(s.Args).JSON(), "${web}") }

func (s scenario) takes(option string) bool {
	return slices.ContainsFunc(s.module.Options, func(o ansible.Option) bool { return o.Name == option })
}

var table = sync.OnceValues(func() ([]ansible.Description, error) {
	binaries, _ := filepath.Glob("../../../build/bin/*")
	var modules []ansible.Description
	for _, binary := range binaries {
		var own []ansible.Description
		text, err := exec.Command(binary, "--describe").Output()
		if err == nil {
			err = json.Unmarshal(text, &own)
		}
		if err != nil {
			return nil, fmt.Errorf("%s --describe: %w", binary, err)
		}
		modules = append(modules, own...)
	}
	return modules, nil
})

func modules(t *testing.T) []ansible.Description {
	if testing.Short() {
		t.Skip("it needs the built binaries")
	}
	all, err := table()
	require.NoError(t, err)
	require.NotEmpty(t, all, "nothing is built: run `make test`")
	return all
}

func scenarios(t *testing.T) []scenario {
	var all []scenario
	for _, module := range modules(t) {
		text, err := os.ReadFile(filepath.Join("scenarios", module.Name+".yml"))
		require.NoError(t, err, "every module needs a scenario: see docs/testing.md")
		var own []scenario
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		require.NoError(t, decoder.Decode(&own), module.Name)
		require.NotEmpty(t, own, module.Name)
		for _, s := range own {
			require.Contains(t, []string{"", "once", "always", "never"}, s.Changes, module.Name)
			s.module = module
			all = append(all, s)
		}
	}
	return all
}

// each runs a test for the scenarios that it applies to, side by side.
func each(t *testing.T, applies func(scenario) bool, test func(*testing.T, *testCase)) {
	t.Parallel()
	for _, s := range scenarios(t) {
		if applies(s) {
			t.Run(s.String(), func(t *testing.T) { test(t, newTestEnv(t, harness.New(t)).newCase(s)) })
		}
	}
}

func always(scenario) bool { return true }

func TestEveryStateHasAScenario(t *testing.T) {
	missing := map[string]bool{}
	for _, s := range scenarios(t) {
		for _, option := range s.module.Options {
			if !strings.HasSuffix(option.Name, "state") || option.Type != "str" {
				continue
			}
			state, given := s.Args[option.Name]
			if !given {
				state = option.Default
			}
			for _, choice := range option.Choices {
				key := s.module.Name + " with " + option.Name + ": " + choice
				still, seen := missing[key]
				missing[key] = (still || !seen) && state != choice
			}
		}
	}
	for key, lacks := range missing {
		assert.False(t, lacks, "there is no scenario for %s", key)
	}
}
