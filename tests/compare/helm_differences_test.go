package compare_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"kubego/internal/nested"
)

// helmDifference is a case in which we differ from the helm program on purpose.
type helmDifference struct {
	name, reason string
	// skips says that the twin must be left out of the step.
	skips func(s *step) bool
	// avoids picks the objects to delete from both releases before the step.
	avoids func(s *step, o *chartObject) bool
	// prepare returns a JSON patch for the twin's object, or nil. It comes between our turn and the program's.
	prepare func(s *step, o *chartObject) ([]byte, error)
	// spares picks the twin's objects to delete at that same moment, which the program could not write.
	spares func(r *releases, s *step, o *chartObject) bool
	// amend turns the twin's object into the one that we must have.
	amend func(c *comparison)
}

// comparison is one object of both releases after a step. The objects are nil where missing.
type comparison struct {
	*step
	object       *chartObject
	ours, theirs object
}

var helmDifferences = []helmDifference{
	{
		name:   "nothing differs",
		reason: "A task that asks for what is deployed is ok, where Helm makes a revision.",
		skips: func(s *step) bool {
			newest := s.ourBefore.newest()
			return !s.force && newest.Info.Status == "deployed" && toJSON(newest.Config) == toJSON(s.target.Config)
		},
	},
	{
		name:   "repeated merge key",
		reason: "Helm's patch edits or deletes the wrong one of two items that share a key, so the twin's chart has unique keys.",
		amend: func(c *comparison) {
			if c.ours != nil && c.theirs != nil {
				restoreKeys(&write{twins: &twins{}, forKubectl: c.theirs, theirBefore: c.theirBefore.live[c.object], afterReal: c.ourAfter.live[c.object]}, c.theirs)
			}
		},
	},
	{
		name:   "null in a declared field",
		reason: "It unsets the field of a custom resource. The server refuses Helm 4's apply of it, so the twin's chart leaves it out.",
	},
	{
		name:   "stringData",
		reason: "A key that the chart drops from it leaves the Secret. Helm removes it from stringData, which the server does not store.",
		amend: func(c *comparison) {
			wanted := c.target.definition(c.object)
			for _, record := range c.ourBefore.records {
				for key := range nested.Map(record.definition(c.object), "stringData") {
					if nested.Get[any](wanted, "stringData", key) == nil && nested.Get[any](wanted, "data", key) == nil && nested.Get[any](c.ours, "data", key) == nil {
						delete(nested.Map(c.theirs, "data"), key)
					}
				}
			}
			if len(nested.Map(c.theirs, "data")) == 0 {
				delete(c.theirs, "data")
			}
		},
	},
	{
		name:   "null in stringData",
		reason: "It is an empty text in an upgrade, as it is in an install. Helm's patch drops it.",
		amend: func(c *comparison) {
			for key, value := range nested.Map(c.target.definition(c.object), "stringData") {
				if value == nil && c.theirs != nil && nested.Get[any](c.ours, "data", key) == "" {
					mergeInto(c.theirs, object{"data": object{key: ""}})
				}
			}
		},
	},
	{
		name:   "filled in by a controller",
		reason: "An empty caBundle in the chart does not erase the one that was injected.",
		amend: func(c *comparison) {
			for _, webhook := range nested.Maps(c.theirs, "webhooks") {
				for _, was := range having(c.ourBefore.live[c.object]["webhooks"], "name", nested.Get[string](webhook, "name")) {
					if bundle := nested.Get[any](was, "clientConfig", "caBundle"); bundle != nil && !c.force {
						nested.Map(webhook, "clientConfig")["caBundle"] = bundle
					}
				}
			}
		},
	},
	{
		name:   "emptied list or dictionary",
		reason: "It stays, empty. A server-side apply that removes its last item removes it too, so we apply once more.",
		amend: func(c *comparison) {
			if c.empties(c.object) && !slices.ContainsFunc(differences("", c.ours, c.theirs), func(d string) bool { return !isMissingInSecond(d) }) {
				c.theirs = c.ours
			}
		},
	},
	{
		name:   "fields that were patched",
		reason: "An apply always takes them over. Helm 4 does so only after a revision that was patched, and else leaves them for good.",
		prepare: func(s *step, o *chartObject) ([]byte, error) {
			if !s.serverSide || s.theirBefore.live[o] == nil || s.ourAfter.live[o] == nil || nested.Get[any](stored(s.ourAfter.live[o]), "metadata", "managedFields", "helm Update") != nil {
				return nil, nil
			}
			return csaupgrade.UpgradeManagedFieldsPatch(&unstructured.Unstructured{Object: s.theirBefore.live[o]}, sets.New("helm"), "helm")
		},
	},
	{
		name:   "fields that exclude each other",
		reason: "A live field that excludes one of the chart's is removed, another manager's only with force_conflicts. The server refuses Helm 4's apply.",
		spares: func(r *releases, s *step, o *chartObject) bool {
			if !s.serverSide || s.ourError != "" || s.target.definition(o) == nil || changeBetween(s.ourBefore.live[o], s.ourAfter.live[o]) == nil {
				return false
			}
			definition := &unstructured.Unstructured{Object: r.corrected(s.target.definition(o), r.theirs)}
			definition.SetName(o.nameIn(r.theirs))
			options := metav1.ApplyOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: "helm", Force: s.forceConflicts}
			_, err := r.collectionIn(r.theirs, o.identity).Apply(r.t.Context(), definition.GetName(), definition, options)
			return apierrors.IsInvalid(err)
		},
		amend: func(c *comparison) {
			if slices.Contains(c.spared, c.object) {
				c.theirs = c.ours
			}
		},
	},
	{
		name:   "another's object",
		reason: "An object that now belongs to another release is not deleted.",
		amend: func(c *comparison) {
			if before := c.ourBefore.live[c.object]; isAnothers(before) {
				c.theirs = content(before)
			}
		},
	},
	{
		name:   "adopted custom resource",
		reason: "It is patched. Helm 3 compares the manifest with itself, and sends nothing.",
		amend: func(c *comparison) {
			if c.object.kind() == "Gadget" && c.verb == upgrade && !c.serverSide && c.theirs != nil && c.ourBefore.base().definition(c.object) == nil {
				mergeInto(c.theirs, nested.Without(c.target.definition(c.object), "metadata", "name"))
			}
		},
	},
	{
		name:   "rollback after a failure",
		reason: "It also removes what the revisions before the failed one left. Helm starts from the failed one alone.",
		amend: func(c *comparison) {
			if c.verb == rollback && slices.ContainsFunc(c.ourBefore.records, func(r record) bool {
				return r.Version >= c.ourBefore.base().Version && toJSON(r.definition(c.object)) != toJSON(c.ourBefore.newest().definition(c.object))
			}) {
				c.theirs = c.ours
			}
		},
	},
	{
		name:   "rollback to a kept object",
		reason: "It is patched. Helm 3 fails for an object that exists and is not in the newest revision.",
		avoids: func(s *step, o *chartObject) bool {
			return s.verb == rollback && !s.serverSide && o.hook == nil && s.target.definition(o) != nil && s.ourBefore.newest().definition(o) == nil
		},
	},
	{
		name:   "hook that was left",
		reason: "Creating it fails, as in Helm 3. Helm 4 applies it, and so would take an old Job for one that has run.",
		avoids: func(s *step, o *chartObject) bool {
			return s.serverSide && o.hook["helm.sh/hook-delete-policy"] == "hook-failed"
		},
	},
	{
		name:   "after a failure",
		reason: "We start no more writes, where Helm goes on to patch the other objects.",
		amend: func(c *comparison) {
			if c.ourError != "" && changeBetween(c.ourBefore.live[c.object], c.ourAfter.live[c.object]) == nil {
				c.theirs = c.ours
			}
		},
	},
}

// mergeInto applies a JSON merge patch, but takes null metadata for none.
func mergeInto(live, patch object) {
	for field, value := range patch {
		switch inner := nested.Map(value); {
		case inner != nil:
			if nested.Map(live, field) == nil {
				live[field] = object{}
			}
			mergeInto(nested.Map(live, field), inner)
		case value != nil:
			live[field] = value
		case field != "labels" && field != "annotations":
			delete(live, field)
		}
	}
}

func (r *releases) avoidDifferences(s *step) {
	s.ourBefore = r.read(r.ours)
	for _, d := range helmDifferences {
		for _, o := range r.objects {
			if d.avoids != nil && !s.byProgram && s.ourBefore.live[o] != nil && d.avoids(s, o) {
				r.done.add(d.name)
				r.deleteByHand(o)
			}
		}
	}
}

func (r *releases) prepareTwin(s *step) {
	for _, d := range helmDifferences {
		for _, o := range r.objects {
			if d.spares != nil && o.hook == nil && !r.skipsTwin(s) && d.spares(r, s, o) {
				r.done.add(d.name)
				s.spared = append(s.spared, o)
				require.NoError(r.t, r.collectionIn(r.theirs, o.identity).Delete(r.t.Context(), o.nameIn(r.theirs), metav1.DeleteOptions{}))
			}
			if d.prepare == nil || o.hook != nil {
				continue
			}
			// Controllers write too, and the patch names the version that it is for.
			require.NoError(r.t, retry.RetryOnConflict(retry.DefaultRetry, func() error {
				collection := r.collectionIn(r.theirs, o.identity)
				s.theirBefore.live[o] = r.getFrom(collection, o.nameIn(r.theirs))
				patch, err := d.prepare(s, o)
				if patch != nil {
					r.done.add(d.name)
					_, err = collection.Patch(r.t.Context(), o.nameIn(r.theirs), types.JSONPatchType, patch, metav1.PatchOptions{})
				}
				return err
			}))
		}
	}
}

// corrected is a definition as the release in that namespace gets it: see "repeated merge key" and "null in a declared field".
func (r *releases) corrected(definition object, namespace string) object {
	w := &write{twins: &twins{mode: applyMode, definition: definition}, forKubectl: deepCopy(definition)}
	if r.mode == sharedReleases || r.mode == clientSideReleases && namespace == r.theirs {
		makeKeysUnique(w)
	}
	if r.mode == sharedReleases || r.mode == serverSideReleases && namespace == r.theirs {
		if nested.Get[any](w.forKubectl, "spec", "typed") == nil {
			delete(nested.Map(w.forKubectl, "spec"), "typed")
		}
		eachPlace(nested.Map(w.forKubectl, "spec", "typed"), nil, func(p place) {
			maps.DeleteFunc(p.own, func(_ string, value any) bool { return value == nil })
		})
	}
	return w.forKubectl
}

func (r *releases) skipsTwin(s *step) bool {
	return !s.byProgram && slices.ContainsFunc(helmDifferences, func(d helmDifference) bool { return d.skips != nil && d.skips(s) })
}

func (r *releases) compareWithHelm(s *step) {
	if (s.ourError == "") != (s.theirError == "") {
		r.complain(nil, "only one is refused. Ours: %q. Helm's: %q", s.ourError, s.theirError)
		r.t.FailNow()
	}
	if ours, theirs := s.ourAfter.history(), s.theirAfter.history(); !slices.Equal(ours, theirs) {
		r.complain(nil, "our history is %q, and Helm's %q. Errors: %q and %q", ours, theirs, s.ourError, s.theirError)
		r.t.FailNow()
	}
	for _, o := range r.objects {
		c := &comparison{s, o, content(s.ourAfter.live[o]), content(fromJSON(strings.ReplaceAll(toJSON(s.theirAfter.live[o]), r.theirs, r.ours)))}
		if originalKeys.Replace(toJSON(c.ours)) == originalKeys.Replace(toJSON(c.theirs)) && !slices.Contains(s.spared, o) {
			continue
		}
		for _, d := range helmDifferences {
			if was := toJSON(c.theirs); d.amend != nil && !s.byProgram && (r.mode == clientSideReleases || d.name != "repeated merge key") {
				if d.amend(c); toJSON(c.theirs) != was {
					r.done.add(d.name)
				}
			}
		}
		if different := differences("", c.ours, c.theirs); different != nil {
			r.complain(o, "our %s and Helm's differ in %q\n    before: %s", o, different, toJSON(content(s.ourBefore.live[o])))
		}
		// This makes the two alike again for the next step.
		r.deleteByHand(o)
	}
}
