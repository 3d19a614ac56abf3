package harness

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// complaints stands in for the test, to collect what the harness objects to.
type complaints struct {
	testing.TB

	texts []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.texts = append(c.texts, fmt.Sprintf(format, args...))
}

// withShellModule adds a module that runs `check` in check mode and `real`
// otherwise, and is changed if that succeeds.
func withShellModule(h *H) *H {
	h.Env["KUBECTL"] = h.Tool("cluster", "kubectl") + " -n " + h.Namespace
	h.WriteFile("library/sh.py", `#!/usr/bin/python
import json, subprocess, sys
# WANT_JSON
args = json.load(open(sys.argv[1]))
done = subprocess.run(args["check" if args["_ansible_check_mode"] else "real"], shell=True, capture_output=True)
print(json.dumps({"changed": done.returncode == 0, "warnings": ["careful"], "big": 12345678901234567890, "n": 3}))
`)
	return h
}

func TestPlayAcceptsHonestTasks(t *testing.T) {
	t.Parallel()
	for _, ansible := range []string{"ansible", "ansible-2.16"} {
		t.Run(ansible, func(t *testing.T) {
			h := withShellModule(New(t))
			h.Ansible = ansible
			h.Vars["word"] = "yes"
			res := h.Play(`
				- block:
				  - name: "converges: create"
				    sh: &create
				      check: $KUBECTL create configmap a --dry-run=server
				      real: $KUBECTL create configmap a
				- name: dry deletion
				  sh: {<<: *create, check: $KUBECTL delete configmap a --dry-run=server}
				  check_mode: true
				- name: "fails: no clients"
				  shell: command -v kubectl || command -v helm
				- name: variables
				  debug: {msg: "{{ ns }} {{ word }}"}
			`)
			create := res.Task("create")
			assert.True(t, create.Check.Changed())
			assert.False(t, create.Again.Changed())
			assert.Equal(t, []string{"careful"}, create.Warnings())
			assert.Equal(t, json.Number("12345678901234567890"), create.Get("big"))
			assert.Equal(t, 3, create.Get("n"))
			assert.True(t, res.Task("dry deletion").Changed())
			assert.Equal(t, h.Namespace+" yes", res.Task("variables").Msg())
			assert.Equal(t, "a", h.Get("configmap", "a").Get("metadata.name"))
			assert.Nil(t, h.Get("configmap", "b"))
			require.Len(t, Writes(create.Requests()), 1)
			assert.Equal(t, 201, Writes(create.Requests())[0].ResponseStatus.Code)
		})
	}
}

func TestPlayCatchesDishonestTasks(t *testing.T) {
	h := withShellModule(New(t))
	h.Requests()
	caught := &complaints{TB: t}
	h.t = caught
	h.Play(`
		- name: creates in check mode
		  sh: {check: $KUBECTL create configmap a}
		  check_mode: true
		- check_mode: true
		  block:
		  - name: deletes in check mode
		    sh: {check: $KUBECTL delete configmap a}
		- name: "converges: always changed"
		  sh: {check: "true", real: "true"}
		- name: "converges: not predicted"
		  sh: {check: "false", real: mkdir once}
		- name: broken
		  fail:
		- name: "fails: but works"
		  debug:
	`)
	want := []string{
		`"creates in check mode" wrote in check mode: [create /api/v1/`,
		`"deletes in check mode" wrote in check mode: [delete /api/v1/`,
		`"broken" failed`,
		`"fails: but works" did not fail`,
		`"converges: always changed (again)" must report changed=false`,
		`"converges: always changed (check again)" must report changed=false`,
		`"converges: not predicted (check)" must report changed=true`,
	}
	require.Len(t, caught.texts, len(want))
	for i := range want {
		assert.Contains(t, caught.texts[i], want[i])
	}
}

func TestCheckFlagIsGuardedToo(t *testing.T) {
	h := withShellModule(New(t))
	h.Requests()
	h.Env["KUBECONFIG"] = h.ServiceAccountKubeconfig(`- {apiGroups: [""], resources: [configmaps], verbs: [create]}`)
	caught := &complaints{TB: t}
	h.t = caught
	h.Command("ansible", "localhost", "--check", "-M", "library", "-m", "sh",
		"-a", `check="$KUBECTL create configmap a; $KUBECTL delete configmap a"`).OK()
	require.Len(t, caught.texts, 1)
	assert.Contains(t, caught.texts[0], "wrote in check mode")
	assert.NotNil(t, h.Get("configmap", "a"), "the service account may create but not delete")
}
