package safety

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/tests/harness"
)

// fileOptions are the options that name a YAML file, each with the option whose dictionary the file
// can stand for.
var fileOptions = map[string]string{"kubeconfig": "", "src": "resource_definition", "values_files": "release_values"}

// eachFile runs a test for each module and option in fileOptions, with the text of a file that leaves
// the scenario's meaning as it is, and a way to pass a path in its place. The scenario has run once.
func eachFile(t *testing.T, test func(t *testing.T, x *testCase, clean string, passing func(path string) args)) {
	t.Parallel()
	for option, inline := range fileOptions {
		chosen := map[string]*scenario{}
		for _, s := range scenarios(t) {
			if !s.takes(option) {
				continue
			}
			// A scenario that converges shows a misreading as a change.
			_, given := s.Args[inline].(args)
			best := chosen[s.module.Name]
			if (given || inline == "") && (best == nil || s.converges() && !best.converges()) {
				best = &s
			}
			chosen[s.module.Name] = best
		}
		for module, s := range chosen {
			require.NotNil(t, s, "%s takes %s, and so needs a scenario with a dictionary as %s", module, option, inline)
			t.Run(s.String()+"/"+option, func(t *testing.T) {
				x := newTestEnv(t, harness.New(t)).newCase(*s)
				clean, err := yaml.Marshal(x.arguments()[inline])
				require.NoError(t, err)
				x.reset()
				plain := x.run()
				x.requireSuccess(plain, true, "without the file")
				if inline == "" {
					// Some modules take connection options only for the sake of module_defaults.
					if len(plain.Requests()) == 0 {
						return
					}
					clean = []byte(x.Kubectl("config", "view", "--raw"))
				}
				test(t, x, strings.TrimSpace(string(clean))+"\n", func(path string) args { return args{option: path, inline: nil} })
			})
		}
	}
}

func TestEveryVaultedOptionIsAFileOption(t *testing.T) {
	for _, s := range scenarios(t) {
		for name := range flagged(s.module.Options, "vault", nil) {
			// These are not YAML. The tests of k8s_configmap compare their saved forms with kubectl's reading.
			if name != "from_files" && name != "from_env_file" {
				// A list's items read a file as the option that they inherit does.
				assert.Contains(t, fileOptions, name[strings.LastIndex(name, ".")+1:], s.module.Name)
			}
		}
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	eachFile(t, func(t *testing.T, x *testCase, clean string, passing func(string) args) {
		for form, text := range harness.SavedForms(t, clean) {
			if x.Changes == "always" {
				x.reset()
			}
			x.requireSuccess(x.run(passing(x.WriteFile(form, text))), !x.converges(), form)
		}
	})
}

func TestBadFilesAreRefusedBeforeAnyWrite(t *testing.T) {
	eachFile(t, func(t *testing.T, x *testCase, clean string, passing func(string) args) {
		broken := clean + "---\n# empty\n---\npassword: a: " + passwordMarker + "\n"
		refusals := x.OversizedFiles()
		refusals[x.WriteFile("broken", broken)] = fmt.Sprintf("document 3: line %d:", strings.Count(broken, "\n"))
		x.reset()
		began := time.Now()
		for path, want := range refusals {
			result := x.Capped(x.module.Name, x.arguments(passing(path)))
			assert.Regexp(t, path+".*"+want, result.Text("msg"))
			assert.Equal(t, [2]any{true, false}, [2]any{result.Get("failed"), result.Get("changed")}, path)
			assert.Empty(t, find(result.JSON(), passwordMarker))
		}
		for _, write := range harness.Writes(x.Requests()) {
			assert.True(t, write.Received.Before(began), "%s", write)
		}
	})
}
