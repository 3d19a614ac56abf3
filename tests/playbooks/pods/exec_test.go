package pods

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExec(t *testing.T) {
	h := start(t, pair("pair", "")+pair("annotated", prefersSecond)+initializing+
		pod("nowhere", "", "nodeSelector: {no: such}, containers: [{name: main, image: nginx}]"))
	ready(h, "pair", "annotated")
	awaitInit(h)
	res := h.Play(`
		- name: words
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, container: main, command: "printf '<%s>' 'a b' \"\" $HOME; é"}
		- name: argv
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, argv: [printf, "<%s>", "it's", "", "a&b=c", 7]}
		- name: "fails: reads its input, then exits 3"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: "sh -c 'wc -c; echo oops >&2; exit 3'", stdin: "{{ 'x' * 3000000 }}"}
		- name: empty input
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: cat, stdin: ""}
		- name: unread input
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: echo done, stdin: "{{ 'x' * 60000 }}", timeout: 60}
		- name: binary
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, argv: [printf, 'a\377b']}
		- name: "fails: timeout"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: "sh -c 'echo so far; sleep 600'", timeout: 4}
		- name: check mode
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: touch /ran}
		  check_mode: true
		- name: first
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: pair, command: sh -c 'echo $WHO'}
		- name: annotated
		  kubernetes.core.k8s_exec: {namespace: "{{ ns }}", pod: annotated, command: sh -c 'echo $WHO'}
		- name: init
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: starting, container: setup, command: echo in}
		- name: "fails: waiting"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: starting, command: "true"}
		- name: "fails: unscheduled"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: nowhere, command: "true"}
		- name: "fails: no pod"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: gone, command: "true"}
		- name: "fails: no container"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: pair, container: third, command: "true"}
		- name: "fails: no program"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: nonesuch}
		- name: "fails: open quote"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app, command: "echo 'a"}
		- name: "fails: no command"
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: app}
	`)
	for task, stdout := range map[string]string{
		"words": "<a b><><$HOME;><é>", "argv": "<it's><><a&b=c><7>", "empty input": "", "unread input": "done\n", "binary": "a\uFFFDb",
		"first": "first\n", "annotated": "second\n", "init": "in\n", "timeout": "so far\n", "reads its input, then exits 3": "3000000\n",
	} {
		assert.Equal(t, stdout, res.Task(task).Get("stdout"), task)
		assert.True(t, res.Task(task).Changed(), task)
	}
	assert.Len(t, res.Task("words").Requests(), 1)
	exited := res.Task("reads its input, then exits 3")
	assert.Equal(t, []any{3, 3, "oops\n"}, []any{exited.Get("rc"), exited.Get("return_code"), exited.Get("stderr")})
	assert.Contains(t, res.Task("timeout").Msg(), "timed out after 4s")
	assert.False(t, res.Task("timeout").Has("rc"))
	assert.True(t, res.Task("check mode").Skipped())
	assert.Empty(t, res.Task("check mode").Requests())
	for task, phrase := range map[string]string{
		"waiting": "it is waiting (PodInitializing)", "unscheduled": "not scheduled", "no pod": `pods "gone" not found`,
		"no container": "the pod has first, second", "no program": `has no program "nonesuch"`, "open quote": "No closing quotation",
		"no command": "missing required arguments: command",
	} {
		assert.Contains(t, res.Task(task).Msg(), phrase)
		assert.NotContains(t, res.Task(task).Msg(), "\n")
		assert.False(t, res.Task(task).Changed(), task)
	}
}
