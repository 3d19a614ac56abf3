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
	h.WriteFile("app.yml", fmt.Sprintf("{apiVersion: %s, kind: Flange, metadata: {name: w}}\n%s---\n{kind: Namespace, metadata: {name: %s}}", widgetVersion(h), widgetsOfKind(h, "Flange"), home))
	h.WriteFile("less.yml", configMap("only"))
	set := "prune_set: app, namespace: " + home
	converges(t, h, "src: app.yml, "+set)
	assert.Equal(t, []any{"Flange", "CustomResourceDefinition"}, converges(t, h, "src: less.yml, wait: true, "+set).Get("pruned.*.kind"))
	assert.Equal(t, []any{"only"}, converges(t, h, "src: app.yml, state: absent, "+set).Get("pruned.*.name"))
}

func TestAbsentWithNoDefinitionDeletesOnlyTheSet(t *testing.T) {
	h := harness.New(t)
	other, namespace, account := inOtherNamespace(h)
	h.Apply(configMap("bystander"))
	applySet(t, h, "blog", configMap("theirs"))
	applySet(t, h, "shop", configMap("ours")+configMap("released")+workload("Deployment", "web", "replicas: 0,", "image: nginx")+namespace+account)
	h.Kubectl("annotate", "configmap", "released", "meta.helm.sh/release-name=cache")
	h.Kubectl("create", "configmap", "guest", "--namespace", other)
	h.WriteFile("empty.yml", "# nothing\n")
	h.WriteFile("empty.j2", "{% if false %}kind: ConfigMap{% endif %}\n")
	res := play(h, `
		- {name: "fails: src", kubego.core.k8s: {prune_set: shop, state: absent, src: empty.yml}}
		- {name: "fails: template", kubego.core.k8s: {prune_set: shop, state: absent, template: empty.j2}}
		- {name: "fails: lookup", kubego.core.k8s: {prune_set: shop, state: absent, definition: "{{ lookup('template', 'empty.j2') }}"}}
	`)
	for _, task := range res.Tasks {
		assert.Contains(t, task.Msg(), "refuses an input with no objects", task.Name)
	}
	for _, input := range []string{
		"src: ''", "src: null", "template: ''", "template: []", "template: null", "definition: null", "definition: ''", "definition: []", "definition: {}",
		"name: ours", "name: ''", "kind: ''", "label_selectors: [a=b]", "namespace: ''", "namespace: null",
	} {
		assert.False(t, fails(t, h, "prune_set: shop, state: absent, "+input).Changed(), input)
	}
	fails(t, h, "prune_set: shop")
	assert.False(t, succeeds(t, h, "prune_set: shop, state: absent, namespace: "+other).Changed())

	removal := converges(t, h, "prune_set: shop, state: absent, wait: true")
	assert.Equal(t, []any{"web", "ours", "far"}, removal.Get("pruned.*.name"))
	assert.Equal(t, removal.Get("pruned"), removal.Check.Get("pruned"))
	assert.Equal(t, []string{"web", "ours", "far", "shop"}, writtenNames(removal))
	assert.Regexp(t, "(?s)released was not pruned.*/guest, which is not in the set", warnings(removal))
	assert.Equal(t, []string{"bystander", "released", "theirs"}, names(h, "configmaps"))
	assert.Equal(t, []string{"blog"}, names(h, "secrets"))
	assert.Nil(t, h.Get("namespace", other).Get("metadata.deletionTimestamp"))

	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: shop}}")
	assert.Contains(t, fails(t, h, "prune_set: shop, state: absent").Msg(), "is not the record of a set")
}

func TestRemovedSetTakesItsOwnNamespaceLast(t *testing.T) {
	h := harness.New(t)
	other, namespace, account := inOtherNamespace(h)
	home := h.Namespace + "-home"
	h.WriteFile("app.yml", namespaceManifest(home)+configMap("ours")+namespace+account)
	set := "prune_set: app, namespace: " + home
	preview := h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  tasks:
		    - {name: create, kubego.core.k8s: {src: app.yml, `+set+`}}
		    - {name: remove, kubego.core.k8s: {state: absent, `+set+`}}
		    - {name: again, kubego.core.k8s: {state: absent, `+set+`}}
	`, "--check").OK()
	assert.Equal(t, []bool{true, false}, []bool{preview.Task("remove").Changed(), preview.Task("again").Changed()})
	succeeds(t, h, "src: app.yml, "+set)
	assert.Equal(t, []any{"ours", "far", other, home}, converges(t, h, "state: absent, "+set).Get("pruned.*.name"))
}
