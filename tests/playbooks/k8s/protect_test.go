package k8s_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const protect = `annotations: {kubego.core/protect: "true"}`

// refusedAsProtected checks that a task fails in the preview and in the run, and writes nothing.
func refusedAsProtected(t *testing.T, h *harness.H, protected, args string) {
	t.Helper()
	for _, mode := range []string{"_ansible_check_mode: true, ", ""} {
		before := len(harness.Writes(h.Requests()))
		result := fails(t, h, mode+args)
		assert.Contains(t, result.Msg(), protected+" is protected", args)
		assert.Contains(t, result.Msg(), "remove its annotation kubego.core/protect")
		assert.False(t, result.Changed(), args)
		assert.Empty(t, harness.Writes(h.Requests())[before:], args)
	}
}

func TestAProtectedObjectIsNotDeleted(t *testing.T) {
	h := harness.New(t)
	object := func(name, metadata string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {app: shop}, %s}, immutable: true, data: {a: old}}\n", name, metadata)
	}
	all := object("a", "") + object("m", protect) + object("z", `annotations: {kubego.core/protect: "false"}`)
	h.Apply(all + "---\n{apiVersion: v1, kind: Service, metadata: {name: m, " + protect + "}, spec: {type: ExternalName, externalName: example.com}}")
	h.WriteFile("all.yml", all)
	h.WriteFile("new.yml", strings.ReplaceAll(all, "a: old", "a: new"))
	for _, args := range []string{
		"state: absent, kind: ConfigMap, name: m",
		"state: absent, src: all.yml",
		"state: absent, src: all.yml, concurrency: 4",
		"state: absent, src: all.yml, prune_set: shop",
		"state: absent, kind: ConfigMap, label_selectors: [app=shop]",
		"state: absent, kind: ConfigMap, delete_all: true",
		"state: absent, label_selectors: [app=shop], definition: [{kind: ConfigMap}, {kind: ConfigMap, metadata: {name: z}}]",
		"src: new.yml, recreate_on_immutable: true",
		"module: k8s_configmap, state: absent, name: m",
	} {
		refusedAsProtected(t, h, "ConfigMap "+h.Namespace+"/m", args)
	}
	refusedAsProtected(t, h, "Service "+h.Namespace+"/m", "module: k8s_service, state: absent, name: m")

	h.WriteFile("two.yml", strings.ReplaceAll(object("a", "")+object("z", ""), "a: old", "a: new"))
	converges(t, h, "src: two.yml, recreate_on_immutable: true")
	assert.Contains(t, warnings(succeeds(t, h, "state: absent, src: all.yml, continue_on_error: true")), "/m is protected")
	assert.Equal(t, []string{"m"}, names(h, "configmaps"))

	const wayOut = `
		- kubego.core.k8s: {state: patched, kind: ConfigMap, name: m, definition: {metadata: {annotations: {kubego.core/protect: null}}}}
		- {name: delete, kubego.core.k8s: {state: absent, kind: ConfigMap, name: m}}`
	assert.True(t, play(h, wayOut, "--check").Task("delete").Changed())
	play(h, wayOut)
	assert.Empty(t, names(h, "configmaps"))
}

func TestWhatHoldsAProtectedObjectIsNotDeleted(t *testing.T) {
	h := harness.New(t)
	other, namespace, _ := inOtherNamespace(h)
	t.Cleanup(func() {
		h.Kubectl("delete", "namespace/"+other, "crd/"+widgetResource(h), "--wait=false", "--ignore-not-found")
	})
	h.Apply(namespace + widgetsOfKind(h, "Vault") + configMap("beside"))
	h.AwaitCRD(widgetResource(h))
	inOther := func(manifest string) string {
		return h.KubectlInput(manifest, "apply", "-n", other, "-f", "-", "-o", "jsonpath={.metadata.uid}")
	}
	owner := inOther(fmt.Sprintf("{apiVersion: %s, kind: Vault, metadata: {name: db, %s}}", widgetVersion(h), protect))
	deleteNamespace := "state: absent, definition: [{kind: Namespace, metadata: {name: " + other + "}}, {kind: ConfigMap, metadata: {name: beside}}]"
	deleteCRD := "state: absent, kind: crd, name: " + widgetResource(h)
	refusedAsProtected(t, h, "Vault "+other+"/db", deleteNamespace)
	refusedAsProtected(t, h, "Vault "+other+"/db", deleteCRD)

	h.Kubectl("annotate", "-n", other, widgetResource(h), "db", "kubego.core/protect-")
	inOther(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}},
		metadata: {name: data, %s, ownerReferences: [{apiVersion: %s, kind: Vault, name: db, uid: %s}]}}`, protect, widgetVersion(h), owner))
	deleteOwner := fmt.Sprintf("state: absent, api_version: %s, kind: Vault, name: db, namespace: %s", widgetVersion(h), other)
	for _, args := range []string{deleteNamespace, deleteCRD, deleteOwner} {
		refusedAsProtected(t, h, "PersistentVolumeClaim "+other+"/data", args)
	}
	assert.True(t, succeeds(t, h, deleteOwner+", delete_options: {propagationPolicy: Orphan}, _ansible_check_mode: true").Changed())

	// A ReplicaSet keeps the annotation that its Deployment has dropped.
	inOther(strings.Replace(workload("Deployment", "web", "replicas: 0,", "image: nginx"), "{name: web}", "{name: web, "+protect+"}", 1))
	h.Kubectl("rollout", "status", "-n", other, "deployment/web")
	h.Kubectl("annotate", "-n", other, "deployment/web", "pvc/data", "kubego.core/protect-")
	assert.True(t, succeeds(t, h, deleteNamespace).Changed())
}

func TestPruningKeepsAProtectedObject(t *testing.T) {
	h := harness.New(t)
	applySet(t, h, "shop", configMap("listed")+configMap("dropped")+configMap("protected"))
	h.Kubectl("annotate", "configmap", "protected", "kubego.core/protect=true")
	fewer := applySet(t, h, "shop", configMap("listed"))
	assert.Contains(t, warnings(fewer), "/protected was not pruned, because it is marked kubego.core/protect: true. Remove that annotation")
	succeeds(t, h, "prune_set: shop, state: absent")
	assert.Equal(t, []string{"protected"}, names(h, "configmaps"))
}

func TestAStatefulSetIsNotDeletedWithAProtectedClaim(t *testing.T) {
	h := harness.New(t)
	owner := h.KubectlInput(workload("StatefulSet", "db", "replicas: 0, serviceName: db, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},", "image: nginx"),
		"apply", "-f", "-", "-o", "jsonpath={.metadata.uid}")
	h.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}},
		metadata: {name: data, %s, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: %s}]}}`, protect, owner))
	refusedAsProtected(t, h, "PersistentVolumeClaim "+h.Namespace+"/data", "state: absent, kind: StatefulSet, name: db")
}

func TestANamespaceThatCannotBeSearched(t *testing.T) {
	h := harness.New(t)
	answering := func(code int) string {
		return "_ansible_check_mode: true, state: absent, kind: Namespace, name: " + h.Namespace + ", kubeconfig: " + h.FaultProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/persistentvolumeclaims") {
				harness.Answer(w, code)
			} else {
				server.ServeHTTP(w, r)
			}
		})
	}
	assert.Contains(t, fails(t, h, answering(http.StatusBadRequest)).Msg(), "was not deleted, because a protected object might go with it")
	assert.Contains(t, warnings(succeeds(t, h, answering(http.StatusForbidden))), "go with it regardless: PersistentVolumeClaim (forbidden)")
}
