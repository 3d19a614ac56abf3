package pods

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func assertOutputs(t *testing.T, res *harness.Run, stdouts map[string]string) {
	t.Helper()
	for task, stdout := range stdouts {
		assert.Equal(t, stdout, res.Task(task).Get("stdout"), task)
		assert.True(t, res.Task(task).Changed(), task)
	}
}

func TestExecStreamsAndExitCode(t *testing.T) {
	res := start(t, "").Play(`
		- name: words
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, container: main, command: "printf '<%s>' 'a b' \"\" $HOME; é"}
		- name: argv
		  kubernetes.core.k8s_exec: {namespace: "{{ ns }}", pod: app, argv: [printf, "<%s>", "it's", "", "a&b=c", 7]}
		- name: "fails: exits 3"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: "sh -c 'wc -c; echo oops >&2; exit 3'", stdin: "{{ 'x' * 3000000 }}"}
		- name: empty input
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: cat, stdin: ""}
		- name: unread input
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: echo done, stdin: "{{ 'x' * 60000 }}", timeout: 60}
		- name: binary
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, argv: [printf, 'a\377b']}
	`)
	assertOutputs(t, res, map[string]string{"exits 3": "3000000\n", "empty input": "", "unread input": "done\n", "binary": "a\uFFFDb"})
	assertOutputs(t, res, map[string]string{"words": "<a b><><$HOME;><é>", "argv": "<it's><><a&b=c><7>"})
	assert.Len(t, res.Task("words").Requests(), 1)
	exited := res.Task("exits 3")
	assert.Equal(t, []any{3, 3, "oops\n"}, []any{exited.Get("rc"), exited.Get("return_code"), exited.Get("stderr")})
}

func TestExecTimeoutReturnsTheOutputSoFar(t *testing.T) {
	h := start(t, "")
	late := h.Module("k8s_exec", onApp(h, map[string]any{"command": "sh -c 'echo so far; sleep 600'", "timeout": 12}))
	assert.True(t, late.Failed() && late.Changed())
	assert.Contains(t, late.Msg(), "timed out after 12s")
	assert.Equal(t, "so far\n", late.Get("stdout"))
	assert.False(t, late.Has("rc"))
}

func TestExecIsSkippedInCheckMode(t *testing.T) {
	h := harness.New(t)
	skipped := h.Module("k8s_exec", onApp(h, map[string]any{"command": "touch /ran", "_ansible_check_mode": true}))
	assert.True(t, skipped.Skipped())
	assert.Empty(t, skipped.Requests())
}

func TestExecChoosesItsContainer(t *testing.T) {
	h := startOnly(t, func(*harness.H) string { return pair("app", "") + pair("annotated", prefersSecond) + initializing })
	ready(h, "annotated")
	awaitInit(h)
	for stdout, args := range map[string]map[string]any{
		"first\n":  {"pod": "app", "command": "sh -c 'echo $WHO'"},
		"second\n": {"pod": "annotated", "command": "sh -c 'echo $WHO'"},
		"init\n":   {"pod": "starting", "container": "setup", "command": "echo init"},
	} {
		args["namespace"] = h.Namespace
		result := h.Module("k8s_exec", args)
		assert.Equal(t, stdout, result.Get("stdout"), result.Msg())
		assert.True(t, result.Changed() && !result.Failed(), stdout)
	}
}

func TestExecSaysWhyACommandCannotStart(t *testing.T) {
	h := startOnly(t, func(*harness.H) string {
		return pair("app", "") + initializing + pod("nowhere", "", "nodeSelector: {no: such}, containers: [{name: main, image: nginx}]")
	})
	awaitInit(h)
	for phrase, args := range map[string]map[string]any{
		"it is waiting (PodInitializing)":     {"pod": "starting", "command": "true"},
		"not scheduled":                       {"pod": "nowhere", "command": "true"},
		`pods "gone" not found`:               {"pod": "gone", "command": "true"},
		"the pod has first, second":           {"pod": "app", "container": "third", "command": "true"},
		`has no program "nonesuch"`:           {"pod": "app", "command": "nonesuch"},
		"No closing quotation":                {"pod": "app", "command": "echo 'a"},
		"missing required arguments: command": {"pod": "app"},
	} {
		args["namespace"] = h.Namespace
		result := h.Module("k8s_exec", args)
		assertRefused(t, result, phrase)
		assert.NotContains(t, result.Msg(), "\n")
	}
}
