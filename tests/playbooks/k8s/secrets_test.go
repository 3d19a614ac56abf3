package k8s_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestSecretValuesStayOutOfDiffsAndErrors(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: first-marker, gone: second-marker, same: third-marker}}")
	h.Vars["new"], h.Vars["same"] = "fourth-marker", "third-marker"
	res := play(h, `
		- name: "converges: change"
		  kubego.core.k8s: {kind: Secret, name: db, apply: true, definition: {stringData: {password: "{{ new }}", same: "{{ same }}"}}}
		- name: "fails: not base64"
		  kubego.core.k8s: {kind: Secret, name: db, definition: {data: {password: "{{ new }}!"}}}
		- name: "fails: wrong type"
		  kubego.core.k8s: {kind: Secret, name: db, definition: {immutable: "yes please", stringData: {x: "{{ new }}"}}}
		- name: "fails: unknown field"
		  kubego.core.k8s: {kind: Secret, name: db, validate: {fail_on_error: true}, definition: {nonsense: 1}}
		- name: "fails: a dictionary for a value"
		  kubego.core.k8s: {kind: Secret, name: db, apply: true, server_side_apply: {field_manager: x}, definition: {stringData: {x: {inner: "{{ new }}"}}}}
		- name: "converges: delete"
		  kubego.core.k8s: {kind: Secret, name: db, state: absent}
	`)
	change := res.Task("change")
	assert.JSONEq(t, `{"password": "******** (before)", "gone": "********"}`, change.Map("diff.before.data").JSON())
	assert.JSONEq(t, `{"password": "******** (after)"}`, change.Map("diff.after.data").JSON())
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte("fourth-marker")), change.Get("result.data.password"))
	for _, task := range res.Tasks {
		delete(task.Object, "result")
		for _, marker := range []string{"first-marker", "second-marker", "third-marker", "fourth-marker"} {
			assert.NotContains(t, task.JSON()+res.Output, marker, task.Name)
			assert.NotContains(t, task.JSON()+res.Output, base64.RawStdEncoding.EncodeToString([]byte(marker)), task.Name)
		}
	}
}

// admit sends the test's own writes of one resource to a webhook, whose answer is an AdmissionResponse.
// It returns once the webhook is being called.
func admit(t *testing.T, h *harness.H, kind, resource string, answer func(object json.RawMessage) map[string]any) {
	var once sync.Once
	called := make(chan struct{})
	server := harness.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object json.RawMessage
			}
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		once.Do(func() { close(called) })
		response := answer(review.Request.Object)
		response["uid"] = review.Request.UID
		fmt.Fprint(w, harness.Object{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}.JSON())
	}))
	h.Apply(fmt.Sprintf(`
		apiVersion: admissionregistration.k8s.io/v1
		kind: %s
		metadata: {name: %s}
		webhooks:
		- {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q}, timeoutSeconds: 30,
		   namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}},
		   rules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [%[5]s]}]}
	`, kind, h.Namespace, server.URL, base64.StdEncoding.EncodeToString([]byte(harness.Certificate(server))), resource))
	t.Cleanup(func() { h.Kubectl("delete", kind, h.Namespace) })
	require.Eventually(t, func() bool {
		_, _ = h.TryKubectl("", "label", resource, "app", "probe=x", "--dry-run=server")
		select {
		case <-called:
			return true
		default:
			return false
		}
	}, time.Minute, 50*time.Millisecond)
}

func TestDenialThatQuotesASecretShowsNoValue(t *testing.T) {
	h := harness.New(t)
	h.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {stored: "stored-marker <\"\n"}}`)
	admit(t, h, "ValidatingWebhookConfiguration", "secrets", func(object json.RawMessage) map[string]any {
		return map[string]any{"allowed": false, "status": map[string]any{"message": fmt.Sprintf("refused %s, that is %[1]q", object)}}
	})
	h.Vars["value"] = "new-marker \\ \"&\"\nline"
	res := play(h, `
		- {name: "fails: apply", kubego.core.k8s: {kind: Secret, name: app, apply: true, definition: {stringData: {new: "{{ value }}"}}}}
		- {name: "fails: label", kubego.core.k8s: {kind: Secret, name: app, definition: {metadata: {labels: {a: b}}}}}
		- {name: "fails: JSON patch", kubego.core.k8s_json_patch: {kind: Secret, name: app, namespace: "{{ ns }}", patch: [{op: add, path: /metadata/labels, value: {a: b}}]}}
		- {name: excused, kubego.core.k8s: {kind: Secret, name: app, continue_on_error: true, definition: {metadata: {labels: {a: b}}}}}
	`)
	for _, task := range res.Tasks {
		assert.Contains(t, task.JSON(), "refused", task.Name)
		for _, marker := range []string{"stored-marke", "new-marke"} {
			assert.NotContains(t, task.JSON()+res.Output, marker, task.Name)
			assert.NotContains(t, task.JSON()+res.Output, base64.StdEncoding.EncodeToString([]byte(marker)), task.Name)
		}
	}
}

func TestBytesReachASecretAndAreRefusedInAConfigMap(t *testing.T) {
	h := harness.New(t)
	res := play(h, `
		- {name: "converges: secret", kubego.core.k8s: {kind: Secret, name: app, apply: true, definition: {stringData: {key: "{{ 'AP/+gEFC' | b64decode }}"}}}}
		- {name: "fails: config", kubego.core.k8s: {kind: ConfigMap, name: app, definition: {data: {key: "{{ 'AP/+gEFC' | b64decode }}"}}}}
	`)
	assert.Equal(t, "AP/+gEFC", h.Get("secret", "app").Get("data.key"))
	assert.Contains(t, res.Task("config").Msg(), "put it in binaryData")
}
