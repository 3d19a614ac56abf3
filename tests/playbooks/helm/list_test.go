package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestListAndHistoryMatchTheHelmPrograms(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "app", with(app, files{"templates/key.yaml": configMap("{{ .Release.Name }}-key", `{{ .Values.key | default "key" }}: value`)}))
	other, team := h.Namespace+"-other", "team="+h.Namespace
	helm3(h, "install", "shop", chart, "-n", h.Namespace, "--labels", team)
	helm3(h, "install", "shop", chart, "-n", other, "--create-namespace", "--labels", team)
	ok(t, h.Module("helm", with(release(h, "shop", chart), args{"values": args{"colour": "Upgrade"}})))
	for _, name := range []string{"broken", "gone"} {
		ok(t, h.Module("helm", release(h, name, chart)))
	}
	failure(t, h.Module("helm", with(release(h, "broken", chart), args{"values": args{"key": marker + " key"}})))
	ok(t, h.Module("helm", named(h, "gone", args{"state": "absent", "purge": false})))

	res := h.Play(`
		- {name: default, kubego.core.helm_list: {namespace: "{{ ns }}"}}
		- {name: all, kubego.core.helm_list: {namespace: "{{ ns }}", release_state: [all]}}
		- {name: states, kubego.core.helm_list: {namespace: "{{ ns }}", release_state: [failed, uninstalled]}}
		- {name: superseded, kubego.core.helm_list: {namespace: "{{ ns }}", release_state: [superseded]}}
		- {name: cluster, kubego.core.helm_list: {label_selectors: ["team={{ ns }}", name=shop]}}
		- {name: none, kubego.core.helm_list: {namespace: "{{ ns }}-none"}}
		- {name: "fails: state", kubego.core.helm_list: {release_state: [present]}}
		- {name: "fails: selector", kubego.core.helm_list: {label_selectors: ["a b"]}}
		- {name: shop, kubego.core.helm_info: {name: shop, namespace: "{{ ns }}", history: true}}
		- {name: gone, kubego.core.helm_info: {name: gone, namespace: "{{ ns }}", history: true}}
		- {name: broken, kubego.core.helm_info: {name: broken, namespace: "{{ ns }}", history: true}}
		- {name: missing, kubego.core.helm_info: {name: missing, namespace: "{{ ns }}", history: true}}
		- {name: unasked, kubego.core.helm_info: {name: shop, namespace: "{{ ns }}"}}
	`)
	same := func(task, key, program string, words ...string) {
		t.Helper()
		output := h.Command(h.Tool(program, "helm"), append(words, "-n", h.Namespace, "-o", "json")...).OK().Stdout
		theirs := h.ParseJSON(`{"items": ` + output + `}`)
		for field := range theirs.Map("items.0") {
			assert.ElementsMatch(t, theirs.Get("items.*."+field), res.Task(task).Get(key+".*."+field), "%s of %s, against %s", field, task, program)
		}
		assert.NotEmpty(t, theirs.List("items"), task)
	}
	same("default", "releases", "helm3", "list")
	same("all", "releases", "helm3", "list", "--all")
	same("all", "releases", "helm4", "list")
	for _, program := range []string{"helm3", "helm4"} {
		same("states", "releases", program, "list", "--failed", "--uninstalled")
		same("superseded", "releases", program, "list", "--superseded")
		same("cluster", "releases", program, "list", "-A", "-l", team)
		same("shop", "history", program, "history", "shop")
		same("gone", "history", program, "history", "gone")
	}
	assert.Equal(t, []any{"broken", "gone", "shop"}, res.Task("all").Get("releases.*.name"))
	assert.Equal(t, []any{h.Namespace, other}, res.Task("cluster").Get("releases.*.namespace"))
	assert.Equal(t, args{"team": h.Namespace}, res.Task("cluster").Get("releases.1.labels"))
	assert.Equal(t, []any{}, res.Task("none").Get("releases"))
	assert.Contains(t, res.Task("state").Msg(), "release_state must be")
	assert.Contains(t, res.Task("selector").Msg(), "label_selectors")
	assert.Equal(t, []any{1, 2}, res.Task("broken").Get("history.*.revision"))
	assert.Contains(t, res.Task("broken").Text("history.1.description"), "<value of key>")
	assert.NotContains(t, fmt.Sprint(res.Task("broken").Get("history")), marker)
	assert.Equal(t, []any{}, res.Task("missing").Get("history"))
	assert.Nil(t, res.Task("unasked").Get("history"))

	preview := h.Play(`
		- kubego.core.helm: {name: new, namespace: "{{ ns }}", chart_ref: ./app}
		- kubego.core.helm: {name: broken, namespace: "{{ ns }}", state: absent}
		- {name: list, kubego.core.helm_list: {namespace: "{{ ns }}"}}
	`, "--check").Task("list")
	assert.Equal(t, []any{"new", "shop"}, preview.Get("releases.*.name"))
	assert.Empty(t, preview.Warnings())
}
