package reconcile

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// maxNamedFields bounds the fields that one message names.
const maxNamedFields = 5

// fallBack answers the server's refusal of a strategic merge with a merge patch, which renumbering a
// Service's port needs. A merge patch replaces lists, so a dry run must first show that nothing is lost.
func (r *Reconciler) fallBack(ctx context.Context, ref kube.Ref, patch map[string]any, live *kube.Object, refusal error) (*kube.Object, error) {
	preview, err := r.DryRun().mergePatch(ctx, ref, patch, live)
	// A merge patch of a partial list fails for reasons of its own, which would hide the real one.
	if isInvalid(err) {
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	if lost := lostByMerge(nil, "", live.Object, patch, preview.Object); lost != nil {
		advice := "List those too, or set merge_type: merge to drop them"
		if r.ofManifest {
			advice = "Undo the edit by hand, or delete the object so that it is created again"
		}
		return nil, fmt.Errorf("%w; a merge patch would be accepted, but would drop %s. %s", refusal, nameFields(lost), advice)
	}
	return r.mergePatch(ctx, ref, patch, live)
}

// lostByMerge names what live has, the patch does not mention, and its result lacks or has reset.
// Shown is the path as a message shows it.
func lostByMerge(at path, shown string, live, patch, result map[string]any) (lost []string) {
	for field, was := range live {
		here, name := at.with(field), strings.TrimPrefix(shown+"."+field, ".")
		value, mentioned := patch[field]
		key, merges := mergeKeyAt(here)
		switch {
		case !mentioned:
			if strings.Contains(shown, "[") && !reflect.DeepEqual(was, result[field]) && !followsPort(field, live, result) {
				lost = append(lost, name)
			}
		case value == nil:
		case merges:
			lost = append(lost, lostItems(here, name, key, nested.Maps(was), nested.Maps(value), nested.Maps(result, field))...)
		case field == "finalizers" && at.last() == "metadata":
			for _, finalizer := range nested.Get[[]any](was) {
				if !slices.Contains(nested.Get[[]any](result, field), finalizer) {
					lost = append(lost, fmt.Sprintf("%s[%v]", name, finalizer))
				}
			}
		default:
			lost = append(lost, lostByMerge(here, name, nested.Map(was), nested.Map(value), nested.Map(result, field))...)
		}
	}
	return lost
}

func lostItems(at path, shown string, key mergeKey, live, patch, result items) (lost []string) {
	inPatch, inResult := key.counterparts(live, patch), key.counterparts(live, result)
	for i, item := range live {
		if inPatch[i] == nil && at.last() == "ports" {
			inPatch[i], inResult[i] = renumbered(key, item, patch), renumbered(key, item, result)
		}
		name := fmt.Sprintf("%s[%s]", shown, key.of(item))
		if inPatch[i] == nil {
			lost = append(lost, name)
		} else {
			lost = append(lost, lostByMerge(at, name, item, inPatch[i], inResult[i])...)
		}
	}
	return lost
}

// renumbered finds a port under another number: by its name or node port, or as a Service's one unnamed port.
func renumbered(key mergeKey, port map[string]any, among items) map[string]any {
	name, nodePort := nested.Get[string](port, "name"), nested.Get[int64](port, "nodePort")
	for _, other := range among {
		if nested.Get[string](other, "name") == name && (name != "" || key.field == "port") || nodePort != 0 && other["nodePort"] == nodePort {
			return other
		}
	}
	return nil
}

// followsPort reports a field of a Service's port that the server derives: a targetPort that was only
// the default, or a nodePort that goes with a change of type.
func followsPort(field string, live, result map[string]any) bool {
	return field == "targetPort" && live[field] == live["port"] || field == "nodePort" && result[field] == nil
}

func nameFields(fields []string) string {
	fields = slices.Compact(slices.Sorted(slices.Values(fields)))
	if more := len(fields) - maxNamedFields; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(fields[:maxNamedFields], ", "), more)
	}
	return strings.Join(fields, ", ")
}
