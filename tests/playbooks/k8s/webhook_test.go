package k8s_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// requireWebhook has a webhook check each ConfigMap with the label "checked" in the test's namespace. It must
// refuse the one named probe, or be down: that shows when it is in force.
func requireWebhook(t *testing.T, h *harness.H, clientConfig string) {
	h.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{
  name: check.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {%[2]s},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}, objectSelector: {matchLabels: {checked: "yes"}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}]}`, h.Namespace, clientConfig))
	t.Cleanup(func() { h.Kubectl("delete", "validatingwebhookconfiguration", h.Namespace) })
	require.Eventually(t, func() bool {
		_, err := h.TryKubectl(checkedMap("name: probe"), "create", "--dry-run=server", "-f", "-")
		return err != nil
	}, time.Minute, 50*time.Millisecond)
}

func checkedMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {" + name + ", labels: {checked: 'yes'}}}"
}

func reviewWith(t *testing.T, answer func() harness.Object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review harness.Object
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		response := answer()
		response["uid"] = review.Get("request.uid")
		fmt.Fprint(w, harness.Object{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}.JSON())
	}
}

func webhookAt(server *httptest.Server) string {
	return fmt.Sprintf(`"url": %q, "caBundle": %q`, server.URL, base64.StdEncoding.EncodeToString([]byte(harness.Certificate(server))))
}

func TestRequestsWaitForAWebhookThatIsNotUpYet(t *testing.T) {
	h := harness.New(t)
	server := harness.ServeTLS(t, reviewWith(t, func() harness.Object { return harness.Object{"allowed": true} }))
	// As right after an operator is installed, the webhook's Service leads nowhere.
	requireWebhook(t, h, "service: {name: hook, namespace: "+h.Namespace+"}")

	// Check mode comes first: the real run's last request may reach the audit log after its task has given up.
	for _, checkMode := range []bool{true, false} {
		late := fails(t, h, fmt.Sprintf("request_timeout: 5, _ansible_check_mode: %t, definition: %s", checkMode, checkedMap("name: late")))
		assert.Contains(t, late.Msg(), `failed calling webhook "check.example.com"`)
		assert.Contains(t, late.Msg(), "timed out after 5s (request_timeout)")
	}

	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
	h.WriteFile("chart/templates/map.yaml", "# A leading brace would pass for JSON.\n"+checkedMap("name: chart"))
	process := h.StartPlaybook(`
- hosts: all
  gather_facts: false
  connection: local
  strategy: free
  tasks:
    - kubego.core.k8s: {namespace: "{{ ns }}", definition: `+checkedMap("generateName: once-")+`}
      when: inventory_hostname == 'create'
    - kubego.core.helm: {namespace: "{{ ns }}", name: shop, chart_ref: ./chart}
      when: inventory_hostname == 'release'
`, "-i", "create,release,")
	for _, host := range []string{"create", "release"} {
		process.AwaitOutput("[" + host + `] waiting for the webhook "check.example.com"`)
	}
	h.Kubectl("patch", "validatingwebhookconfiguration", h.Namespace, "-p",
		`{"webhooks": [{"name": "check.example.com", "clientConfig": {"service": null, `+webhookAt(server)+"}}]}")
	process.Wait().OK()
	assert.Regexp(t, `^chart once-\w+$`, strings.Join(names(h, "configmaps"), " "))
}

func TestADenialIsNeverRepeated(t *testing.T) {
	h := harness.New(t)
	var code, calls atomic.Int32
	requireWebhook(t, h, webhookAt(harness.ServeTLS(t, reviewWith(t, func() harness.Object {
		calls.Add(1)
		return harness.Object{"allowed": false, "status": harness.Object{"code": code.Load(), "message": "not here"}}
	}))))
	for _, status := range []int32{http.StatusConflict, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusGatewayTimeout} {
		for _, checkMode := range []bool{false, true} {
			code.Store(status)
			calls.Store(0)
			result := fails(t, h, fmt.Sprintf("_ansible_check_mode: %t, definition: %s", checkMode, checkedMap("name: denied")))
			assert.Contains(t, result.Msg(), "not here")
			assert.False(t, result.Changed(), status)
			assert.EqualValues(t, 1, calls.Load(), status)
		}
	}
}

func TestATaskThatMendsAWebhookDoesNotFirstWaitForIt(t *testing.T) {
	h := harness.New(t)
	server := harness.ServeTLS(t, reviewWith(t, func() harness.Object { return harness.Object{"allowed": true} }))
	requireWebhook(t, h, "service: {name: hook, namespace: "+h.Namespace+"}")
	h.WriteFile("both.yml", fmt.Sprintf(`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s},
  webhooks: [{name: check.example.com, clientConfig: {service: null, %s}}]}
---
`, h.Namespace, webhookAt(server))+checkedMap("name: app"))
	dryRuns := 0
	for _, request := range succeeds(t, h, "src: both.yml").Requests() {
		if request.IsDryRun() && request.ObjectRef.Resource == "configmaps" {
			dryRuns++
		}
	}
	assert.LessOrEqual(t, dryRuns, 1)
	assert.Equal(t, []string{"app"}, names(h, "configmaps"))
}
