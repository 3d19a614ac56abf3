// Package plugins tests the inventories, the lookups, the filter and the plan callback.
package plugins

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// onBothVersions matters because ansible-core 2.19 changed how text is kept from being evaluated.
func onBothVersions(t *testing.T, start func(*testing.T) *harness.H, test func(*testing.T, *harness.H)) {
	t.Parallel()
	for _, version := range harness.Ansibles() {
		t.Run(version, func(t *testing.T) {
			h := start(t)
			h.Ansible = version
			test(t, h)
		})
	}
}

// stagePod makes a pod that no scheduler takes, with the status of one whose container app runs.
func stagePod(h *harness.H, namespace, name, metadata string) {
	h.KubectlInput(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, %s},
  spec: {schedulerName: none, containers: [{name: app, image: nginx}]}}`, name, metadata), "-n", namespace, "create", "-f", "-")
	h.Kubectl("-n", namespace, "patch", "pod", name, "--subresource=status", "-p", `{"status": {"phase": "Running", "podIP": "10.0.0.7",
		"containerStatuses": [{"name": "app", "image": "nginx", "ready": true, "state": {"running": {}}}]}}`)
}

func secondNamespace(t *testing.T, h *harness.H) string {
	name := h.Namespace + "-2"
	h.Kubectl("create", "namespace", name)
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "namespace", name, "--wait=false") })
	_, _ = h.TryKubectl("", "-n", name, "create", "serviceaccount", "default") // its controller may be quicker
	return name
}

// write makes a file in which NS stands for the test's namespace.
func write(h *harness.H, name, text string) string {
	return h.WriteFile(name, regexp.MustCompile(`\bNS\b`).ReplaceAllString(text, h.Namespace))
}

func vault(h *harness.H, files ...string) {
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("vault-password", "open sesame")
	h.Command("ansible-vault", append([]string{"encrypt"}, files...)...).OK()
}

func binary(h *harness.H) string { return filepath.Join(h.Checkout, "build", "bin", "kubego") }

func runScript(h *harness.H, config string) *harness.Run {
	return h.Command(binary(h), "--list", "--config", write(h, "script.yml", config))
}

// listing is what an inventory script or ansible-inventory prints for --list.
type listing struct{ harness.Object }

func parse(t *testing.T, h *harness.H, run *harness.Run) listing {
	t.Helper()
	require.NotContains(t, run.OK().Stderr, "Unable to parse")
	return listing{unmark(map[string]any(h.ParseJSON(run.Stdout))).(map[string]any)}
}

func unmark(value any) any {
	switch v := value.(type) {
	case map[string]any:
		if text, ok := v["__ansible_unsafe"]; ok {
			return text
		}
		for key, item := range v {
			v[key] = unmark(item)
		}
	case []any:
		for i, item := range v {
			v[i] = unmark(item)
		}
	}
	return value
}

func (l listing) hosts() []string { return slices.Sorted(maps.Keys(l.Map("_meta.hostvars"))) }

func (l listing) vars(host string) harness.Object {
	found, _ := l.Map("_meta.hostvars")[host].(map[string]any)
	return found
}

// members includes the hosts of the group's children.
func (l listing) members(group string) []string {
	content, _ := l.Object[group].(map[string]any)
	found := harness.Object(content).Strings("hosts")
	for _, child := range harness.Object(content).Strings("children") {
		found = append(found, l.members(child)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}
