package reconcile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// outcomeOf takes an empty before for a creation.
func outcomeOf(t *testing.T, resource kube.Resource, before, after string) Outcome {
	out := Outcome{Ref: resource.Ref("", "x"), After: &kube.Object{Object: parse(t, after)}}
	out.After.SetUID("1")
	if before != "" {
		out.Before = &kube.Object{Object: parse(t, before)}
	}
	return out
}

func assertWarning(t *testing.T, task *ansible.Task, want, name string) {
	t.Helper()
	if want == "" {
		assert.Empty(t, task.Warnings(), name)
	} else {
		assert.Contains(t, strings.Join(task.Warnings(), "\n"), want, name)
	}
}

func TestWarnOfDropped(t *testing.T) {
	requests := resourceOf("certificates.k8s.io/v1", "CertificateSigningRequest")
	for name, c := range map[string]struct {
		resource                   kube.Resource
		asked, before, after, want string
		how                        Expectation
	}{
		"all is stored":        {resource: configMaps, asked: "data: {a: x}", after: "data: {a: x, b: x}"},
		"a value is put back":  {resource: deployments, asked: "spec: {replicas: 0}", after: "spec: {replicas: 2}", want: "did not store spec.replicas"},
		"a field is dropped":   {resource: kube.Pods, asked: container("tty: true"), after: container("image: a"), want: "did not store spec.containers[0].tty"},
		"a label is dropped":   {resource: configMaps, asked: "metadata: {labels: {a: x}}", after: "{}", want: "did not store metadata.labels"},
		"unknown and allowed":  {resource: configMaps, asked: "typo: 1", after: "{}", how: Expectation{AllowUnknown: true}},
		"zeros get defaults":   {resource: services, asked: "spec: {clusterIP: '', ports: [{nodePort: 0}], externalIPs: []}", after: "spec: {clusterIP: a, ports: [{nodePort: 1}]}"},
		"false is left out":    {resource: kube.Pods, asked: container("tty: false"), after: container("image: a")},
		"other spellings":      {resource: widgets, asked: "spec: {cpu: 0.5, memory: 1024Mi, every: 60s, at: '2024-01-01T01:00:00+01:00'}", after: "spec: {cpu: 500m, memory: 1Gi, every: 1m0s, at: '2024-01-01T00:00:00Z'}"},
		"items are injected":   {resource: kube.Pods, asked: container("env: [{name: A}, {name: B}]"), after: container("env: [{name: B}, {name: C}, {name: A}]")},
		"stringData":           {resource: resourceOf("v1", "Secret"), asked: "stringData: {a: a}", after: "data: {a: YQ==}"},
		"a placeholder":        {resource: webhooks, asked: "webhooks: [{clientConfig: {caBundle: Cg==}}]", after: "webhooks: [{clientConfig: {caBundle: live}}]"},
		"a status patch":       {resource: deployments, asked: "status: {replicas: 1}", before: "{}", after: "{}", want: "ignored status"},
		"a custom status":      {resource: widgets, asked: "{spec: {}, status: {ready: true}}", after: "spec: {}", want: "subresource: status"},
		"a stored status":      {resource: widgets, asked: "{spec: {}, status: {ready: true}}", after: "{spec: {}, status: {ready: true}}"},
		"an approval":          {resource: requests, asked: "status: {conditions: [{type: Approved}]}", before: "{}", after: "{}", want: "subresource: approval"},
		"a generator's status": {resource: services, asked: "{spec: {}, status: {loadBalancer: {}}}", after: "spec: {}"},
		"a copied status":      {resource: widgets, asked: "{metadata: {generation: 1}, status: {ready: true}}", before: "metadata: {resourceVersion: '1'}", after: "{}"},
		"a saved status":       {resource: widgets, asked: "status: {ready: true}", before: "{}", after: "{}", how: Expectation{Saved: true}},
		"a float rounds":       {resource: widgets, asked: "spec: {maximum: 9223372036854775807}", after: "spec: {maximum: 9223372036854776000}"},
		"a null is undone":     {resource: services, asked: "spec: {clusterIP: null}", before: "spec: {clusterIP: a}", after: "spec: {clusterIP: a}", how: Expectation{Patching: true}, want: "removes spec.clusterIP"},
		"a null is done":       {resource: services, asked: "spec: {type: null, selector: null}", before: "spec: {type: A, selector: {a: b}}", after: "spec: {type: B}", how: Expectation{Patching: true}},
		"a manifest's null":    {resource: services, asked: "spec: {clusterIP: null}", before: "spec: {clusterIP: a}", after: "spec: {clusterIP: a}"},
		"bare labels":          {resource: services, asked: "metadata: {labels: null, creationTimestamp: null}", before: "metadata: {labels: {a: b}}", after: "metadata: {labels: {a: b}}", how: Expectation{Patching: true}},
		"no finalizers for an object that is stuck": {
			resource: configMaps, asked: "metadata: {finalizers: []}", before: "metadata: {finalizers: [a]}",
			after: "metadata: {finalizers: [a], deletionTimestamp: '2024-01-01T00:00:00Z'}", want: "removes metadata.finalizers",
		},
		"a namespace's finalizers": {
			resource: kube.Namespaces, asked: "spec: {finalizers: []}", before: "spec: {finalizers: [kubernetes]}", after: "spec: {finalizers: [kubernetes]}", want: "/finalize",
		},
	} {
		task := ansible.NewTask("test")
		c.how.Definition = parse(t, c.asked)
		outcomeOf(t, c.resource, c.before, c.after).WarnOfDropped(task, c.how)
		assertWarning(t, task, c.want, name)
	}
}

func TestWarnOfDroppedEdits(t *testing.T) {
	for name, c := range map[string]struct{ before, expected, after, want string }{
		"it is stored":                    {"spec: {type: A}", "spec: {type: B}", "spec: {type: B}", ""},
		"it is put back":                  {"spec: {type: A}", "spec: {type: B}", "spec: {type: A}", "did not store spec.type"},
		"a removal is undone":             {"spec: {clusterIP: a, type: A}", "spec: {type: A}", "spec: {clusterIP: a, type: A}", "removes spec.clusterIP"},
		"a removal is done":               {"metadata: {labels: {a: b}, finalizers: [a]}", "metadata: {labels: {}, finalizers: []}", "metadata: {}", ""},
		"a status":                        {"status: {a: 1}", "status: {a: 2}", "status: {a: 1}", "ignored status"},
		"the edit makes another field go": {"spec: {type: A, ports: [{nodePort: 1}]}", "spec: {type: B, ports: [{nodePort: 1}]}", "spec: {type: B, ports: [{}]}", ""},
	} {
		task := ansible.NewTask("test")
		outcomeOf(t, services, c.before, c.after).WarnOfDroppedEdits(task, parse(t, c.expected))
		assertWarning(t, task, c.want, name)
	}
}
