package install

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// editor is a client of Ansible's language server.
type editor struct {
	t        *testing.T
	h        *harness.H
	requests io.Writer
	answers  *textproto.Reader
	lastID   int
}

func startEditor(t *testing.T, h *harness.H) *editor {
	server := exec.CommandContext(t.Context(), h.Tool("language-server", "ansible-language-server"), "--stdio")
	server.Dir, server.Stderr, server.Env = h.Dir, os.Stderr, []string{"PATH=" + h.Tool("language-server", "") + ":" + h.Path()}
	for name, value := range h.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	requests, err := server.StdinPipe()
	require.NoError(t, err)
	answers, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	watchdog := time.AfterFunc(5*time.Minute, func() { _ = server.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop(); _ = server.Wait() })
	e := &editor{t: t, h: h, requests: requests, answers: textproto.NewReader(bufio.NewReader(answers))}
	e.ask("initialize", harness.Object{
		"capabilities":     harness.Object{"workspace": harness.Object{"configuration": true}},
		"workspaceFolders": []harness.Object{{"uri": "file://" + h.Dir, "name": "play"}},
	})
	e.send(harness.Object{"method": "initialized", "params": harness.Object{}})
	return e
}

func (e *editor) send(message harness.Object) {
	message["jsonrpc"] = "2.0"
	body := message.JSON()
	_, err := fmt.Fprintf(e.requests, "Content-Length: %d\r\n\r\n%s", len(body), body)
	require.NoError(e.t, err)
}

// ask returns the answer's whole message, and meanwhile answers the server's own requests.
func (e *editor) ask(method string, params harness.Object) harness.Object {
	e.lastID++
	id := strconv.Itoa(e.lastID)
	e.send(harness.Object{"id": id, "method": method, "params": params})
	for {
		header, err := e.answers.ReadMIMEHeader()
		require.NoError(e.t, err, "the server ended before it answered %s", method)
		length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		require.NoError(e.t, err)
		body, err := io.ReadAll(io.LimitReader(e.answers.R, length))
		require.NoError(e.t, err)
		var message harness.Object
		require.NoError(e.t, json.Unmarshal(body, &message))
		switch {
		case message["method"] == nil && message["id"] == id:
			require.Nil(e.t, message["error"])
			return message
		case message["method"] == "workspace/configuration":
			// Validation would run ansible-lint on each file.
			e.send(harness.Object{"id": message["id"], "result": []harness.Object{{"validation": harness.Object{"enabled": false}}}})
		case message["id"] != nil:
			e.send(harness.Object{"id": message["id"], "result": nil})
		}
	}
}

// at opens a playbook with one task, and asks about the place that | marks in it.
func (e *editor) at(method, task string) harness.Object {
	before, after, _ := strings.Cut("- hosts: localhost\n  tasks:\n    - "+strings.ReplaceAll(task, "\n", "\n      ")+"\n", "|")
	uri := "file://" + e.h.WriteFile(fmt.Sprint("play", e.lastID, ".yml"), before+after)
	document := harness.Object{"uri": uri, "languageId": "ansible", "version": 1, "text": before + after}
	e.send(harness.Object{"method": "textDocument/didOpen", "params": harness.Object{"textDocument": document}})
	position := harness.Object{"line": strings.Count(before, "\n"), "character": len(before) - strings.LastIndex(before, "\n") - 1}
	return e.ask(method, harness.Object{"textDocument": harness.Object{"uri": uri}, "position": position})
}

func (e *editor) complete(task string) []string {
	return e.at("textDocument/completion", task).Strings("result.*.label")
}

func (e *editor) hover(task string) string { return e.at("textDocument/hover", task).JSON() }

func TestLanguageServer(t *testing.T) {
	h := harness.Offline(t)
	e := startEditor(t, h)
	modules := names(t, h.Checkout, "modules", "*")
	require.NotEmpty(t, modules)
	offered := e.complete("name: a task\n|")
	for _, module := range modules {
		assert.Contains(t, offered, "kubego.core."+module)
		assert.NotEmpty(t, e.complete("kubego.core."+module+":\n  |"), module)
	}
	assert.NotContains(t, strings.Join(offered, " "), "launcher")

	for _, name := range []string{"kubego.core.k8s", "kubernetes.core.k8s"} {
		assert.Subset(t, e.complete(name+":\n  |"), []string{"definition", "kubeconfig", "prune_set"}, name)
	}
	assert.Contains(t, e.complete("kubego.core.k8s:\n  wait_condition:\n    |"), "reason")
	assert.ElementsMatch(t, []string{"present", "absent", "patched"}, e.complete("kubego.core.k8s:\n  state: |"))
	assert.Contains(t, e.hover("kubego.core.k8s_e|xec:\n  pod: web"), "Runs a command in a container")
	assert.Contains(t, e.hover("kubego.core.helm:\n  con|text: lab"), "kubeconfig context")
}

func TestHelpInTheConsole(t *testing.T) {
	for _, set := range ansibles {
		t.Run(set, func(t *testing.T) {
			h := harness.Offline(t)
			h.Ansible = set
			assert.Regexp(t, `(?s)Parameters:.*\n\s+argv \S`, helpInConsole(h, "kubego.core.k8s_exec"))
			listed := h.ParseJSON(h.Command("ansible-doc", "--list", "--json", "kubego.core").OK().Stdout)
			assert.Len(t, listed, len(names(t, h.Checkout, "modules", "*")), "the launcher is no module")
		})
	}
}

func helpInConsole(h *harness.H, module string) string {
	return h.Command("sh", "-c", `echo "help $1" | ansible-console localhost`, "sh", module).OK().Output
}

func useExampleInAnEditor(t *testing.T, h *harness.H, e example) {
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = e.installed
	editor := startEditor(t, h)
	assert.Subset(t, editor.complete("example.settings.hello:\n  |"), []string{"path", "name", "owner"})
	assert.Contains(t, editor.hover("example.settings.hello:\n  na|me: Go"), "Whom to greet")
	assert.Contains(t, helpInConsole(h, "example.settings.hello"), "name Whom to greet.")
}
