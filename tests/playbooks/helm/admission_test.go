package helm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// denySecrets has a webhook refuse writes to the Secrets of the test's namespace that a label selector
// picks. Its denial quotes the data that was sent and the data that is stored.
func denySecrets(t *testing.T, h *harness.H, selector string) {
	server := harness.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID               string
				Object, OldObject struct{ Data map[string]string }
			}
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		message := fmt.Sprintf("sent %q, stored %q", review.Request.Object.Data, review.Request.OldObject.Data)
		assert.NoError(t, json.NewEncoder(w).Encode(args{
			"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": args{"uid": review.Request.UID, "allowed": false, "status": args{"message": message}},
		}))
	}))
	h.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{
  name: deny.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %[2]q, caBundle: %[3]s},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}, objectSelector: {matchLabels: {%[4]s}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE, DELETE]}]}]}`,
		h.Namespace, server.URL, base64.StdEncoding.EncodeToString([]byte(harness.Certificate(server))), selector))
	t.Cleanup(func() { h.Kubectl("delete", "validatingwebhookconfiguration", h.Namespace) })
	require.Eventually(t, func() bool {
		_, err := h.TryKubectl("{apiVersion: v1, kind: Secret, metadata: {name: probe, labels: {"+selector+"}}}", "create", "--dry-run=server", "-f", "-")
		return err != nil
	}, time.Minute, 100*time.Millisecond)
}

func TestADenialShowsNoSecretValues(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"values": args{"password": "first-" + marker}})
	ok(t, h.Module("helm", shop))
	h.Kubectl("patch", "secret", "shop", "-p", `{"stringData": {"password": "edited-`+marker+`", "added": "added-`+marker+`"}}`)
	denySecrets(t, h, "app.kubernetes.io/managed-by: Helm")
	for _, changes := range []args{{"repair_drift": true}, {"values": args{"password": "second-" + marker}}, {"force": true}, {"state": "absent"}} {
		result := h.Module("helm", with(shop, changes))
		assert.Contains(t, failure(t, result), "denied the request")
		for _, prefix := range []string{"first-", "edited-", "added-", "second-"} {
			assert.NotContains(t, result.JSON(), base64.StdEncoding.EncodeToString([]byte(prefix+marker)), changes)
		}
		assert.NotContains(t, result.JSON(), marker, changes)
	}
}

func TestADenialShowsNoRecord(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	ok(t, h.Module("helm", shop))
	denySecrets(t, h, "owner: helm")
	for _, changes := range []args{{"force": true}, {"state": "absent"}} {
		result := h.Module("helm", with(shop, changes))
		assert.Contains(t, failure(t, result), "denied the request")
		assert.NotContains(t, result.JSON(), "SDRzSUFB", "that is how a record starts: gzip, in base64 twice")
	}
}

func TestCheckModeFailsOnAPolicysRefusal(t *testing.T) {
	h := harness.New(t)
	if h.KubernetesBefore("1.30") {
		t.Skip("ValidatingAdmissionPolicy is not served by default before Kubernetes 1.30")
	}
	chart := write(t, h, "app", app)
	ok(t, h.Module("helm", release(h, "shop", chart)))
	t.Cleanup(func() { h.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", h.Namespace) })
	h.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]},
  validations: [
    {expression: "!object.data.exists(key, object.data[key].contains('green'))", message: not that colour},
    {expression: "!object.data.exists(key, object.data[key].contains('pink'))", message: not that colour, reason: Forbidden}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}
`, h.Namespace))
	require.Eventually(t, func() bool {
		_, err := h.TryKubectl(configMap("probe", "a: green"), "create", "--dry-run=server", "-f", "-")
		return err != nil
	}, time.Minute, 100*time.Millisecond)

	for _, action := range []args{{"name": "new"}, {"name": "shop"}, {"name": "shop", "server_side": true}} {
		preview := func(colour string) *harness.Result {
			return h.Module("helm", with(with(release(h, "", chart), action), with(checkMode, args{"values": args{"colour": colour}})))
		}
		for _, refused := range []string{"green", "pink"} {
			assert.Regexp(t, "ConfigMap .*ValidatingAdmissionPolicy .* denied request: not that colour", failure(t, preview(refused)), action)
		}
		assert.True(t, ok(t, preview("blue")).Changed(), action)
	}
}
