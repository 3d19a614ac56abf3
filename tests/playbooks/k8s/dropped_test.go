package k8s_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const signingRequest = `-----BEGIN CERTIFICATE REQUEST-----
MIHIMHECAQAwDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEH
A0IABEZGZlnk9ZJy6Wz41rr9MyDPUE5RhNiDeOKOeLiSr728qrREksH2lCakhXv2
SuQ2/Ttq36cC3sdrcVJpMU2AgZSgADAKBggqhkjOPQQDAgNHADBEAiAGuAHYpzXR
y22pygQLyliDRFGncH3SCq+OPCESjECiqwIgN8OQx0t9aSEul3NV1tYxFXgJbq7e
dZBzbEWquLmUdTU=
-----END CERTIFICATE REQUEST-----
`

func TestIgnoredSubresourceWritesWarn(t *testing.T) {
	h := harness.New(t)
	h.Apply(strings.Replace(widgets(h), "served: true", "served: true, subresources: {status: {}}", 1) + workload("Deployment", "web", "replicas: 0,", "image: nginx"))
	h.AwaitCRD(widgetResource(h))
	h.Apply(fmt.Sprintf(`{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: %s}, spec: {signerName: example.com/none, usages: [client auth], request: %s}}`,
		h.Namespace, base64.StdEncoding.EncodeToString([]byte(signingRequest))))
	h.Vars["version"] = widgetVersion(h)
	res := play(h, `
		- {name: status, kubego.core.k8s: {kind: Deployment, name: web, definition: {status: {replicas: 5}}}}
		- {name: previewed, check_mode: true, kubego.core.k8s: {kind: Deployment, name: web, state: patched, definition: {status: {replicas: 5}}}}
		- {name: created, kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: w, apply: true, definition: {spec: {a: 1}, status: {phase: Ready}}}}
		- {name: JSON patch, kubego.core.k8s_json_patch: {kind: Deployment, name: web, namespace: "{{ ns }}", patch: [{op: add, path: /status/replicas, value: 5}]}}
		- {name: approval, kubego.core.k8s: {kind: csr, name: "{{ ns }}", definition: {status: {conditions: [{type: Approved, status: "True"}]}}}}
		- {name: finalizers, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}", definition: {spec: {finalizers: []}}}}
		- {kubego.core.k8s_info: {api_version: "{{ version }}", kind: Widget, name: w}, register: read}
		- {name: read and edited, kubego.core.k8s: {definition: "{{ read.resources[0] | combine({'status': {'phase': 'Ready'}}) }}"}}
	`)
	for _, name := range []string{"status", "previewed", "created", "JSON patch", "read and edited"} {
		assert.Regexp(t, "^[A-Za-z]+ .*: the server ignored status, .*subresource: status", warnings(res.Task(name)), name)
	}
	assert.Regexp(t, "ignored status.*subresource: approval", warnings(res.Task("approval")))
	assert.Regexp(t, "ignored spec.finalizers.*/finalize", warnings(res.Task("finalizers")))

	h.Kubectl("certificate", "approve", h.Namespace)
	assert.Empty(t, succeeds(t, h, "kind: csr, name: "+h.Namespace+", definition: {status: {conditions: [{type: Approved, status: 'True'}]}}").Warnings())
}

func TestValueThatAWebhookPutsBackWarns(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	admit(t, h, "MutatingWebhookConfiguration", "configmaps", func(json.RawMessage) map[string]any {
		return map[string]any{"allowed": true, "patchType": "JSONPatch", "patch": []byte(`[{"op": "add", "path": "/data", "value": {"a": "1"}}]`)}
	})
	res := play(h, `
		- {name: k8s, kubego.core.k8s: {kind: ConfigMap, name: app, definition: {data: {a: "2", b: "2"}}}}
		- {name: JSON patch, kubego.core.k8s_json_patch: {kind: ConfigMap, name: app, namespace: "{{ ns }}", patch: [{op: add, path: /data/a, value: "2"}]}}
	`)
	assert.Contains(t, warnings(res.Task("k8s")), "/app: the server did not store data.a, data.b as asked")
	assert.Contains(t, warnings(res.Task("JSON patch")), "did not store data.a as asked")
}

// What kubectl prints or generates has a status, empty values and spellings that the server does not keep.
func TestKubectlsOutputGivesNoWarning(t *testing.T) {
	h := harness.New(t)
	var generated []string
	for _, command := range []string{
		"deployment web --image=nginx --replicas=0 --port=80", "service clusterip web --tcp=80:8080", "cronjob tidy --image=busybox --schedule=@yearly",
		"pdb web --selector=app=web --min-available=1", "quota q --hard=cpu=1000m,memory=1024Mi", "ingress web --rule=example.com/*=web:80",
		"role reader --verb=get --resource=pods", "rolebinding reader --role=reader --user=me --serviceaccount=a:b", "secret generic db --from-literal=a=b",
	} {
		generated = append(generated, h.Kubectl(strings.Fields("create --dry-run=client -o yaml "+command)...))
	}
	h.WriteFile("generated.yml", strings.Join(generated, "---\n"))
	for _, way := range []string{"apply: false", "apply: true"} {
		assert.Empty(t, succeeds(t, h, "src: generated.yml, "+way).Warnings(), way)
	}
	h.WriteFile("saved.yml", h.Kubectl("get", "-f", "generated.yml", "-o", "yaml"))
	h.Kubectl("scale", "deployment/web", "--replicas=1")
	for _, way := range []string{"state: patched", "state: absent, wait: true", "apply: true", "force: true"} {
		assert.Empty(t, succeeds(t, h, "src: saved.yml, "+way).Warnings(), way)
	}
}

func TestWarningIsAlsoInItsObjectsEntry(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("typo") + configMap("fine"))
	task := play(h, `
		- {name: three, kubego.core.k8s: {kind: ConfigMap, state: patched, definition: [{metadata: {name: missing}}, {metadata: {name: typo}, dtaa: {}}, {metadata: {name: fine}}]}}
	`).Task("three")
	missing := "resource 'kind=ConfigMap,name=missing' was not found, and state: patched creates nothing."
	typo := "ConfigMap " + h.Namespace + `/typo: unknown field "dtaa"`
	assert.ElementsMatch(t, []string{missing, typo}, task.Warnings())
	assert.Equal(t, []any{[]any{missing}, []any{typo}, nil}, task.Get("result.results.*.warnings"))
}
