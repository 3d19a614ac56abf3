package k8s_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/harness"
)

// play runs tasks, indented by two tabs, with the test's namespace as the default.
func play(h *harness.H, tasks string, args ...string) *harness.Run {
	return h.Play(`
- module_defaults:
    kubego.core.k8s: {namespace: "{{ ns }}"}
    kubego.core.k8s_info: {namespace: "{{ ns }}"}
  block:`+strings.ReplaceAll(strings.TrimRight(tasks, "\t"), "\n\t\t", "\n  "), args...)
}

// module runs k8s without Ansible, which takes a second to start. The arguments are the inside of a
// YAML dictionary. The test's namespace is the default, and diff mode is on.
// The key "module" names another module to run.
func module(t *testing.T, h *harness.H, args string) *harness.Result {
	t.Helper()
	return startModule(t, h, args).Result()
}

func startModule(t *testing.T, h *harness.H, args string) *harness.ModuleProcess {
	t.Helper()
	parsed := map[string]any{"module": "k8s", "namespace": h.Namespace, "_ansible_diff": true}
	require.NoError(t, yaml.Unmarshal([]byte("{"+args+"}"), &parsed))
	name := fmt.Sprint(parsed["module"])
	delete(parsed, "module")
	return h.StartModule(name, parsed)
}

func succeeds(t *testing.T, h *harness.H, args string) *harness.Result {
	t.Helper()
	result := module(t, h, args)
	require.False(t, result.Failed(), "%s: %s", args, result.Msg())
	return result
}

func fails(t *testing.T, h *harness.H, args string) *harness.Result {
	t.Helper()
	result := module(t, h, args)
	require.True(t, result.Failed(), args)
	return result
}

// converges makes the four runs of a playbook's "converges:" task.
func converges(t *testing.T, h *harness.H, args string) *harness.Result {
	t.Helper()
	const checkMode = "_ansible_check_mode: true, "
	check, result := succeeds(t, h, checkMode+args), succeeds(t, h, args)
	result.Check, result.Again, result.CheckAgain = check, succeeds(t, h, args), succeeds(t, h, checkMode+args)
	assert.Equal(t, []bool{true, true, false, false}, []bool{check.Changed(), result.Changed(), result.Again.Changed(), result.CheckAgain.Changed()}, args)
	return result
}

// ways are the options for each way to write an existing object, but replacing it.
var ways = map[string]string{"patch": "force: false", "apply": "apply: true", "server": "apply: true, server_side_apply: {field_manager: test}"}

func assertNoWarnings(t *testing.T, run *harness.Run) {
	t.Helper()
	for _, task := range run.Tasks {
		assert.Empty(t, task.Warnings(), task.Name)
	}
}

// assertNeverWarned takes the result of converges.
func assertNeverWarned(t *testing.T, result *harness.Result) {
	t.Helper()
	assertNoWarnings(t, &harness.Run{Tasks: []*harness.Result{result.Check, result, result.Again, result.CheckAgain}})
}

func configMap(name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: '1'}}\n", name)
}

func configMaps(prefix string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(configMap(fmt.Sprintf("%s-%d", prefix, i)))
	}
	return text.String()
}

// workload gives a manifest whose one container, named app, has the given fields.
func workload(kind, name, spec, container string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %s
metadata: {name: %s}
spec: {%s selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}},
  spec: {terminationGracePeriodSeconds: 1, containers: [{name: app, %[4]s}]}}}
`, kind, name, spec, container)
}

func job(name, script string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s}
spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: busybox, command: [sh, -c, %q]}]}}}
`, name, script)
}

// widgets gives a CRD of kind Widget in the group NAMESPACE.example.com.
func widgets(h *harness.H) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%s.example.com}
spec:
  group: %[1]s.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1alpha7, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, h.Namespace)
}

// widgetsOfKind is for a test that deletes the CRD: absent fails while another group serves the kind.
func widgetsOfKind(h *harness.H, kind string) string {
	return strings.Replace(widgets(h), "kind: Widget", "kind: "+kind, 1)
}

// awaitOpenAPI waits for a new CRD's schema, which is published after its kind is served.
func awaitOpenAPI(t *testing.T, h *harness.H, apiVersion string) {
	require.Eventually(t, func() bool {
		_, err := h.TryKubectl("", "get", "--raw", "/openapi/v3/apis/"+apiVersion)
		return err == nil
	}, time.Minute, 50*time.Millisecond)
}

func widgetVersion(h *harness.H) string { return h.Namespace + ".example.com/v1alpha7" }

func widgetResource(h *harness.H) string { return "widgets." + h.Namespace + ".example.com" }

func verbs(requests []harness.Request, resource string) []string {
	var found []string
	for _, request := range requests {
		if request.ObjectRef.Resource == resource {
			found = append(found, request.Verb)
		}
	}
	return found
}

func writtenNames(task *harness.Result) []string {
	var names []string
	for _, request := range harness.Writes(task.Requests()) {
		names = append(names, request.ObjectRef.Name)
	}
	return slices.Compact(names)
}

func warnings(task *harness.Result) string { return strings.Join(task.Warnings(), "\n") }

func names(h *harness.H, kind string) []string {
	return slices.DeleteFunc(strings.Fields(h.Kubectl("get", kind, "-o", "jsonpath={.items[*].metadata.name}")),
		func(name string) bool { return name == "kube-root-ca.crt" })
}
