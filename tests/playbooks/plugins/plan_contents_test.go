package plugins

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestPlanSaysWhatGoesWithANamespaceOrCRD(t *testing.T) {
	h := harness.New(t)
	crd, named := "stores."+h.Namespace+".example.com", strings.NewReplacer("NS", h.Namespace).Replace
	h.Apply(named(`
		apiVersion: apiextensions.k8s.io/v1
		kind: CustomResourceDefinition
		metadata: {name: stores.NS.example.com}
		spec:
		  group: NS.example.com
		  scope: Namespaced
		  names: {kind: Store, plural: stores}
		  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
	`))
	t.Cleanup(func() { h.Kubectl("delete", "crd", crd, "--ignore-not-found", "--wait=false") })
	h.AwaitCRD(crd)
	uid := h.KubectlInput(named("{apiVersion: NS.example.com/v1, kind: Store, metadata: {name: db}}"), "create", "-f", "-", "-o", "jsonpath={.metadata.uid}")
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {%s}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}"
	h.Apply(fmt.Sprintf(claim+"\n---\n"+claim, "name: loose", named("name: owned, ownerReferences: [{apiVersion: NS.example.com/v1, kind: Store, name: db, uid: ")+uid+"}]"))
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
	require.True(t, h.Module("helm", map[string]any{"name": "shop", "namespace": h.Namespace, "chart_ref": "./chart"}).Changed())
	h.Kubectl("wait", "--timeout=2m", "configmap/kube-root-ca.crt", "--for=create")
	remover := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [namespaces, persistentvolumeclaims], verbs: [get, list, delete]}]`)
	const playbook = `
		- hosts: localhost
		  gather_facts: false
		  tasks:
		    - {name: namespace, kubego.core.k8s: {state: absent, kind: Namespace, name: "{{ ns }}"}, check_mode: true, tags: namespace}
		    - {name: kind, kubego.core.k8s: {state: absent, kind: crd, name: "stores.{{ ns }}.example.com"}}
	`

	enablePlan(h)
	h.Env["KUBECONFIG"] = remover
	assert.Regexp(t, `^
- delete  Namespace NS
    deletes at least 2 objects with it
    claims: NS/loose, NS/owned
    could not list: .*ConfigMap \(forbidden\), .* and \d+ more
`, printedPlan(t, h, h.Playbook(playbook, "--tags=namespace", "--check").OK(), "PLAN"))
	assert.Contains(t, h.ParseJSON(h.ReadFile("plan.json")).Strings("changes.0.contents.unlisted"), "Secret (forbidden)")

	h.Env["KUBECONFIG"], h.Env["KUBEGO_PLAN_MARKDOWN"] = h.Kubeconfig, "plan.md"
	run := h.Playbook(playbook).OK()
	// The Store, two claims, a record, the cluster's CA, two accounts, a Role and its binding.
	assert.Equal(t, `
- delete  Namespace NS (not done: check mode)
    deletes 9 objects with it
    claims: NS/loose, NS/owned
    releases: NS/shop
- delete  CustomResourceDefinition stores.NS.example.com
    deletes 1 object with it
    claims: NS/owned

0 created, 0 changed, 0 replaced, 1 deleted.
0 to create, 0 to change, 0 to replace, 1 to delete.
`, printedPlan(t, h, run, "CHANGES"))
	assert.Empty(t, run.Task("namespace").Warnings())
	assert.JSONEq(t, named(`{"objects": 1, "claims": ["NS/owned"], "releases": [], "unlisted": []}`), h.ParseJSON(h.ReadFile("plan.json")).Map("changes.1.contents").JSON())
	assert.Contains(t, h.ReadFile("plan.md"), named("    releases: NS/shop\n"))
}
