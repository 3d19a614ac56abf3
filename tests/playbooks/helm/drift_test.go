package helm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestRepairDrift(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	widgets := "widgets." + group
	t.Cleanup(func() { h.Kubectl("delete", "crd", widgets, "--ignore-not-found", "--wait=false") })
	plain := release(h, "shop", write(t, h, "web", with(web, files{
		"crds/widget.yaml":       crd(group),
		"templates/widget.yaml":  widget(group),
		"templates/config.yaml":  configMap("shop", "a: one"),
		"templates/secret.yaml":  "apiVersion: v1\nkind: Secret\nmetadata: {name: shop, annotations: null}\nstringData: {password: " + marker + "{{ randAlpha 8 }}}\n",
		"templates/service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: shop}\nspec: {type: NodePort, clusterIP: '', ports: [{port: 80}]}\n",
	})))
	repairing := with(plain, args{"repair_drift": true})
	converge(t, h, "helm", repairing)
	password := h.Get("secret", "shop").Get("data.password")

	h.Kubectl("scale", "deployment", "shop", "--replicas", "0")
	h.Kubectl("annotate", "secret", "shop", "note=mine")
	h.Kubectl("patch", widgets, "one", "--type", "merge", "-p", `{"spec": {"extra": true}}`)
	steady(t, h, "helm", repairing)

	h.Kubectl("set", "image", "deployment/shop", "web=redis")
	h.Kubectl("delete", "configmap", "shop")
	h.Kubectl("patch", "secret", "shop", "-p", `{"stringData": {"password": "edited"}}`)
	h.Kubectl("patch", widgets, "one", "--type", "merge", "-p", `{"spec": {"size": 9}}`)
	steady(t, h, "helm", plain)
	res := h.Play(`
		- name: "converges: repair"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./web, repair_drift: true}
	`)
	repair, in := res.Task("repair"), " "+h.Namespace+"/"
	t.Run("the result names each object", func(t *testing.T) {
		for _, run := range []*harness.Result{repair, repair.Check} {
			assert.ElementsMatch(t, []string{"Secret" + in + "shop", "ConfigMap" + in + "shop", "Deployment" + in + "shop", "Widget" + in + "one"}, run.Strings("drifted"))
			assert.Len(t, run.List("diff"), 4)
			assert.NotContains(t, run.JSON(), marker)
		}
	})
	t.Run("no revision is made", func(t *testing.T) {
		assert.Equal(t, "1", repair.Get("status.revision"))
	})
	t.Run("the manifest is restored", func(t *testing.T) {
		assert.Equal(t, "nginx", h.Get("deployment", "shop").Get("spec.template.spec.containers.0.image"))
		assert.Equal(t, "shop", h.Get("configmap", "shop").Get("metadata.annotations.meta.helm.sh/release-name"))
		assert.Equal(t, password, h.Get("secret", "shop").Get("data.password"))
	})
	t.Run("what others set survives", func(t *testing.T) {
		assert.Equal(t, 0, h.Get("deployment", "shop").Get("spec.replicas"))
		assert.Equal(t, "mine", h.Get("secret", "shop").Get("metadata.annotations.note"))
		assert.JSONEq(t, `{"extra": true, "size": 1}`, h.Get(widgets, "one").Map("spec").JSON())
	})
	// Helm's own upgrade would leave a custom resource as it is.
	h.Kubectl("patch", widgets, "one", "--type", "merge", "-p", `{"spec": {"size": 9}}`)
	converge(t, h, "helm", with(repairing, args{"values": args{"image": "redis"}}))
	assert.JSONEq(t, `{"extra": true, "size": 1}`, h.Get(widgets, "one").Map("spec").JSON())
}

func TestWhatControllersFillInIsNoDrift(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	t.Cleanup(func() {
		h.Kubectl("delete", "clusterrole/"+group, "clusterrole/part."+group, "validatingwebhookconfiguration/"+group, "--ignore-not-found", "--wait=false")
	})
	shop := with(release(h, "shop", write(t, h, "app", with(app, files{
		"templates/blanks.yaml": strings.ReplaceAll(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: GROUP}, rules: [], aggregationRule: {clusterRoleSelectors: [{matchLabels: {of: GROUP}}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: part.GROUP, labels: {of: GROUP}}, rules: [{apiGroups: [GROUP], resources: [widgets], verbs: [get]}]}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: GROUP}, webhooks: [
  {name: GROUP, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: none, namespace: {{ .Release.Namespace }}}}}]}
`, "GROUP", group),
	}))), args{"repair_drift": true, "wait": true})
	ok(t, h.Module("helm", with(shop, args{"values": args{"colour": "blue"}})))
	ok(t, h.Module("helm", shop))
	h.Kubectl("patch", "validatingwebhookconfiguration", group, "--type", "json", "-p", `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Y2E="}]`)
	require.Eventually(t, func() bool { return len(h.Get("clusterrole", group).List("rules")) > 0 }, time.Minute, 100*time.Millisecond)
	steady(t, h, "helm", shop)
}

func TestARepairRestoresACRDBeforeItsObjects(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	widgets := "widgets." + group
	t.Cleanup(func() {
		h.Kubectl("delete", "crd/"+widgets, "crd/widgets.other."+group, "--ignore-not-found", "--wait=false")
	})
	shop := with(release(h, "shop", write(t, h, "app", with(app, files{
		"templates/crd.yaml":    crd(group),
		"templates/widget.yaml": "{{ if .Release.IsUpgrade }}" + widget(group) + "{{ end }}",
	}))), args{"repair_drift": true, "wait": true})
	ok(t, h.Module("helm", with(shop, args{"values": args{"colour": "blue"}})))
	ok(t, h.Module("helm", shop))

	h.Apply(crd("other." + group))
	h.Kubectl("delete", "crd", widgets)
	assert.Equal(t, []string{"CustomResourceDefinition " + widgets, "Widget " + h.Namespace + "/one"}, converge(t, h, "helm", shop).Strings("drifted"))
	assert.Equal(t, 1, h.Get(widgets, "one").Get("spec.size"))
}

func TestARepairNamesTheFinalizerOfADeletedObject(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"repair_drift": true})
	ok(t, h.Module("helm", shop))
	h.Kubectl("patch", "configmap", "shop", "-p", `{"metadata": {"finalizers": ["example.com/hold"]}}`)
	h.Kubectl("delete", "configmap", "shop", "--wait=false")
	assert.Contains(t, failure(t, h.Module("helm", shop)), "example.com/hold")
	h.Kubectl("patch", "configmap", "shop", "-p", `{"metadata": {"finalizers": null}}`)
}

func TestAFailedRepairAdvisesWhatAHelmTaskCanDo(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "turns", turns)), args{"repair_drift": true})
	ok(t, h.Module("helm", shop))
	h.Kubectl("patch", "service", "shop", "--type", "merge", "-p", `{"spec": {"ports": [{"name": "http", "port": 81}, {"name": "theirs", "port": 9090}]}}`)
	message := failure(t, h.Module("helm", shop))
	assert.Contains(t, message, "spec.ports[9090]. Undo the edit by hand, or delete the object")
	assert.NotContains(t, message, "merge_type")
	h.Kubectl("delete", "service", "shop")
	ok(t, h.Module("helm", shop))
	assertTurn(t, h, 0)
}

func TestHelm4CanUpgradeAfterARepair(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "dns", with(dns, files{
		"values.yaml":          "protocols: [UDP, TCP]\nmodes: [one]\ncolour: red\n",
		"templates/extra.yaml": configMap("extra", "{{ .Values.colour }}: key\n  colour: {{ .Values.colour }}"),
	}))
	helm4(h, "install", "shop", chart)
	addOthersItems(h)
	h.Kubectl("set", "env", "deployment/dns", "MODE=edited")
	h.Kubectl("patch", "service", "dns", "--type", "json", "-p", `[{"op": "remove", "path": "/spec/ports/0"}]`)
	h.Kubectl("delete", "configmap", "extra")
	repair := converge(t, h, "helm", with(release(h, "shop", chart), args{"repair_drift": true}))
	assert.Len(t, repair.Strings("drifted"), 3)
	assertLists(t, h, []string{"udp", "tcp", "theirs"}, []string{"one", "theirs"})

	// The upgrade changes or removes each field that the repair wrote.
	helm4(h, "upgrade", "shop", chart, "--set", "protocols={TCP},modes={two},colour=blue")
	assertLists(t, h, []string{"tcp", "theirs"}, []string{"two", "theirs"})
	assert.JSONEq(t, `{"blue": "key", "colour": "blue"}`, h.Get("configmap", "extra").Map("data").JSON())
}
