package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const recordedKinds = "metadata.annotations.applyset.kubernetes.io/contains-group-kinds"

// inOtherNamespace gives a second namespace's name, its manifest, and that of a ServiceAccount "far" in it.
func inOtherNamespace(h *harness.H) (name, namespace, account string) {
	name = h.Namespace + "-other"
	return name, namespaceManifest(name), fmt.Sprintf("---\n{kind: ServiceAccount, metadata: {name: far, namespace: %s}}\n", name)
}

func TestPruneSetRecordsItsMembers(t *testing.T) {
	h := harness.New(t)
	other, namespace, account := inOtherNamespace(h)
	h.WriteFile("all.yml", configMap("kept")+namespace+account)
	all := converges(t, h, "src: all.yml, prune_set: shop")
	record := h.Get("secret", "shop")
	assert.Equal(t, "ConfigMap,Namespace,ServiceAccount", record.Get(recordedKinds))
	assert.Equal(t, other, record.Get("metadata.annotations.applyset.kubernetes.io/additional-namespaces"))
	assert.Equal(t, record.Get("metadata.labels.applyset.kubernetes.io/id"), all.Get("result.results.0.result.metadata.labels.applyset.kubernetes.io/part-of"))
}

func TestPruneSetDeletesOnlyItsUnlistedMembers(t *testing.T) {
	h := harness.New(t)
	_, namespace, account := inOtherNamespace(h)
	h.Apply(configMap("bystander"))
	applySet(t, h, "shop", configMap("kept")+configMap("dropped")+namespace+account)
	converges(t, h, "kind: ConfigMap, name: theirs, prune_set: blog, apply: true")
	h.WriteFile("few.yml", configMap("kept")+namespace)
	fewer := play(h, `
		- {name: "converges: fewer", kubego.core.k8s: {src: few.yml, prune_set: shop, wait: true}}
	`).Task("fewer")
	assert.ElementsMatch(t, []any{"dropped", "far"}, fewer.Get("pruned.*.name"))
	assert.Equal(t, fewer.Get("pruned"), fewer.Check.Get("pruned"))
	assert.Contains(t, fewer.Check.Get("diff.*.before_header"), "ConfigMap "+h.Namespace+"/dropped")
	for _, request := range harness.Writes(fewer.Requests()) {
		if request.Verb == "delete" {
			assert.NotEmpty(t, request.Body.Get("preconditions.uid"))
		}
	}
	assert.Equal(t, "ConfigMap,Namespace", h.Get("secret", "shop").Get(recordedKinds))
	assert.Equal(t, []string{"bystander", "kept", "theirs"}, names(h, "configmaps"))
}

func TestFailedRunPrunesNothingAndOrphansNothing(t *testing.T) {
	h := harness.New(t)
	applySet(t, h, "shop", configMap("kept")+configMap("dropped"))
	h.WriteFile("broken.yml", configMap("kept")+"---\n{kind: Secret, metadata: {name: orphan}}\n"+configMap("Bad_Name"))
	fails(t, h, "src: broken.yml, prune_set: shop")
	assert.Contains(t, warnings(succeeds(t, h, "src: broken.yml, prune_set: shop, continue_on_error: true")), "Nothing was pruned")
	assert.ElementsMatch(t, []any{"dropped", "orphan"}, applySet(t, h, "shop", configMap("kept")).Get("pruned.*.name"))
}

func TestPruneSetRefusesWhatCouldDeleteTooMuch(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: taken}}")
	applySet(t, h, "shop", configMap("kept"))
	h.WriteFile("empty.yml", "# nothing\n")
	h.WriteFile("one.yml", configMap("one"))
	assertRefusals(t, h, map[string]string{
		"src: empty.yml, prune_set: shop":                       "refuses an input with no objects",
		"src: one.yml, prune_set: taken":                        "is not the record of a set",
		"src: one.yml, prune_set: shop, label_selectors: [a=b]": "needs the whole list",
	})
	assert.Equal(t, []string{"kept"}, names(h, "configmaps"))
	assert.Equal(t, []string{"shop", "taken"}, names(h, "secrets"))
}

func TestPruneKeepsANamespaceThatIsInUse(t *testing.T) {
	h := harness.New(t)
	other, namespace, account := inOtherNamespace(h)
	applySet(t, h, "shop", configMap("kept")+namespace+account)
	assert.Contains(t, warnings(applySet(t, h, "shop", configMap("kept")+account)), "Namespace "+other+" was not pruned")
	h.Kubectl("create", "configmap", "guest", "--namespace", other)
	assert.Contains(t, warnings(applySet(t, h, "shop", configMap("kept"))), "/guest, which is not in the set, would go with it")
}

func TestAbsentDeletesTheWholeSet(t *testing.T) {
	h := harness.New(t)
	other, namespace, _ := inOtherNamespace(h)
	h.Apply(configMap("bystander"))
	applySet(t, h, "blog", configMap("theirs"))
	applySet(t, h, "shop", configMap("kept")+namespace)
	h.WriteFile("one.yml", configMap("kept"))
	assert.Contains(t, warnings(succeeds(t, h, "src: one.yml, prune_set: none, namespace: null, state: absent")), "never guesses the namespace")
	assert.Equal(t, []any{other}, converges(t, h, "src: one.yml, prune_set: shop, state: absent").Get("pruned.*.name"))
	assert.Equal(t, []string{"bystander", "theirs"}, names(h, "configmaps"))
	assert.Equal(t, []string{"blog"}, names(h, "secrets"))
}

func TestPruneSetMakesItsNamespaceAndKinds(t *testing.T) {
	h := harness.New(t)
	home := h.Namespace + "-home"
	h.Vars["home"] = home
	h.WriteFile("app.yml", fmt.Sprintf("{apiVersion: %s, kind: Flange, metadata: {name: w}}\n%s---\n{kind: Namespace, metadata: {name: %s}}", widgetVersion(h), widgetsOfKind(h, "Flange"), home))
	h.WriteFile("less.yml", configMap("only"))
	res := h.Play(`
		- {name: "converges: app", kubego.core.k8s: {src: app.yml, namespace: "{{ home }}", prune_set: app}}
		- {name: "converges: less", kubego.core.k8s: {src: less.yml, namespace: "{{ home }}", prune_set: app, wait: true}}
		- {name: "converges: absent", kubego.core.k8s: {src: app.yml, namespace: "{{ home }}", prune_set: app, state: absent}}
	`)
	assert.Equal(t, []any{"Flange", "CustomResourceDefinition"}, res.Task("less").Get("pruned.*.kind"))
	assert.Equal(t, []any{"only"}, res.Task("absent").Get("pruned.*.name"))
}
