package compare_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"kubego/internal/nested"
)

const (
	resourcePolicy = "helm.sh/resource-policy"
	releaseName    = "meta.helm.sh/release-name"
)

var (
	hookEvents   = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete"}
	hookPolicies = []string{"", "before-hook-creation", "hook-succeeded", "before-hook-creation,hook-succeeded", "hook-succeeded,hook-failed", "hook-failed"}
)

// chartObject is one of the objects that a random chart may have.
type chartObject struct {
	id string
	// identity has its apiVersion and kind.
	identity object
	others   []object
	// hook has the annotations that make it one.
	hook object
	// accepted is what the next edits start from, and tried is what they made of it.
	accepted, tried draft
}

// draft is what one version of the chart has of an object.
type draft struct {
	template      *node
	omitted, kept bool
}

func (o *chartObject) kind() string                   { return nested.Get[string](o.identity, "kind") }
func (o *chartObject) nameIn(namespace string) string { return namespace + "-" + o.id }
func (o *chartObject) String() string                 { return o.kind() + " " + o.id }

func (o *chartObject) definition(d draft) object {
	definition := nested.With(deepCopy(d.template.render().(object)), o.nameIn("(namespace)"), "metadata", "name")
	added := object{}
	maps.Copy(added, o.hook)
	if d.kept {
		added[resourcePolicy] = "keep"
	}
	for key, value := range added {
		definition = nested.With(definition, value, "metadata", "annotations", key)
	}
	// As in a chart that leaves the bundle to a controller.
	for _, webhook := range nested.Maps(definition, "webhooks") {
		nested.Map(webhook, "clientConfig")["caBundle"] = ""
	}
	return definition
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (r *releases) oneIn(n int) bool { return r.random.IntN(n) == 0 }

// drawChart takes a Secret, a custom resource, five objects of any kind, and two hooks.
func (r *releases) drawChart(kinds []kind) {
	named := func(names ...string) []kind {
		return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool {
			return !slices.Contains(names, nested.Get[string](newNode(&k.Object, r.random).render(), "kind"))
		})
	}
	hooks := named("ConfigMap", "Secret", "ServiceAccount", "Role", "Gadget")
	for i, candidates := range [][]kind{named("Secret"), named("Gadget"), kinds, kinds, kinds, kinds, kinds, hooks, hooks} {
		k := pick(r.random, candidates)
		o := &chartObject{id: fmt.Sprint(i), others: k.Others}
		if i >= 7 {
			events := slices.DeleteFunc(slices.Clone(hookEvents), func(event string) bool { return r.oneIn(2) })
			o.hook = object{"helm.sh/hook": strings.Join(append(events, "test"), ",")}
			if policy := pick(r.random, hookPolicies); policy != "" {
				o.hook["helm.sh/hook-delete-policy"] = policy
			}
			// Such a hook stays, and every later run of it fails.
			if o.hook["helm.sh/hook-delete-policy"] == "hook-failed" {
				o.hook["helm.sh/hook"] = pick(r.random, hookEvents)
			}
		}
		for o.accepted.template == nil || !r.isValid(o, o.accepted) {
			o.accepted = draft{template: newNode(&k.Object, r.random), omitted: r.oneIn(6), kept: r.oneIn(6)}
			o.identity = o.definition(o.accepted)
		}
		if o.kind() == "ValidatingWebhookConfiguration" {
			o.others = append(slices.Clone(o.others), object{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "eA=="})
		}
		o.tried, r.objects = o.accepted, append(r.objects, o)
	}
}

// isValid tells whether the server would create the object.
func (r *releases) isValid(o *chartObject, d draft) bool {
	definition := &unstructured.Unstructured{Object: r.corrected(o.definition(d), r.ours)}
	definition.SetName("valid")
	collection, dryRun := r.collectionIn(r.ours, o.identity), []string{metav1.DryRunAll}
	_, err := collection.Create(r.t.Context(), definition, metav1.CreateOptions{DryRun: dryRun})
	if err == nil && r.mode != clientSideReleases {
		_, err = collection.Apply(r.t.Context(), "valid", definition, metav1.ApplyOptions{DryRun: dryRun, FieldManager: fieldManager})
	}
	return err == nil
}

// editChart lets few invalid objects through, since one fails the whole step.
func (r *releases) editChart() {
	for _, o := range r.objects {
		o.tried = o.accepted
		switch draw := r.random.IntN(12); {
		case draw == 0, draw < 5 && o.tried.omitted:
			o.tried.omitted = !o.tried.omitted
		case draw == 1:
			o.tried.kept = !o.tried.kept
		case draw < 8:
			o.tried.template = o.tried.template.clone()
			for range 1 + r.random.IntN(3) {
				o.tried.template.edit(r.random)
			}
			if !r.isValid(o, o.tried) && !r.oneIn(4) {
				o.tried = o.accepted
			}
		}
	}
}

// values make testdata/chart render the objects as last tried.
func (r *releases) values(namespace string) object {
	objects := object{}
	for _, o := range r.objects {
		if !o.tried.omitted {
			objects[o.id] = toJSON(r.corrected(o.definition(o.tried), namespace))
		}
	}
	return object{"objects": objects}
}

// editByHand does the same to an object of each release, as another field manager.
func (r *releases) editByHand(o *chartObject) {
	annotate := func(value any) object {
		return object{"metadata": object{"annotations": object{resourcePolicy: value}}}
	}
	switch draw := r.random.IntN(10); {
	case draw == 0:
		r.deleteByHand(o)
	case draw == 1:
		r.patchByHand(o, types.MergePatchType, annotate("keep"))
	case draw == 2:
		r.patchByHand(o, types.MergePatchType, annotate(nil))
	case draw == 3:
		r.patchByHand(o, types.MergePatchType, object{"metadata": object{"labels": object{"theirs": "x"}, "annotations": object{"theirs": "x", "one": "drifted"}}})
	case draw < 7 && o.others != nil:
		r.patchByHand(o, types.JSONPatchType, []any{pick(r.random, o.others)})
	default:
		edited := o.accepted
		edited.template = edited.template.clone()
		edited.template.edit(r.random)
		before, after := []byte(toJSON(o.definition(o.accepted))), o.definition(edited)
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(before, []byte(toJSON(after)), before)
		require.NoError(r.t, err)
		// A repeated merge key would not be one in the twin. Without Helm's own metadata, no upgrade adopts the object.
		text := string(patch)
		if toJSON(after) == toJSON(r.corrected(after, r.theirs)) && !strings.Contains(text, `"labels":null`) && !strings.Contains(text, `"annotations":null`) {
			r.patchByHand(o, types.MergePatchType, fromJSON(text))
		}
	}
}

// patchByHand does nothing if the patch does not fit.
func (r *releases) patchByHand(o *chartObject, patchType types.PatchType, patch any) {
	send := func(namespace string) error {
		_, err := r.collectionIn(namespace, o.identity).Patch(r.t.Context(), o.nameIn(namespace), patchType, []byte(toJSON(patch)), metav1.PatchOptions{FieldManager: "others"})
		return err
	}
	if send(r.ours) == nil {
		r.note(o, "by hand: %s", toJSON(patch))
		require.NoError(r.t, send(r.theirs), "%s: %s", o, toJSON(patch))
	}
}
