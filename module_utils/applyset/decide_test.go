package applyset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/reconcile"
)

const (
	inSet       = "labels: {" + MemberLabel + ": ours}"
	terminating = "deletionTimestamp: '2025-01-01T00:00:00Z'"
)

// item makes an object from "Kind.group name" and fields of its metadata. Its UID is its name.
func item(t *testing.T, title string, metadata ...string) found {
	kindName, name, _ := strings.Cut(title, " ")
	kind := schema.ParseGroupKind(kindName)
	documents, err := manifest.Dictionaries("test", fmt.Appendf(nil, "{metadata: {name: %s, uid: %[1]s, %s}}", name, strings.Join(metadata, ", ")))
	require.NoError(t, err)
	resource := kube.Resource{Group: kind.Group, Version: "v1", Kind: kind.Kind, Plural: strings.ToLower(kind.Kind) + "s"}
	resource.Namespaced = !resource.IsNamespace() && !resource.IsCRD()
	return found{resource.Ref("shop", name), &kube.Object{Object: documents[0]}}
}

// owners takes "Kind name" of the core group, with a "!" after the name of a controller.
func owners(titles ...string) string {
	var references []string
	for _, title := range titles {
		title, controller := strings.CutSuffix(title, "!")
		kind, name, _ := strings.Cut(title, " ")
		references = append(references, fmt.Sprintf("{apiVersion: v1, kind: %s, name: %s, uid: %[2]s, controller: %t}", kind, name, controller))
	}
	return "ownerReferences: [" + strings.Join(references, ", ") + "]"
}

func labelledBy(manager string) string {
	return fmt.Sprintf("managedFields: [{manager: %s, fieldsV1: {'f:metadata': {'f:labels': {'f:%s': {}}}}}]", manager, MemberLabel)
}

func TestDecide(t *testing.T) {
	m := membership{labelled: sets.New[types.UID]("listed", "stray"), unlisted: sets.New[types.UID]("stray"), managers: []string{"kubego", "ansible"}}
	ours, copied := labelledBy("kubego"), labelledBy("operator")
	for name, c := range map[string]struct {
		metadata []string
		action   action
		reason   string
	}{
		"no owner":                               {[]string{ours}, prune, ""},
		"no owner, restored from a backup":       {[]string{labelledBy("kubectl")}, prune, ""},
		"foreign owner":                          {[]string{ours, owners("Pod other")}, keep, "its owner, Pod other, is not in the set"},
		"foreign owner, label of unknown origin": {[]string{owners("Pod other")}, keep, "its owner, Pod other, is not in the set"},
		"foreign controller":                     {[]string{ours, owners("Pod other!")}, keep, "its owner, Pod other, is not in the set"},
		"foreign owner among two":                {[]string{ours, owners("Pod stray", "Pod other")}, keep, "its owner, Pod other, is not in the set"},
		"owner in the set":                       {[]string{ours, owners("Pod listed")}, prune, ""},
		"owner in the set, server-side apply":    {[]string{labelledBy("ansible"), owners("Pod listed")}, prune, ""},
		"adopted by a listed member":             {[]string{ours, owners("Pod listed!")}, keep, "Pod listed controls it"},
		"adopted by a stray":                     {[]string{ours, owners("Pod stray!")}, prune, ""},
		"label copied from its controller":       {[]string{copied, owners("Pod listed!")}, ignore, ""},
		"label copied from a plain owner":        {[]string{copied, owners("Pod listed")}, ignore, ""},
		"label copied down two levels":           {[]string{copied, owners("Pod other!")}, ignore, ""},
		"adopted by Helm":                        {[]string{ours, "annotations: {meta.helm.sh/release-name: web}"}, keep, "it belongs to the Helm release web"},
		"rendered by helm template":              {[]string{ours, "labels: {app.kubernetes.io/managed-by: Helm}"}, prune, ""},
		"another set's record":                   {[]string{ours, "labels: {" + idLabel + ": theirs}"}, keep, "it is the record of another set"},
	} {
		action, reason := m.decide(item(t, "Secret a", c.metadata...).object)
		assert.Equal(t, c.action, action, name)
		assert.Equal(t, c.reason, reason, name)
	}
}

func TestFirstSurvivor(t *testing.T) {
	listed := sets.New(schema.GroupKind{Kind: "Pod"}, schema.GroupKind{Kind: "Secret"})
	for name, c := range map[string]struct {
		objects  []found
		survivor string
	}{
		"empty":                         {nil, ""},
		"what every namespace has":      {[]found{item(t, "ConfigMap kube-root-ca.crt"), item(t, "ServiceAccount default")}, ""},
		"another group's look-alike":    {[]found{item(t, "ServiceAccount.example.com default")}, "default"},
		"another set's account":         {[]found{item(t, "ServiceAccount default", "labels: {"+MemberLabel+": theirs}")}, "default"},
		"a stray":                       {[]found{item(t, "Secret stray", inSet)}, ""},
		"a member that is kept":         {[]found{item(t, "Secret kept", inSet)}, "kept"},
		"someone else's":                {[]found{item(t, "Secret stray"), item(t, "Secret guest")}, "guest"},
		"already being deleted":         {[]found{item(t, "Secret guest", terminating)}, ""},
		"a member Service's":            {[]found{item(t, "Endpoints web", inSet)}, ""},
		"hand-made Endpoints":           {[]found{item(t, "Endpoints web")}, "web"},
		"a stray's descendants":         {[]found{item(t, "Pod c", owners("Pod b")), item(t, "Pod b", owners("Secret stray")), item(t, "Secret stray")}, ""},
		"owned by a cluster-wide stray": {[]found{item(t, "Pod a", owners("Node stray"))}, ""},
		"owned from outside":            {[]found{item(t, "Secret data", owners("Node other!"))}, "data"},
		"owned by the namespace":        {[]found{item(t, "Secret data", owners("Namespace shop"))}, "data"},
		"one of two owners stays":       {[]found{item(t, "Secret data", owners("Secret stray", "Node other"))}, "data"},
		"its owner is gone":             {[]found{item(t, "Pod a", owners("Pod gone"))}, ""},
		"two that own each other":       {[]found{item(t, "Pod a", owners("Pod b")), item(t, "Pod b", owners("Pod a"))}, "a"},
	} {
		survivor := ""
		if first := (contents{c.objects, listed}).firstSurvivor("ours", sets.New[types.UID]("stray")); first != nil {
			survivor = first.ref.Name
		}
		assert.Equal(t, c.survivor, survivor, name)
	}
}

func TestPlan(t *testing.T) {
	const project, crd = "Project.project.openshift.io", "CustomResourceDefinition.apiextensions.k8s.io"
	s := &Set{Parent: kube.Secrets.Ref("home", "app"), id: "ours", parent: item(t, "Secret record").object}
	written := func(title string) reconcile.Outcome {
		object := item(t, title)
		return reconcile.Outcome{Ref: object.ref, After: object.object}
	}
	predicted := func(title string) reconcile.Outcome {
		return reconcile.Outcome{Ref: item(t, title).ref, After: &kube.Object{}}
	}
	for name, c := range map[string]struct {
		listed   []reconcile.Outcome
		labelled []found
		want     []string
	}{
		"namespaces and CRDs come last": {
			nil, []found{item(t, "Namespace a"), item(t, crd+" b"), item(t, project+" c"), item(t, "Secret d")},
			[]string{"Secret shop/d", "Namespace a", "CustomResourceDefinition b", "Project c"},
		},
		"listed by name":               {[]reconcile.Outcome{predicted("Secret a")}, []found{item(t, "Secret a")}, nil},
		"listed in another group":      {[]reconcile.Outcome{written("Role.example.com a")}, []found{item(t, "Role a")}, nil},
		"listed as a Project":          {[]reconcile.Outcome{predicted("ProjectRequest.project.openshift.io a")}, []found{item(t, "Namespace a")}, nil},
		"served by two groups":         {nil, []found{item(t, "Namespace a"), item(t, project+" a")}, []string{"Namespace a"}},
		"a listed Service's Endpoints": {[]reconcile.Outcome{predicted("Service web")}, []found{item(t, "Endpoints web")}, nil},
		"owned by the record":          {nil, []found{item(t, "Secret a", labelledBy("kubego"), owners("Secret record"))}, []string{"Secret shop/a"}},
		"the record's namespace":       {nil, []found{item(t, project+" home")}, []string{"Project home: the set still has objects in it"}},
		"a listed object's Project":    {[]reconcile.Outcome{written("Secret a")}, []found{item(t, project+" shop")}, []string{"Project shop: the set still has objects in it"}},
		"a listed object's CRD": {
			[]reconcile.Outcome{written("Widget.example.com a")}, []found{item(t, crd+" widgets.example.com")},
			[]string{"CustomResourceDefinition widgets.example.com: the set still has objects in it"},
		},
	} {
		var got []string
		p := s.plan(c.listed, c.labelled)
		for _, stray := range append(p.objects, p.containers...) {
			got = append(got, strings.TrimSuffix(stray.Ref.String()+": "+stray.Spared, ": "))
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestPlanCountsOnlyWhatIsDeleted(t *testing.T) {
	s := &Set{Parent: kube.Secrets.Ref("home", "app"), parent: item(t, "Secret record").object}
	absent, present := item(t, "Secret absent"), item(t, "Secret present")
	p := s.plan(
		[]reconcile.Outcome{{Ref: absent.ref, Before: absent.object}, {Ref: present.ref, Before: present.object, After: present.object}},
		[]found{absent, present, item(t, "Secret stray"), item(t, "Secret kept", owners("Node other")), item(t, "Namespace undecided")})
	assert.Equal(t, []types.UID{"absent", "stray"}, sets.List(p.deleted))
}
