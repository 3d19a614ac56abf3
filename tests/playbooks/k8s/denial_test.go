package k8s_test

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestADenialThatQuotesAStoredSecretIsMasked(t *testing.T) {
	h := harness.New(t)
	if h.KubernetesBefore("1.30") {
		t.Skip("ValidatingAdmissionPolicy is not served by default before Kubernetes 1.30")
	}
	h.Kubectl("create", "secret", "generic", "db", "--from-literal=password=stored-marker")
	h.Kubectl("label", "secret", "db", "app=shop")
	t.Cleanup(func() { h.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", h.Namespace) })
	h.Apply(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE, DELETE], resources: [secrets]}]
  validations: [{expression: "false", messageExpression: "'it holds ' + string(oldObject.data.password)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, h.Namespace))
	encoded := base64.StdEncoding.EncodeToString([]byte("stored-marker"))
	var denial error
	require.Eventually(t, func() bool {
		_, denial = h.TryKubectl("", "label", "secret", "db", "probe=1", "--dry-run=server")
		return denial != nil
	}, time.Minute, 100*time.Millisecond)
	require.ErrorContains(t, denial, encoded)

	for name, task := range map[string]struct {
		module string
		args   map[string]any
	}{
		"a label":            {"k8s", map[string]any{"name": "db", "definition": "metadata: {labels: {a: b}}"}},
		"a JSON patch":       {"k8s_json_patch", map[string]any{"name": "db", "patch": []any{map[string]any{"op": "add", "path": "/metadata/labels/a", "value": "b"}}}},
		"a delete by labels": {"k8s", map[string]any{"state": "absent", "label_selectors": []string{"app=shop"}}},
	} {
		task.args["kind"], task.args["namespace"] = "Secret", h.Namespace
		result := h.Module(task.module, task.args)
		assert.Contains(t, result.Msg(), "it holds ********", name)
		assert.NotContains(t, result.JSON(), encoded, name)
	}
}
