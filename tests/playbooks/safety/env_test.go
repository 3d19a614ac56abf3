package safety

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// testEnv is a test environment in which every request of a module can be intercepted.
type testEnv struct {
	*harness.H

	t *testing.T
	// proxied is a kubeconfig that leads through intercept, with any credentials.
	proxied   string
	web       string
	fault     atomic.Pointer[harness.Fault]
	caseCount int
}

func newTestEnv(t *testing.T, h *harness.H) *testEnv {
	w := &testEnv{H: h, t: t}
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS("files")))
	h.Env["PATH"] = h.Path() // for git
	w.proxied = h.FaultProxy(w.intercept)
	site := website(t)
	w.web = w.serve(func(rw http.ResponseWriter, r *http.Request) { w.intercept(rw, r, site) })
	return w
}

func (w *testEnv) intercept(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
	if fault := w.fault.Load(); fault != nil {
		(*fault)(rw, r, pass)
	} else {
		pass.ServeHTTP(rw, r)
	}
}

// withFault passes every request through fault until run returns.
func (w *testEnv) withFault(fault harness.Fault, run func()) {
	w.fault.Store(&fault)
	defer w.fault.Store(nil)
	run()
}

type file struct {
	mode    fs.FileMode
	content string
}

// files is all that lies in the given folders, or else wherever a module could write. What vanishes
// during the walk is left out.
func (w *testEnv) files(roots ...string) map[string]file {
	if roots == nil {
		roots = []string{w.Dir, w.Home, w.Env["TMPDIR"]}
	}
	found := map[string]file{}
	for _, root := range roots {
		_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil && path != root {
				found[path] = file{mode: info.Mode()}
				if info.Mode().IsRegular() {
					content, _ := os.ReadFile(path)
					found[path] = file{info.Mode(), string(content)}
				}
			}
			return nil
		})
	}
	return found
}

// testCase is a scenario in a testEnv.
type testCase struct {
	*testEnv
	scenario

	id string
}

func (w *testEnv) newCase(s scenario) *testCase {
	w.caseCount++
	x := &testCase{w, s, fmt.Sprint(w.Namespace, "-", w.caseCount)}
	if s.Node {
		w.t.Cleanup(func() { w.Kubectl("delete", "node", x.id, "--ignore-not-found") })
	}
	if s.Run {
		w.JoinRun()
	}
	if s.Pod {
		w.NeedPods()
		w.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: ` + x.id + `}, spec: {automountServiceAccountToken: false, terminationGracePeriodSeconds: 0,
  containers: [{name: main, image: busybox, command: [sh, -c, "echo started; exec sleep 9999"]}]}}`)
		w.Kubectl("wait", "--timeout=300s", "--for=condition=Ready", "pod/"+x.id)
	}
	return x
}

func (x *testCase) expand(given args, fork int) args {
	text := strings.NewReplacer(
		"${ns}", x.Namespace, "${name}", x.id, "${dir}", x.Dir, "${web}", x.web, "${fork}", fmt.Sprint(fork),
		"${password}", passwordMarker, "${data}", dataMarker,
	).Replace(harness.Object(given).JSON())
	var expanded args
	require.NoError(x.t, json.Unmarshal([]byte(text), &expanded))
	return expanded
}

// arguments are the scenario's, with those changes that the module has an option for.
func (x *testCase) arguments(changes ...args) args {
	all := args{}
	maps.Copy(all, x.expand(x.Args, 0))
	for _, change := range changes {
		for name, value := range change {
			if x.takes(name) || strings.HasPrefix(name, "_") {
				all[name] = value
			}
		}
	}
	return all
}

// listChanges is the envelope by which the action plugin asks for a task's changes.
var listChanges = base64.StdEncoding.EncodeToString([]byte(`{"changes": "fields"}`))

var (
	checkMode = args{"_ansible_check_mode": true}
	verbose   = args{"_ansible_diff": true, "_ansible_verbosity": 4, "_kubego": listChanges}
	planOnly  = args{"_kubego": listChanges}
)

func (x *testCase) start(changes ...args) *harness.ModuleProcess {
	return x.StartModule(x.module.Name, x.arguments(changes...))
}

func (x *testCase) run(changes ...args) *harness.Result { return x.start(changes...).Result() }

func (x *testCase) reset() {
	for _, step := range x.Setup {
		for name, given := range step {
			given = x.expand(given, 0)
			if name == "sh" {
				x.Command("sh", "-ec", fmt.Sprint(given["script"])).OK()
			} else {
				result := x.Module(name, given)
				require.False(x.t, result.Failed(), "the set-up of %s: %s", x.scenario, result.Msg())
			}
		}
	}
}

// requireSuccess requires a result that is right for the first run after reset, or for a later one.
func (x *testCase) requireSuccess(result *harness.Result, first bool, when string) {
	x.t.Helper()
	require.False(x.t, result.Failed(), "%s: %s", when, result.Msg())
	require.Equal(x.t, x.Changes == "always" || first && x.Changes != "never", result.Changed(), "%s: changed", when)
	if !result.CheckMode && first {
		answer := maps.Clone(result.Object)
		delete(answer, "invocation")
		require.Contains(x.t, answer.JSON(), x.Shows, when)
	}
}
