package docs_test

import (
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

func TestTheShopExampleFromPreviewToTeardown(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS(filepath.Join(h.Checkout, "examples/shop"))))
	require.NotZero(t, h.Command("sh", "-c", "command -v kubectl || command -v helm").Code)
	namespace := unusedNamespace(t, h)
	play := func(args ...string) *harness.Run {
		return h.Command("ansible-playbook", append(args, "-e", "shop_namespace="+namespace)...)
	}
	get := func(kind, name string) harness.Object { return h.Get(kind, name, "--namespace", namespace) }
	const image, page = "spec.template.spec.containers.0.image", "Fetch its front page"

	preview := play("deploy.yml", "--check").OK()
	assert.Contains(t, preview.Stdout, "+ create  Deployment "+namespace+"/shop")
	assert.Nil(t, h.Get("namespace", namespace))

	deploy := play("deploy.yml").OK()
	assert.Equal(t, changedTasks(preview), changedTasks(deploy))
	assert.Contains(t, deploy.Task("Run the Job").Get("log"), "shop runs /migrations/001-products.sql")
	assert.Contains(t, deploy.Task(page).Get("content"), "Welcome to the shop")
	password := get("secret", "database").Text("data.DB_PASSWORD")
	require.NotEmpty(t, password)
	assert.Empty(t, changedTasks(play("deploy.yml").OK()))

	broken := play("deploy.yml", "-e", "shop_version=1.999999", "-e", "shop_timeout=3")
	require.NotZero(t, broken.Code)
	assert.Equal(t, "busybox:1.999999", get("deployment", "shop").Get(image))

	assert.Contains(t, play("rollback.yml").OK().Task(page).Get("content"), "Welcome to the shop")
	assert.Equal(t, "busybox:1.37", get("deployment", "shop").Get(image))
	assert.Empty(t, changedTasks(play("deploy.yml", "--check").OK()))
	assert.Equal(t, password, get("secret", "database").Get("data.DB_PASSWORD"))

	h.Kubectl("create", "configmap", "not-ours", "--namespace", namespace)
	play("teardown.yml").OK()
	left := h.Kubectl("get", "deployments,services,jobs,configmaps,secrets,serviceaccounts,limitranges", "--namespace", namespace, "-o", "name")
	assert.ElementsMatch(t, []string{"configmap/kube-root-ca.crt", "configmap/not-ours", "serviceaccount/default"}, strings.Fields(left))
}
