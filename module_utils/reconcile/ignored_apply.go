package reconcile

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// withoutOthersFields takes a server-side apply's body whose ignored fields are as in live, and leaves out those that its manager does
// not own. To omit one that it owns would remove the field, and to send another's would claim it, again after each of their writes.
func (r *Reconciler) withoutOthersFields(ref kube.Ref, body map[string]any, live *kube.Object) map[string]any {
	paths := r.options.Ignored.pathsIn(ref)
	if live == nil || paths == nil {
		return body
	}
	serverSide := r.options.ServerSide
	adopts := serverSide.Adopt && live.GetAnnotations()[diff.LastApplied] != ""
	var owners ownership
	for _, entry := range nested.Maps(live.Object, "metadata", "managedFields") {
		manager, fields := nested.Get[string](entry, "manager"), nested.Map(entry, "fieldsV1")
		owners.all = overlay(owners.all, fields, nullIsStored)
		// What is handed over before the apply counts as its own.
		if nested.Get[string](entry, "subresource") == r.options.Subresource &&
			(manager == serverSide.FieldManager && (entry["operation"] == "Apply" || r.ofManifest) || adopts && isClientSide(entry)) {
			owners.own = overlay(owners.own, fields, nullIsStored)
		}
	}
	for _, at := range paths {
		body = nested.Map(owners.ownPart(body, at))
	}
	return body
}

func isClientSide(entry map[string]any) bool {
	return slices.Contains(clientSideManagers, nested.Get[string](entry, "manager")) ||
		nested.Map(entry, "fieldsV1", "f:metadata", "f:annotations", "f:"+diff.LastApplied) != nil
}

// ownership is two sets of fields, from one level of an object on: one manager's, and those of all.
type ownership struct{ own, all map[string]any }

func (o ownership) below(step string) ownership {
	return ownership{nested.Map(o.own, step), nested.Map(o.all, step)}
}

// ownPart returns a value without what the manager does not own at or below the path.
func (o ownership) ownPart(value any, at []string) any {
	if o.all != nil && len(o.all) == 0 {
		return value // it is owned, and applied, only as a whole
	}
	rest := at[min(1, len(at)):]
	part := func(key, step string, item any) (_ any, keep bool) {
		if len(at) > 0 && key != at[0] {
			return item, true
		}
		inner := o.below(step)
		kept := inner.ownPart(item, rest)
		return kept, inner.own != nil || len(rest) > 0 && (isZero(item) || !isZero(kept))
	}
	switch v := value.(type) {
	case map[string]any:
		out := maps.Clone(v)
		for key, item := range v {
			var keep bool
			if out[key], keep = part(key, "f:"+key, item); !keep {
				delete(out, key)
			}
		}
		return out
	case []any:
		out := []any{}
		for i, item := range v {
			if step := o.stepTo(item); step == "" {
				out = append(out, item) // it is new
			} else if kept, keep := part(strconv.Itoa(i), step, item); keep {
				out = append(out, kept)
			}
		}
		return out
	}
	return value
}

// stepTo returns the name that a list's item has in the sets, or "". A part of its key that the item lacks, such as a protocol, is a default.
func (o ownership) stepTo(item any) string {
	encoded, _ := json.Marshal(item) // it was decoded from JSON
	for _, step := range slices.Sorted(maps.Keys(o.all)) {
		var key map[string]any
		if text, keyed := strings.CutPrefix(step, "k:"); keyed && utiljson.Unmarshal([]byte(text), &key) == nil {
			maps.DeleteFunc(key, func(field string, value any) bool {
				given := nested.Map(item)[field]
				return given == nil || given == value
			})
			if len(key) == 0 {
				return step
			}
		} else if step == "v:"+string(encoded) {
			return step
		}
	}
	return ""
}
