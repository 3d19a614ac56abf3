package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func changedTasks(run *harness.Run) (names []string) {
	for _, task := range run.Tasks {
		if task.Changed() {
			names = append(names, task.Name)
		}
	}
	return names
}

// unusedNamespace names a namespace that does not exist, and deletes it after the test.
func unusedNamespace(t *testing.T, h *harness.H) string {
	name := h.Namespace + "-shop"
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "--wait=false", "namespace", name) })
	return name
}

// provideVolume stands in for a storage class. It binds to one claim only, since other tests share the cluster.
func provideVolume(t *testing.T, h *harness.H, namespace string) {
	h.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {accessModes: [ReadWriteOnce],
  capacity: {storage: 1Gi}, hostPath: {path: %[2]q}, claimRef: {namespace: %[1]s, name: orders}}}`, namespace, t.TempDir()))
	t.Cleanup(func() {
		_, _ = h.TryKubectl("", "delete", "--wait=false", "namespace/"+namespace, "persistentvolume/"+namespace)
	})
}

func TestTheShopExampleFromPreviewToTeardown(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS(filepath.Join(h.Checkout, "examples/shop"))))
	require.NotZero(t, h.Command("sh", "-c", "command -v kubectl || command -v helm").Code)
	staging, production := h.Namespace+"-staging", h.Namespace+"-production"
	provideVolume(t, h, staging)
	provideVolume(t, h, production)
	h.Env["STAGING_PASSWORD"], h.Env["PRODUCTION_PASSWORD"], h.Env["KUBEGO_PLAN_KEY"] = "first-staging", "first-production", "a key of sufficient length"
	namespaces := harness.Object{"shop_namespace": h.Namespace + "-{{ inventory_hostname }}"}.JSON()
	play := func(args ...string) *harness.Run {
		return h.Command("ansible-playbook", append(args, "-e", namespaces)...)
	}
	withPlan := func(variable string, args ...string) *harness.Run {
		h.Env[variable] = "plan.json"
		defer delete(h.Env, variable)
		return play(append([]string{"deploy.yml"}, args...)...)
	}
	pods := func(namespace, app string) string {
		return h.Kubectl("get", "pods", "--namespace", namespace, "--selector", "app="+app, "-o", "name")
	}
	image := func(namespace string) any {
		return h.Get("deployment", "shop", "--namespace", namespace).Get("spec.template.spec.containers.0.image")
	}
	const page = "Fetch its front page"

	preview := withPlan("KUBEGO_PLAN_FILE", "--check").OK()
	assert.Contains(t, preview.Stdout, "+ create  Deployment "+production+"/shop")
	assert.Nil(t, h.Get("namespace", staging))
	deploy := withPlan("KUBEGO_PLAN_EXPECT").OK()
	assert.Equal(t, changedTasks(preview), changedTasks(deploy))
	assert.NotContains(t, deploy.Stdout+deploy.Stderr, "Planned and not done")
	assert.Contains(t, deploy.TaskOn("production", "Run the Job").Get("log"), "shop runs /migrations/001-products.sql")
	assert.Contains(t, deploy.TaskOn("production", page).Get("content"), "Welcome to the shop")
	assert.Len(t, strings.Fields(pods(production, "shop")), 2)

	database, untouched := pods(staging, "database"), pods(staging, "cache")+pods(production, "database")+pods(production, "shop")
	h.Env["STAGING_PASSWORD"] = "second-staging"
	assert.NotZero(t, withPlan("KUBEGO_PLAN_EXPECT").Code, "the old plan has another password")
	preview = withPlan("KUBEGO_PLAN_FILE", "--check", "--diff").OK()
	assert.NotContains(t, preview.Stdout+h.ReadFile("plan.json"), "second-staging")
	assert.Len(t, changedTasks(withPlan("KUBEGO_PLAN_EXPECT").OK()), 2, "the login and the releases of staging")
	assert.NotEqual(t, database, pods(staging, "database"))
	assert.Equal(t, "second-staging\n", h.Kubectl("exec", "--namespace", staging, "deployment/database", "--", "sh", "-c", "echo $DB_PASSWORD"))
	assert.Equal(t, untouched, pods(staging, "cache")+pods(production, "database")+pods(production, "shop"))

	require.NotZero(t, play("deploy.yml", "-e", "shop_version=1.999999", "-e", "shop_timeout=3").Code)
	assert.Equal(t, []any{"busybox:1.999999", "busybox:1.37"}, []any{image(staging), image(production)})
	assert.Contains(t, play("rollback.yml", "--limit", "staging").OK().Task(page).Get("content"), "Welcome to the shop")
	assert.Equal(t, "busybox:1.37", image(staging))
	assert.Empty(t, changedTasks(play("deploy.yml").OK()))

	play("teardown.yml").OK()
	assert.Contains(t, h.Module("k8s", harness.Object{"kind": "Namespace", "name": production, "state": "absent"}).Msg(), "orders is protected")
	left := h.Kubectl("get", "deployments,services,jobs,configmaps,secrets,serviceaccounts,limitranges,pvc", "--namespace", production, "-o", "name")
	assert.ElementsMatch(t, []string{
		"persistentvolumeclaim/orders", "configmap/kube-root-ca.crt", "secret/kubego-config-key", "serviceaccount/default",
	}, strings.Fields(left))
}
