package k8s_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPruneKeepsWhatIsMarked(t *testing.T) {
	h := harness.New(t)
	other, namespace, _ := inOtherNamespace(h)
	t.Cleanup(func() { h.Kubectl("delete", "namespace", other, "--wait=false") })
	marked := func(metadata string) string { return "---\n{kind: ConfigMap, metadata: {" + metadata + "}}\n" }
	applySet(t, h, "shop", configMap("listed")+configMap("dropped")+namespace+
		marked("name: helm, annotations: {helm.sh/resource-policy: keep}")+
		marked("name: flux, labels: {kustomize.toolkit.fluxcd.io/prune: disabled}")+
		marked("name: argo, namespace: "+other+", annotations: {argocd.argoproj.io/sync-options: 'Validate=false, Prune=false'}"))

	h.WriteFile("few.yml", configMap("listed"))
	fewer := converges(t, h, "src: few.yml, prune_set: shop")
	for _, run := range []*harness.Result{fewer.Check, fewer} {
		assert.Equal(t, []any{"dropped"}, run.Get("pruned.*.name"))
		assert.Contains(t, warnings(run), "/helm was not pruned, because it is marked helm.sh/resource-policy: keep.")
		assert.Contains(t, warnings(run), "Namespace "+other+" was not pruned, because ConfigMap "+other+"/argo, which is marked argocd.argoproj.io/sync-options: Prune=false, would go with it.")
	}

	h.Kubectl("label", "configmap", "flux", "kustomize.toolkit.fluxcd.io/prune-")
	assert.ElementsMatch(t, []any{"flux", "listed"}, succeeds(t, h, "prune_set: shop, state: absent").Get("pruned.*.name"))
	assert.Equal(t, []string{"helm"}, names(h, "configmaps"))
	assert.Equal(t, "Active", h.Get("namespace", other).Get("status.phase"))
}

func TestPruneMeetsACRDThatChangesWhileItLooks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change []string
		pruned bool
	}{
		"deleted": {[]string{"delete", "crd"}, true},
		"moved to another version": {[]string{"patch", "crd", "--type", "json", "-p", `[{"op": "replace", "path": "/spec/versions/0/served", "value": false},
			{"op": "add", "path": "/spec/versions/-", "value": {"name": "v1alpha8", "served": true, "storage": false, "schema": {"openAPIV3Schema": {"type": "object"}}}}]`}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			other, namespace, _ := inOtherNamespace(h)
			t.Cleanup(func() {
				h.Kubectl("delete", "namespace/"+other, "crd/"+widgetResource(h), "--wait=false", "--ignore-not-found")
			})
			h.Apply(widgets(h))
			h.AwaitCRD(widgetResource(h))
			applySet(t, h, "shop", configMap("listed")+namespace)
			collection := "/apis/" + widgetVersion(h) + "/namespaces/" + other + "/widgets"
			h.KubectlInput(fmt.Sprintf(`{"apiVersion": %q, "kind": "Widget", "metadata": {"name": "guest"}}`, widgetVersion(h)), "create", "--raw", collection, "-f", "-")

			var once sync.Once
			config := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				if r.URL.Path == collection {
					once.Do(func() {
						h.Kubectl(append(c.change, widgetResource(h))...)
						assert.Eventually(t, func() bool {
							_, err := h.TryKubectl("", "get", "--raw", collection)
							return err != nil && (c.pruned || strings.Contains(h.Kubectl("api-versions"), h.Namespace+".example.com/v1alpha8"))
						}, time.Minute, 50*time.Millisecond)
					})
				}
				pass.ServeHTTP(w, r)
			})
			h.WriteFile("few.yml", configMap("listed"))
			result := succeeds(t, h, "src: few.yml, prune_set: shop, kubeconfig: "+config)
			assert.Equal(t, c.pruned, len(result.List("pruned")) == 1, warnings(result))
			assert.Equal(t, !c.pruned, strings.Contains(warnings(result), "Widget "+other+"/guest, which is not in the set"), warnings(result))
		})
	}
}
