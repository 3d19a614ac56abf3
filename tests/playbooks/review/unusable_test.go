package review_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestAnUnusablePlanFailsTheFirstTask(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBEGO_PLAN_KEY"] = key
	s := newSite(t, h, `
		- name: read
		  kubego.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}"}
		- name: write
		  kubego.core.k8s: {kind: ConfigMap, name: new}
		  vars: {kubego_plan_exempt: true}`)
	s.preview()
	good := h.ReadFile(s.file)
	edited := func(name string, edit func(harness.Object)) map[string]string {
		plan := h.ParseJSON(good)
		edit(plan)
		return map[string]string{"KUBEGO_PLAN_EXPECT": h.WriteFile(name, plan.JSON())}
	}
	with := func(name, value string) map[string]string {
		return map[string]string{"KUBEGO_PLAN_EXPECT": s.file, name: value}
	}
	elsewhere := h.FaultProxy(func(http.ResponseWriter, *http.Request, http.Handler) {})
	for words, env := range map[string]map[string]string{
		"cannot be read: No such file": {"KUBEGO_PLAN_EXPECT": "missing.json"},
		"KUBEGO_PLAN_EXPECT is empty":  {"KUBEGO_PLAN_EXPECT": ""},
		"is damaged, or is no plan":    {"KUBEGO_PLAN_EXPECT": h.WriteFile("cut.json", good[:len(good)/2])},
		"has been edited":              edited("edited.json", func(plan harness.Object) { plan["changes"] = []any{} }),
		"is incomplete":                edited("incomplete.json", func(plan harness.Object) { plan["complete"] = false }),
		"has no digests":               edited("old.json", func(plan harness.Object) { delete(plan, "review") }),
		"which is not set now":         with("KUBEGO_PLAN_KEY", ""),
		"with another KUBEGO_PLAN_KEY": with("KUBEGO_PLAN_KEY", key+"!"),
		"is for another cluster":       with("K8S_AUTH_KUBECONFIG", elsewhere),
	} {
		s.refused(s.run(env), map[string]string{"read": words, "write": words})
	}

	// A module that is started without the action plugin has no plan.
	h.Env["KUBEGO_PLAN_EXPECT"] = s.file
	alone := h.Module("k8s", map[string]any{"kind": "ConfigMap", "namespace": h.Namespace, "name": "new"})
	assert.Contains(t, alone.Msg(), "no plan came with the task")
	require.Nil(t, h.Get("configmap", "new"))

	// Another layout is the same plan, and the callback leaves the file alone.
	env := edited("compact.json", func(harness.Object) {})
	env["ANSIBLE_CALLBACKS_ENABLED"], env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", env["KUBEGO_PLAN_EXPECT"]
	assert.Equal(t, 1, strings.Count(s.allPassed(s.run(env)).Stdout, "REVIEWED PLAN"))
	assert.True(t, json.Valid([]byte(h.ReadFile("compact.json"))) && h.ParseJSON(h.ReadFile("compact.json")).Get("check_mode") == true)
}

func TestRemoteAndAsyncTasksAreHeld(t *testing.T) {
	h := harness.New(t)
	sshd := h.StartSSHD("", "")
	s := newSite(t, h, `
		- name: remote
		  kubego.core.k8s: {kubeconfig: "{{ kubeconfig }}", kind: ConfigMap, name: remote, definition: {data: {mutated: "{{ mutated | string }}"}}}
		- name: async
		  kubego.core.k8s: {kubeconfig: "{{ kubeconfig }}", kind: ConfigMap, name: async, definition: {data: {mutated: "{{ mutated | string }}"}}}
		  async: "{{ 0 if ansible_check_mode else 60 }}"
		  poll: 1
		  delegate_to: localhost
		- name: hidden
		  kubego.core.k8s: {kubeconfig: "{{ kubeconfig }}", kind: ConfigMap, name: "private{{ 2 if mutated else 1 }}"}
		  no_log: true`)
	args := []string{"-i", h.WriteFile("inventory.json", harness.Object{"all": map[string]any{"hosts": map[string]any{"far": sshd.Vars}}}.JSON()), "-e", "kubeconfig=" + h.Kubeconfig}
	s.preview(args...)
	assert.NotContains(t, h.ReadFile(s.file), "private")
	s.refused(s.apply(append(args, mutated...)...), map[string]string{"remote": "data.mutated", "async": "data.mutated", "hidden": ""})
	assert.Contains(t, summaryOf(s.allPassed(s.apply(args...))), "All that was planned was done.")
}
