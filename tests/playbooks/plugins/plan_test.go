package plugins

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// printedPlan is what follows the recap, with NS for the test's namespace.
func printedPlan(t *testing.T, h *harness.H, run *harness.Run, banner string) string {
	t.Helper()
	found := regexp.MustCompile(`(?s)PLAY RECAP .*\n` + banner + ` \*+\n(.*)`).FindStringSubmatch(run.Stdout)
	require.NotNil(t, found, run.Output)
	return "\n" + strings.ReplaceAll(strings.TrimSpace(found[1]), h.Namespace, "NS") + "\n"
}

func enablePlan(h *harness.H) {
	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	h.Env["KUBEGO_PLAN_FILE"] = "plan.json"
}

const planned = `
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/kubego.core.k8s: {namespace: "{{ ns }}"}
  tasks:
    - name: loop
      kubernetes.core.k8s: {kind: ConfigMap, name: "{{ item }}"}
      loop: [one, unchanged, two]
      notify: handler
    - name: text
      kubego.core.k8s: {kind: ConfigMap, name: text, apply: true, definition: {data: {conf: "a\nb\nc\nD\e[2J\ne\n", word: "\u202e\x9b"}}}
      changed_when: false
    - name: same object
      kubego.core.k8s_json_patch: {kind: ConfigMap, name: text, patch: [{op: add, path: /metadata/labels, value: {example.com/a: b}}]}
    - name: secret
      kubego.core.k8s: {kind: Secret, name: db, definition: {stringData: {password: new-marker}}}
    - name: "hidden {{ item | default('') }}"
      kubego.core.k8s: {kind: ConfigMap, name: "{{ item }}", state: absent}
      loop: [name-marker]
      no_log: true
    - diff: false
      block:
        - kubego.core.k8s: {kind: ConfigMap, name: quiet, definition: {data: {a: quiet-marker}}}
    - name: recreate
      kubego.core.k8s: {kind: ConfigMap, name: frozen, recreate_on_immutable: true, definition: {immutable: true, data: {a: "2"}}}
    - name: half done
      kubego.core.k8s: {definition: [{kind: ConfigMap, metadata: {name: first}}, {kind: ConfigMap, metadata: {name: Not_Valid}}]}
      ignore_errors: true
    - name: goes on
      kubego.core.k8s: {kind: ConfigMap, name: Not_Valid, continue_on_error: true}
    - name: release
      kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./chart, values: {colour: blue, password: helm-marker}}
  handlers:
    - name: handler
      kubego.core.k8s: {kind: ConfigMap, name: old, state: absent}
`

const plannedLines = `
+ create  ConfigMap NS/one
+ create  ConfigMap NS/two
~ change  ConfigMap NS/text
    data.conf:
        b
        c
      - d
      + D\x1b[2J
        e
    data.word: (none) -> "\u202e\x9b"
    metadata.labels[example.com/a]: (none) -> "b"
~ change  Secret NS/db
    data.password: "******** (before)" -> "******** (after)"
- delete  something that no_log hides, in the task 'hidden '
~ change  ConfigMap NS/quiet
! replace ConfigMap NS/frozen (data cannot change in place)
    data.a: "1" -> "2"
+ create  ConfigMap NS/first (its task failed)
~ change  release NS/shop (the values differ)
    revision: 1 -> 2
~ change  Secret NS/shop (in release NS/shop)
    data.password: "******** (before)" -> "******** (after)"
~ change  ConfigMap NS/shop (in release NS/shop)
    data.colour: "red" -> "blue"
- delete  ConfigMap NS/old

`

func stagePlanned(t *testing.T, h *harness.H) {
	manifest := "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: old-marker}}"
	for name, rest := range map[string]string{
		"unchanged": "", "old": "", "name-marker": "", "quiet": "", "text": `data: {conf: "a\nb\nc\nd\ne\n"}`, "frozen": "immutable: true, data: {a: '1'}",
	} {
		manifest += "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, " + rest + "}"
	}
	h.Apply(manifest)
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
	h.WriteFile("chart/values.yaml", "{colour: red, password: chart-marker}")
	h.WriteFile("chart/templates/config.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata: {colour: {{ .Values.colour }} }")
	h.WriteFile("chart/templates/secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: shop}\nstringData: {password: {{ .Values.password }} }")
	installed := h.Module("helm", map[string]any{"name": "shop", "namespace": h.Namespace, "chart_ref": "./chart"})
	require.True(t, installed.Changed(), installed.Msg())
}

func TestPlanPredictsTheRun(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		stagePlanned(t, h)
		enablePlan(h)

		preview := h.Playbook(planned, "--check").OK()
		assert.Equal(t, plannedLines+"3 to create, 6 to change, 1 to replace, 2 to delete.\n"+
			"Without KUBEGO_PLAN_KEY, 3 hidden values are held only to which keys change.\n"+
			"Incomplete: the task 'goes on' on localhost could not list all its changes.\n"+
			"Incomplete: the task 'half done' on localhost failed in the preview, so the real run may do more.\n", printedPlan(t, h, preview, "PLAN"))
		for _, task := range preview.Tasks {
			assert.NotContains(t, task.JSON(), "_kubego", task.Name)
			assert.False(t, task.Has("diff"), task.Name)
		}
		file := h.ReadFile("plan.json")
		assert.NotContains(t, file, "marker")
		plan := h.ParseJSON(strings.NewReplacer(h.Namespace, "NS", h.Admin.Server, "SERVER").Replace(file))
		assert.JSONEq(t, `{
			"action": "change", "title": "ConfigMap NS/text", "part_of": null, "notes": [], "check_mode": true, "failed": false,
			"subject": {"type": "object", "cluster": "SERVER", "group": "", "kind": "ConfigMap", "namespace": "NS", "name": "text"},
			"fields": [
				{"path": "data.conf", "before": "a\nb\nc\nd\ne\n", "after": "a\nb\nc\nD\u001b[2J\ne\n"},
				{"path": "data.word", "before": null, "after": "\u202e\u009b"},
				{"path": "metadata.labels[example.com/a]", "before": null, "after": "b"}
			],
			"tasks": [{"name": "text", "host": "localhost"}, {"name": "same object", "host": "localhost"}]
		}`, plan.Map("changes.2").JSON())
		assert.JSONEq(t, `{
			"action": "delete", "title": null, "subject": null, "part_of": null, "notes": [], "fields": [], "check_mode": true, "failed": false,
			"tasks": [{"name": "hidden ", "host": "localhost"}]
		}`, plan.Map("changes.4").JSON())
		assert.JSONEq(t, `{"type": "release", "cluster": "SERVER", "group": "", "kind": "", "namespace": "NS", "name": "shop"}`, plan.Map("changes.8.subject").JSON())
		assert.Equal(t, "handler", plan.Get("changes.11.tasks.0.name"))
		delete(plan, "changes")
		delete(plan, "review")
		assert.JSONEq(t, `{
			"format_version": 1, "check_mode": true, "complete": false, "unreported_tasks": [{"name": "goes on", "host": "localhost"}], "not_previewed_tasks": [],
			"incomplete_reasons": [{
				"reason": "partial_report", "task": {"name": "goes on", "host": "localhost"},
				"message": "the task 'goes on' on localhost could not list all its changes"
			}, {
				"reason": "task_failed", "task": {"name": "half done", "host": "localhost"},
				"message": "the task 'half done' on localhost failed in the preview, so the real run may do more"
			}],
			"totals": {"create": 3, "change": 6, "replace": 1, "delete": 2}
		}`, plan.JSON())

		run := h.Playbook(planned, "--diff").OK()
		assert.Equal(t, plannedLines+"3 created, 6 changed, 1 replaced, 2 deleted.\n", printedPlan(t, h, run, "CHANGES"))
	})
}

func TestPlanSaysWhatItLacks(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		enablePlan(h)
		run := h.Playbook(`
			- hosts: localhost
			  gather_facts: false
			  module_defaults:
			    kubego.core.k8s: {kind: ConfigMap, namespace: "{{ ns }}"}
			  tasks:
			    - {name: polled, kubego.core.k8s: {name: polled}, async: 60, poll: 1}
			    - {name: private, kubego.core.k8s: {name: private}, async: 60, poll: 1, no_log: true}
			    - {name: started, kubego.core.k8s: {name: fetched}, async: 60, poll: 0, register: job}
			    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: status, until: status is finished, retries: 60, delay: 1}
			    - {name: dry, kubego.core.k8s: {name: dry}, check_mode: true}
			    - {name: retried, kubego.core.k8s: {name: retried}, register: made, until: made is not changed, delay: 0}
			    - {name: timed out, kubego.core.k8s_info: {kind: ConfigMap, name: never, namespace: "{{ ns }}", wait: true}, timeout: 1}
		`)
		// On a slow machine the module is stopped before it can report at all.
		printed := strings.Replace(printedPlan(t, h, run, "CHANGES"), "did not report what it changed", "could not list all its changes", 1)
		assert.Equal(t, `
+ create  ConfigMap NS/polled
+ create  something that no_log hides, in the task 'private'
+ create  ConfigMap NS/fetched
+ create  ConfigMap NS/dry (not done: check mode)
+ create  ConfigMap NS/retried

4 created, 0 changed, 0 replaced, 0 deleted.
1 to create, 0 to change, 0 to replace, 0 to delete.
Incomplete: the task 'timed out' on localhost could not list all its changes.
Incomplete: a host failed or was unreachable, so its later tasks did not run.
`, printed)
		plan := h.ParseJSON(h.ReadFile("plan.json"))
		assert.Equal(t, false, plan.Get("complete"))
		assert.Equal(t, []any{"timed out"}, plan.Get("unreported_tasks.*.name"))
	})
}

func TestPlanOfAPreviewNamesItsGaps(t *testing.T) {
	onBothVersions(t, harness.Offline, func(t *testing.T, h *harness.H) {
		enablePlan(h)
		h.Env["ANSIBLE_COLLECTIONS_PATH"] += ":" + filepath.Join(h.Dir, "others")
		const modules = "others/ansible_collections/kubevirt/core/plugins/modules/"
		h.WriteFile(modules+"vm.sh", "#!/bin/sh\n# WANT_JSON\necho '{\"changed\": true}'")
		h.WriteFile(modules+"same.sh", "#!/bin/sh\n# WANT_JSON\necho '{}'")
		h.WriteFile(modules+"run.sh", "#!/bin/sh\n# WANT_JSON\necho '{\"skipped\": true}'")
		h.WriteFile("second.yml", "[{hosts: localhost, roles: [not_installed]}]")
		h.WriteFile("first.yml", `
- hosts: localhost
  gather_facts: false
  collections: [kubevirt.core]
  tasks:
    - {name: ignored, fail: {}, ignore_errors: true}
    - {block: [{name: rescued, fail: {}}], rescue: [{debug: {}}]}
    - {name: excused, kubego.core.k8s: {no_such_option: 1}, failed_when: false}
    - {name: short name, vm: {}}
    - {name: quiet, kubevirt.core.vm: {}, changed_when: false}
    - {name: skipped, kubevirt.core.run: {}, loop: [1], no_log: true}
    - {name: unchanged, kubevirt.core.same: {}}
    - {name: not wanted, kubevirt.core.vm: {}, when: false}
    - {name: no items, kubevirt.core.vm: {}, loop: []}
    - {name: redirected, kubernetes.core.helm_template: {chart_ref: missing}, no_log: true, when: false}
    - {raw: "true"}
    - {raw: "true", loop: [1, 2]}
    - {raw: "true", loop: [1, 2], when: false}
    - {debug: {}, when: not ansible_check_mode}
    - {command: {cmd: "true", creates: missing}}
`)
		run := h.Command("ansible-playbook", "first.yml", "second.yml", "--check")
		assert.NotContains(t, run.Output, "Failure using method")
		assert.Equal(t, `
No object or release changes.
Not previewed: 4 tasks that check mode skipped.
Incomplete: the task 'quiet' on localhost uses another collection's Kubernetes module, whose changes are not listed.
Incomplete: the task 'short name' on localhost uses another collection's Kubernetes module, whose changes are not listed.
Incomplete: the task 'skipped' on localhost uses another collection's Kubernetes module, whose changes are not listed.
Incomplete: the task 'excused' on localhost failed in the preview, so the real run may do more.
Incomplete: the task 'ignored' on localhost failed in the preview, so the real run may do more.
Incomplete: the task 'rescued' on localhost failed in the preview, so the real run may do more.
Incomplete: the playbook second.yml has not run to its end.
`, printedPlan(t, h, run, "PLAN"))
		plan := h.ParseJSON(h.ReadFile("plan.json"))
		assert.Equal(t, false, plan.Get("complete"))
		assert.Equal(t, []string{
			"other_collection", "other_collection", "other_collection", "task_failed", "task_failed", "task_failed", "playbook_not_run",
		}, plan.Strings("incomplete_reasons.*.reason"))
		assert.Equal(t, []string{"command", "debug", "raw", "raw"}, plan.Strings("not_previewed_tasks.*.name"))
	})
}

func TestPlanOfSeveralHostsAndClusters(t *testing.T) {
	h := harness.New(t)
	enablePlan(h)
	h.Env["KUBEGO_PLAN_MARKDOWN"] = "plan.md"
	// Another spelling of the address stands for a second cluster.
	other := strings.Replace(h.Admin.Server, "127.0.0.1", "localhost", 1)
	context := strings.TrimSpace(h.Kubectl("config", "current-context"))
	run := h.Playbook(`
		- hosts: all
		  connection: local
		  gather_facts: false
		  tasks:
		    - kubego.core.k8s: {kind: ConfigMap, name: "z-{{ inventory_hostname }}", namespace: "{{ ns }}"}
		    - kubego.core.k8s: {kind: ConfigMap, name: far, namespace: "{{ ns }}", host: "{{ other }}"}
		    - kubego.core.k8s: {kind: ConfigMap, name: shared, namespace: "{{ ns }}"}
	`, "--check", "-i", "b,a,", "-e", "other="+other).OK()
	assert.Equal(t, `
Cluster `+context+` (`+h.Admin.Server+`):
+ create  ConfigMap NS/shared
+ create  ConfigMap NS/z-a
+ create  ConfigMap NS/z-b

Cluster `+other+`:
+ create  ConfigMap NS/far

4 to create, 0 to change, 0 to replace, 0 to delete.
`, printedPlan(t, h, run, "PLAN"))
	assert.Regexp(t, "(?s)^### Plan\n\n```text\n4 to create, .*```diff\nCluster .*/far\n```\n$", h.ReadFile("plan.md"))
}

func TestPlanFileOfAnEarlierRunIsNotLeft(t *testing.T) {
	h := harness.Offline(t)
	enablePlan(h)
	h.Env["KUBEGO_PLAN_PRINT"] = "false"
	h.WriteFile("plan.json", `{"complete": true}`)
	run := h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  tasks:
		    - {name: read, debug: {msg: "{{ lookup('file', 'plan.json') | from_json }}"}}
	`).OK()
	assert.Equal(t, false, run.Task("read").Get("msg.complete"))
	assert.Equal(t, true, h.ParseJSON(h.ReadFile("plan.json")).Get("complete"))
	assert.NotContains(t, run.Output, "CHANGES")
	info, err := os.Stat(filepath.Join(h.Dir, "plan.json"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	h.Env["KUBEGO_PLAN_PRINT"], h.Env["KUBEGO_PLAN_FILE"] = "true", h.Home
	run = h.Playbook("- {hosts: localhost, gather_facts: false}").OK()
	assert.Regexp(t, `cannot\s+write\s+\S+\s+it\s+is\s+not\s+a\s+regular\s+file`, run.Stderr)
	assert.Equal(t, "\nNo object or release changes.\n", printedPlan(t, h, run, "CHANGES"))
}

func TestPlanLeavesJSONOutputValid(t *testing.T) {
	h := harness.Offline(t)
	enablePlan(h)
	h.Ansible, h.Env["ANSIBLE_STDOUT_CALLBACK"] = "reference", "ansible.posix.json"
	run := h.Playbook("- {hosts: localhost, gather_facts: false}").OK()
	assert.Len(t, h.ParseJSON(run.Stdout).List("plays"), 1)
	assert.Contains(t, run.Stderr, "No object or release changes.")
}
