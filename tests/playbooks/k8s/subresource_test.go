package k8s_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const unscheduledPod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {schedulerName: none, containers: " +
	"[{name: app, image: pause, resources: {requests: {cpu: 10m}}}, {name: side, image: pause}]}}"

func TestStatusSubresource(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("widgets.yml", strings.Replace(widgets(h), "served: true", "served: true, subresources: {status: {}}", 1)+
		"---\n{apiVersion: "+widgetVersion(h)+", kind: Widget, metadata: {name: w, labels: {a: b}}, spec: {size: 1}}")
	h.Vars["version"] = widgetVersion(h)
	preview := play(h, `
		- kubego.core.k8s: {src: widgets.yml}
		- {name: k8s, kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: w, subresource: status, definition: {status: {phase: Ready}}}}
		- name: JSON patch
		  kubego.core.k8s_json_patch: {api_version: "{{ version }}", kind: Widget, name: w, namespace: "{{ ns }}", subresource: status, patch: [{op: add, path: /status, value: {}}]}
		- {name: "fails: missing", kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: none, subresource: status, definition: {status: {phase: Ready}}}}
	`, "--check")
	assert.True(t, preview.Task("k8s").Changed() && preview.Task("JSON patch").Changed())

	succeeds(t, h, "src: widgets.yml")
	widget := "api_version: " + widgetVersion(h) + ", kind: Widget, subresource: status, "
	patched := converges(t, h, widget+"name: w, definition: {status: {phase: Ready, old: x}}")
	assert.Equal(t, "Ready", patched.Check.Get("diff.after.status.phase"))
	assert.Empty(t, patched.Warnings())
	converges(t, h, widget+"state: patched, patch_all: true, label_selectors: [a=b], definition: {status: {old: null}}")
	converges(t, h, widget+"name: w, apply: true, server_side_apply: {field_manager: test}, definition: {status: {applied: x}}")
	jsonPatch := "module: k8s_json_patch, name: w, " + widget
	assert.Empty(t, converges(t, h, jsonPatch+"patch: [{op: add, path: /status/count, value: 2}]").Warnings())
	for _, args := range []string{jsonPatch + "patch: [{op: add, path: /spec/size, value: 2}]", widget + "name: w, definition: {spec: {size: 2}}"} {
		outside := succeeds(t, h, args)
		assert.False(t, outside.Changed())
		assert.Regexp(t, "did not store spec.size.*without subresource", warnings(outside))
	}
	live := h.Get(widgetResource(h), "w")
	assert.Equal(t, harness.Object{"phase": "Ready", "applied": "x", "count": 2}, live.Map("status"))
	assert.Equal(t, 1, live.Get("spec.size"))

	assert.Contains(t, warnings(succeeds(t, h, widget+"name: none, state: patched, definition: {status: {a: b}}")), "was not found")
	assertRefusals(t, h, map[string]string{
		widget + "name: none, definition: {status: {a: b}}": "/none does not exist",
		widget + "definition: {status: {a: b}}":             "a name is required",
		widget + "name: w, state: absent":                   "cannot go with state: absent",
		widget + "name: w, force: true":                     "cannot go with",
		widget + "name: w, apply: true":                     "cannot go with",
		widget + "name: w, prune_set: shop":                 "cannot go with",
		"kind: cm, name: a, subresource: status":            "has no status subresource",
		"kind: cm, name: a, subresource: resize":            "only a Pod has it",
		"kind: Pod, name: a, subresource: eviction":         "must be one of",
	})
	assert.Equal(t, []string{"w"}, names(h, widgetResource(h)))
}

func TestApprovalKeepsOtherConditionsAndNeedsOnlyAnApproversRights(t *testing.T) {
	h := harness.New(t)
	h.Apply(fmt.Sprintf(`{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: %s}, spec: {signerName: example.com/none, usages: [client auth], request: %s}}`,
		h.Namespace, base64.StdEncoding.EncodeToString([]byte(signingRequest))))
	h.Kubectl("patch", "csr", h.Namespace, "--subresource=status", "-p", `status: {conditions: [{type: Reviewed, status: "True"}]}`)
	h.Apply(fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [
  {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [get]},
  {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/approval], verbs: [update]},
  {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [example.com/none], verbs: [approve]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: Group, name: "system:serviceaccounts:%[1]s"}]}`, h.Namespace))
	decide := "kind: csr, subresource: approval, name: " + h.Namespace + ", kubeconfig: " + h.ServiceAccountKubeconfig("[{apiGroups: [''], resources: [pods], verbs: [get]}]") +
		", definition: {status: {conditions: [{status: 'True', reason: Test, type: %s}]}}"
	approval := converges(t, h, fmt.Sprintf(decide, "Approved"))
	assert.Empty(t, approval.Warnings())
	assert.Empty(t, harness.Writes(approval.Again.Requests()))
	assert.Contains(t, fails(t, h, fmt.Sprintf(decide, "Denied")).Msg(), "mutually exclusive")
	assert.Equal(t, []any{"Reviewed", "Approved"}, h.Get("csr", h.Namespace).Get("status.conditions.*.type"))
}

func TestEphemeralContainersAreAddedOnce(t *testing.T) {
	h := harness.New(t)
	h.Apply(unscheduledPod)
	const add = "kind: Pod, name: p, subresource: ephemeralcontainers, definition: {spec: {ephemeralContainers: [{name: %s, image: %s}]}}"
	assert.Empty(t, converges(t, h, fmt.Sprintf(add, "first", "busybox")).Warnings())
	converges(t, h, fmt.Sprintf(add, "second", "busybox"))
	assert.False(t, succeeds(t, h, fmt.Sprintf(add, "first", "busybox")).Changed())
	refusal := fails(t, h, fmt.Sprintf(add, "first", "alpine")).Msg()
	assert.Contains(t, refusal, "may not be changed")
	assert.NotContains(t, refusal, "recreate_on_immutable")
	assert.ElementsMatch(t, []any{"first", "second"}, h.Get("pod", "p").Get("spec.ephemeralContainers.*.name"))
}

func TestResizeOrAClearErrorWhereItIsNotServed(t *testing.T) {
	h := harness.New(t)
	h.Apply(unscheduledPod)
	const resize = "kind: Pod, name: p, subresource: resize, definition: {spec: {containers: [{name: app, resources: {requests: {cpu: 0.02}}}]}}"
	jsonPatch := func(kubeconfig string) *harness.Result {
		return h.Module("k8s_json_patch", map[string]any{
			"kind": "Pod", "name": "p", "namespace": h.Namespace, "subresource": "resize", "kubeconfig": kubeconfig,
			"patch": []any{map[string]any{"op": "replace", "path": "/spec/containers/0/resources/requests/cpu", "value": "30m"}},
		})
	}
	older := h.Kubeconfig
	if strings.Contains(h.Kubectl("get", "--raw", "/api/v1"), `"pods/resize"`) {
		assert.Empty(t, converges(t, h, resize).Warnings())
		assert.Equal(t, []any{"20m", nil}, h.Get("pod", "p").Get("spec.containers.*.resources.requests.cpu"))
		assert.Equal(t, "30m", jsonPatch(h.Kubeconfig).Get("result.spec.containers.0.resources.requests.cpu"))
		older = h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			pass.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(answer.Code)
			_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte("pods/resize"), []byte("pods/other")))
		})
	}
	for _, refused := range []*harness.Result{fails(t, h, resize+", kubeconfig: "+older), jsonPatch(older)} {
		assert.Regexp(t, "/p has no resize subresource on this cluster: that needs Kubernetes 1.33", refused.Msg())
		assert.False(t, refused.Changed())
	}
}
