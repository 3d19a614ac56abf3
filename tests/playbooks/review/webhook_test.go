package review_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// mutatePodTemplates has a webhook do to the test's PodTemplates what meshes and policies do to workloads: it adds a
// sidecar, takes the image from a mirror, and leaves an annotation that differs each time.
func mutatePodTemplates(t *testing.T, h *harness.H) {
	type fields = map[string]any
	server := harness.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review harness.Object
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		containers := review.Strings("request.object.template.spec.containers.*.name")
		var operations []fields
		if !slices.Contains(containers, "proxy") {
			operations = append(operations, fields{"op": "add", "path": "/template/spec/containers/-", "value": fields{"name": "proxy", "image": "pause"}})
		}
		if image := review.Text("request.object.template.spec.containers.0.image"); !strings.HasPrefix(image, "mirror/") {
			operations = append(operations,
				fields{"op": "add", "path": "/template/spec/containers/0/image", "value": "mirror/" + image},
				fields{"op": "add", "path": "/metadata/annotations", "value": fields{"admitted": rand.Text()}})
		}
		patch, err := json.Marshal(append(operations, fields{"op": "test", "path": "/kind", "value": "PodTemplate"}))
		assert.NoError(t, err)
		assert.NoError(t, json.NewEncoder(w).Encode(fields{
			"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": fields{"uid": review.Get("request.uid"), "allowed": true, "patchType": "JSONPatch", "patch": patch},
		}))
	}))
	h.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{
  name: mutate.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %[2]q, caBundle: %[3]s},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE, UPDATE]}]}]}`,
		h.Namespace, server.URL, base64.StdEncoding.EncodeToString([]byte(harness.Certificate(server)))))
	t.Cleanup(func() { h.Kubectl("delete", "mutatingwebhookconfiguration", h.Namespace) })
	require.Eventually(t, func() bool {
		answer, _ := h.TryKubectl(podTemplate("probe"), "create", "--dry-run=server", "-o=json", "-f", "-")
		return strings.Contains(answer, "mirror/")
	}, time.Minute, 100*time.Millisecond)
}

func podTemplate(name string) string {
	return "{apiVersion: v1, kind: PodTemplate, metadata: {name: " + name + `}, template: {spec: {containers: [{name: main, image: "nginx:1.24"}]}}}`
}

func TestWhatAWebhookAddsSpoilsNoPlan(t *testing.T) {
	t.Parallel()
	for _, readOnly := range []bool{false, true} {
		t.Run(fmt.Sprint("read-only ", readOnly), func(t *testing.T) {
			h := harness.New(t)
			mutatePodTemplates(t, h)
			for _, name := range []string{"patched", "applied", "server-side"} {
				h.Apply(podTemplate(name))
			}
			s := newSite(t, h, `
		- name: created
		  kubego.core.k8s: &template
		    kind: PodTemplate
		    name: created
		    definition: {template: {spec: {containers: [{name: main, image: "nginx:{{ '1.26' if mutated else '1.25' }}"}]}}}
		- {name: patched, kubego.core.k8s: {<<: *template, name: patched}}
		- {name: applied, kubego.core.k8s: {<<: *template, name: applied, apply: true}}
		- {name: server-side, kubego.core.k8s: {<<: *template, name: server-side, apply: true, server_side_apply: {field_manager: a, force_conflicts: true}}}`)
			s.preview("-e", fmt.Sprint("kubego_read_only=", readOnly))
			const image = "containers[name=main].image: planned"
			s.refused(s.apply(mutated...), map[string]string{"created": image, "patched": image, "applied": image, "server-side": image})
			assert.NotContains(t, summaryOf(s.allPassed(s.apply())), "not done")
			assert.Equal(t, strings.Repeat("mirror/nginx:1.25 pause ", 4), h.Kubectl("get", "podtemplates", "-o=jsonpath={..image}")+" ")
		})
	}
}
