package k8s_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/harness"
)

// createVerbatim posts a file's objects as they are. A plain kubectl create rewrites the last-applied annotation.
func createVerbatim(t *testing.T, h *harness.H, file string) {
	for _, document := range strings.Split(h.ReadFile(file), "\n---\n")[1:] {
		var fields map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &fields))
		object := harness.Object(fields)
		path := "/apis/" + object.Text("apiVersion")
		if path == "/apis/v1" {
			path = "/api/v1"
		}
		if namespace := object.Text("metadata.namespace"); namespace != "" {
			path += "/namespaces/" + namespace
		}
		h.KubectlInput(object.JSON(), "create", "--raw", path+"/"+strings.ToLower(object.Text("kind"))+"s", "-f", "-")
	}
}

func TestPruneSetStoredByRelease020(t *testing.T) {
	h := harness.New(t)
	// A set's id is a hash of its name and namespace, so the fixture cannot move to the test's own.
	fixture := filepath.Join(h.Checkout, "tests/playbooks/k8s/testdata/prune-set-0.2.0.yml")
	h.Apply(`{apiVersion: v1, kind: Namespace, metadata: {name: released-set}}`)
	createVerbatim(t, h, fixture)
	t.Cleanup(func() { h.Kubectl("delete", "--namespace=", "--ignore-not-found", "-f", fixture) })
	res := h.Play(`
		- name: same
		  kubego.core.k8s:
		    namespace: released-set
		    prune_set: shop
		    apply: true
		    definition:
		      - &kept {kind: ConfigMap, metadata: {name: kept}, data: {a: "1"}}
		      - {kind: ConfigMap, metadata: {name: dropped}, data: {a: "1"}}
		      - {kind: Role, apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: reader, namespace: default}}
		      - {kind: ClusterRole, apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: released-set}}
		- name: "converges: fewer"
		  kubego.core.k8s: {namespace: released-set, prune_set: shop, apply: true, definition: [*kept]}
	`)
	assert.False(t, res.Task("same").Changed())
	assert.Empty(t, res.Task("same").Warnings())
	assert.ElementsMatch(t, []any{"dropped", "reader", "released-set"}, res.Task("fewer").Get("pruned.*.name"))
	assert.Nil(t, h.Get("configmap", "dropped", "--namespace=released-set"))
	assert.NotNil(t, h.Get("configmap", "kept", "--namespace=released-set"))
}

func ownedBy(owner harness.Object) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]",
		owner.Text("apiVersion"), owner.Text("kind"), owner.Text("metadata.name"), owner.Text("metadata.uid"))
}

// applySet makes the manifest the whole of a set, which must work.
func applySet(t *testing.T, h *harness.H, set, manifest string, more ...map[string]any) *harness.Result {
	t.Helper()
	args := map[string]any{"namespace": h.Namespace, "prune_set": set, "definition": manifest}
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	result := h.Module("k8s", args)
	require.False(t, result.Failed(), result.Msg())
	return result
}

func namespaceManifest(name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", name)
}

func TestPruneKeepsANamespaceWhoseObjectHasAnOwnerOutside(t *testing.T) {
	h := harness.New(t)
	other := h.Namespace + "-other"
	applySet(t, h, "shop", configMap("kept")+namespaceManifest(other))
	h.KubectlInput(fmt.Sprintf(`---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, %s}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`,
		ownedBy(h.Get("namespace", h.Namespace))), "create", "--namespace", other, "-f", "-")
	result := applySet(t, h, "shop", configMap("kept"))
	assert.Empty(t, result.List("pruned"))
	assert.Contains(t, warnings(result), "PersistentVolumeClaim "+other+"/data, which is not in the set, would go with it")
	assert.Equal(t, "Active", h.Get("namespace", other).Get("status.phase"))
}

func TestPruneDeletesANamespaceThatHoldsOnlyMembersAndTheirDependents(t *testing.T) {
	h := harness.New(t)
	other := h.Namespace + "-other"
	deployment := strings.Replace(workload("Deployment", "web", "", "image: nginx, resources: {requests: {cpu: 1000}}"), "{name: web}", "{name: web, namespace: "+other+"}", 1)
	service := "---\n{kind: Service, metadata: {name: web, namespace: " + other + "}, spec: {selector: {app: web}, ports: [{port: 80}]}}"
	applySet(t, h, "shop", configMap("kept")+namespaceManifest(other)+deployment+service)
	h.Kubectl("wait", "--namespace", other, "--timeout=2m", "--for=jsonpath={.status.replicas}=1", "deployment/web")
	h.Kubectl("wait", "--namespace", other, "--timeout=2m", "--for=create", "endpoints/web")
	for _, checkMode := range []bool{true, false} {
		result := applySet(t, h, "shop", configMap("kept"), map[string]any{"_ansible_check_mode": checkMode})
		assert.Equal(t, []any{"Deployment", "Service", "Namespace"}, result.Get("pruned.*.kind"), warnings(result))
	}
}

func TestPruneKeepsANamespaceWhileAnAPIIsDown(t *testing.T) {
	h := harness.Private(t)
	other := h.Namespace + "-other"
	applySet(t, h, "shop", configMap("kept")+configMap("dropped")+namespaceManifest(other))
	h.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com}, spec: {group: down.example.com,
		version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {name: missing, namespace: ` + h.Namespace + `}}}`)
	require.Eventually(t, func() bool {
		return slices.Contains(h.Module("k8s_cluster_info", map[string]any{}).Strings("unavailable_apis"), "down.example.com/v1")
	}, time.Minute, 50*time.Millisecond)
	result := applySet(t, h, "shop", configMap("kept"))
	assert.Equal(t, []any{"dropped"}, result.Get("pruned.*.name"))
	assert.Contains(t, warnings(result), "its contents are unknown: the API down.example.com/v1 is unavailable")
	assert.Equal(t, "Active", h.Get("namespace", other).Get("status.phase"))
}

// A CRD stands in for OpenShift's API, where deleting a Project deletes the namespace of that name.
func TestPruneKeepsAProjectThatHoldsOthersObjects(t *testing.T) {
	h := harness.Private(t)
	h.Apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: projects.project.openshift.io},
		spec: {group: project.openshift.io, scope: Cluster, names: {kind: Project, plural: projects},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}` + "\n" + namespaceManifest("used") + namespaceManifest("empty"))
	h.AwaitCRD("projects.project.openshift.io")
	h.Kubectl("create", "secret", "generic", "guest", "--namespace=used")
	const project = "---\n{apiVersion: project.openshift.io/v1, kind: Project, metadata: {name: %s}}\n"
	applySet(t, h, "shop", configMap("kept")+fmt.Sprintf(project+project, "used", "empty"))
	result := applySet(t, h, "shop", configMap("kept"))
	assert.Equal(t, []any{"empty"}, result.Get("pruned.*.name"))
	assert.Contains(t, warnings(result), "Project used was not pruned, because Secret used/guest")
	assert.NotNil(t, h.Get("project", "used"))
}

func TestPruneKeepsACRDThatHasOthersObjects(t *testing.T) {
	h := harness.New(t)
	crd := widgetsOfKind(h, "Grommet")
	applySet(t, h, "shop", configMap("kept")+crd+fmt.Sprintf("---\n{apiVersion: %s, kind: Grommet, metadata: {name: adopted}}", widgetVersion(h)))
	h.Kubectl("patch", widgetResource(h), "adopted", "--type=merge", "-p", "metadata: {"+ownedBy(h.Get("namespace", h.Namespace))+"}")
	assert.Contains(t, warnings(applySet(t, h, "shop", configMap("kept"))), "/adopted, which is kept, would go with it")

	h.Kubectl("patch", "crd", widgetResource(h), "--type=json", "-p", `[{"op": "replace", "path": "/spec/versions/0/served", "value": false}]`)
	require.Eventually(t, func() bool {
		listed, err := h.TryKubectl("", "api-resources", "-o", "name")
		return err == nil && !strings.Contains(listed, widgetResource(h))
	}, time.Minute, 50*time.Millisecond)
	assert.Contains(t, warnings(applySet(t, h, "shop", configMap("kept"))), "no version of it is served")
	assert.False(t, h.Get("crd", widgetResource(h)).Has("metadata.deletionTimestamp"))
	assert.NotNil(t, h.Get("crd", widgetResource(h)))
}

func TestPruneGoesByAMembersOwners(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("outsider"))
	serverSide := map[string]any{"apply": true, "server_side_apply": map[string]any{"field_manager": "ansible"}}
	applySet(t, h, "shop", configMap("kept")+configMap("foreign")+configMap("internal")+configMap("helm"), serverSide)
	kept := h.Get("configmap", "kept")
	h.Kubectl("patch", "configmap", "foreign", "-p", "metadata: {"+ownedBy(h.Get("configmap", "outsider"))+"}")
	h.Kubectl("patch", "configmap", "internal", "-p", "metadata: {"+ownedBy(kept)+"}")
	h.Kubectl("annotate", "configmap", "helm", "meta.helm.sh/release-name=web")
	h.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: copy, labels: %s, %s}}", kept.Map("metadata.labels").JSON(), ownedBy(kept)))
	result := applySet(t, h, "shop", configMap("kept"), serverSide)
	assert.Equal(t, []string{"copy", "foreign", "helm", "kept", "outsider"}, names(h, "configmaps"))
	assert.Len(t, result.Warnings(), 2)
	assert.Regexp(t, "(?s)/foreign was not pruned, because its owner, ConfigMap outsider, .*/helm was not pruned, because it belongs to the Helm release web", warnings(result))
}

func TestPruneSetRefusesAnotherSetsMember(t *testing.T) {
	h := harness.New(t)
	applySet(t, h, "shop", configMap("shared")+configMap("also"))
	h.WriteFile("blog.yml", configMap("own")+configMap("shared")+configMap("also"))
	h.Vars["getter"] = h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [configmaps, secrets], verbs: [get, create, patch]}]`)
	res := play(h, `
		- {name: "fails: present", kubego.core.k8s: {src: blog.yml, prune_set: blog}}
		- {name: "fails: check", kubego.core.k8s: {src: blog.yml, prune_set: blog}, check_mode: true}
		- {name: "fails: absent", kubego.core.k8s: {src: blog.yml, prune_set: blog, state: absent}}
		- {name: "fails: may not list", kubego.core.k8s: {src: blog.yml, prune_set: blog, kubeconfig: "{{ getter }}"}}
	`)
	for _, task := range res.Tasks {
		assert.False(t, task.Changed(), task.Name)
		assert.Regexp(t, `(?s)/(also|shared) is in .*Also in another set: ConfigMap \S+/(also|shared)$`, task.Msg(), task.Name)
	}
	assert.Contains(t, res.Task("present").Msg(), "is in the set shop of namespace "+h.Namespace)
	assert.Equal(t, []string{"also", "shared"}, names(h, "configmaps"))
	assert.Equal(t, []string{"shop"}, names(h, "secrets"))
}

func TestObjectMovesBetweenSetsAsTheRefusalSays(t *testing.T) {
	h := harness.New(t)
	apply := map[string]any{"apply": true}
	applySet(t, h, "shop", configMap("moved")+configMap("stays"), apply)
	uid := h.Get("configmap", "moved").Get("metadata.uid")
	refused := h.Module("k8s", map[string]any{"namespace": h.Namespace, "prune_set": "blog", "definition": configMap("moved")})
	_, command, found := strings.Cut(refused.Msg(), ": kubectl ")
	require.True(t, found, refused.Msg())
	h.Kubectl(strings.Fields(command)...)
	applySet(t, h, "blog", configMap("moved"), apply)
	assert.False(t, applySet(t, h, "shop", configMap("stays"), apply).Changed())
	assert.Equal(t, uid, h.Get("configmap", "moved").Get("metadata.uid"))
	assert.Equal(t, []any{"moved"}, applySet(t, h, "blog", configMap("other"), apply).Get("pruned.*.name"))
}
