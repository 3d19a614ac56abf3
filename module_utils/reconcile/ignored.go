package reconcile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// Ignored is the parsed ignore_fields option: fields that are set when an object is created, and then left to others.
type Ignored []ignoreRule

// ignoreRule holds for any kind or name that it leaves empty.
type ignoreRule struct {
	kind, name string
	paths      diff.Hidden
}

// ParseIgnored reads a list whose items are a path, or a dictionary with paths and any of kind and name.
func ParseIgnored(items []any) (ignored Ignored, err error) {
	for _, item := range items {
		fields, isMap := item.(map[string]any)
		if !isMap {
			fields = map[string]any{"paths": item}
		}
		rule, err := parseIgnoreRule(fields)
		if err != nil {
			return nil, err
		}
		ignored = append(ignored, rule)
	}
	return ignored, nil
}

func parseIgnoreRule(fields map[string]any) (rule ignoreRule, err error) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch {
		case key == "paths":
		case key != "kind" && key != "name":
			return rule, fmt.Errorf("ignore_fields: an item has no key %q; it takes paths, kind and name", key)
		case nested.Get[string](fields, key) == "":
			// A variable that came out empty must not widen the item to every object.
			return rule, fmt.Errorf("ignore_fields: %s must be text that is not empty; for any %[1]s, leave it out", key)
		}
	}
	rule.kind, rule.name = nested.Get[string](fields, "kind"), nested.Get[string](fields, "name")
	given, isList := fields["paths"].([]any)
	if !isList {
		given = []any{fields["paths"]}
	}
	for _, item := range given {
		text, isText := item.(string)
		if !isText {
			return rule, errors.New("ignore_fields: an item must be a path, or a dictionary with a list of paths")
		}
		parsed, err := diff.ParsePaths("ignore_fields", []string{text})
		switch {
		case err != nil:
			return rule, err
		case slices.Contains(parsed[0], "*"):
			return rule, fmt.Errorf("ignore_fields: %q has a wildcard; name each index or key", text)
		case identifiesObject(parsed[0]):
			return rule, fmt.Errorf("ignore_fields: %q says which object is meant, or is the server's; of metadata, only labels, annotations, finalizers and ownerReferences can be ignored", text)
		}
		rule.paths = append(rule.paths, parsed[0])
	}
	return rule, nil
}

func identifiesObject(at []string) bool {
	if at[0] == "metadata" {
		return len(at) == 1 || !slices.Contains([]string{"labels", "annotations", "finalizers", "ownerReferences"}, at[1])
	}
	return at[0] == "apiVersion" || at[0] == "kind"
}

// Covers reports whether a field is ignored in any object.
func (ignored Ignored) Covers(field ...string) bool {
	return slices.ContainsFunc(ignored, func(rule ignoreRule) bool {
		return slices.ContainsFunc(rule.paths, func(at []string) bool { return slices.Equal(at, field[:min(len(at), len(field))]) })
	})
}

// pathsIn gives a Secret's key under both data and stringData.
func (ignored Ignored) pathsIn(ref kube.Ref) (paths diff.Hidden) {
	for _, rule := range ignored {
		if _, ofKind := kube.Named([]kube.Resource{ref.Resource}, rule.kind); rule.kind != "" && !ofKind || rule.name != "" && rule.name != ref.Name {
			continue
		}
		for _, at := range rule.paths {
			paths = append(paths, at)
			if twin := map[string]string{"data": "stringData", "stringData": "data"}[at[0]]; twin != "" && ref.Is("", "Secret") {
				paths = append(paths, slices.Concat([]string{twin}, at[1:]))
			}
		}
	}
	return paths
}

// Cut returns a definition without the ignored fields.
func (ignored Ignored) Cut(ref kube.Ref, definition map[string]any) map[string]any {
	return ignored.pathsIn(ref).Cut(definition)
}

// asLive returns a definition whose ignored fields are as in live, which is nil for a missing object. Merely leaving them out would
// remove them from an object, or a list, that is replaced whole. The write's pin makes sure that they are still so.
func (ignored Ignored) asLive(ref kube.Ref, definition, live *kube.Object) *kube.Object {
	if live == nil {
		return definition
	}
	for _, at := range ignored.pathsIn(ref) {
		definition = &kube.Object{Object: nested.Map(withLiveValue(definition.Object, live.Object, at))}
	}
	return definition
}

// withLiveValue copies only what lies on the path. An index counts in the definition's list, and an item that live lacks is new, and stays whole.
func withLiveValue(value, live any, at []string) any {
	if len(at) == 0 {
		return deepCopy(live)
	}
	if list, isList := value.([]any); isList {
		i, err := strconv.Atoi(at[0])
		if err != nil || i < 0 || i >= len(list) {
			return value
		}
		if stored := liveItem(list, i, nested.Get[[]any](live)); stored != nil {
			list = slices.Clone(list)
			list[i] = withLiveValue(list[i], stored, at[1:])
		}
		return list
	}
	fields := nested.Map(value)
	if fields == nil && value != nil {
		return value
	}
	if inner := withLiveValue(fields[at[0]], nested.Map(live)[at[0]], at[1:]); inner != nil {
		return nested.With(fields, inner, at[0])
	} else if fields != nil && len(at) == 1 {
		return nested.Without(fields, at[0])
	}
	return value
}

// liveItem goes by an item's name if it has one, since an injected container shifts the others.
func liveItem(list []any, i int, live []any) any {
	name := nested.Get[string](list[i], "name")
	if i < len(live) && nested.Get[string](live[i], "name") == name {
		return live[i]
	}
	if j := slices.IndexFunc(live, func(item any) bool { return nested.Get[string](item, "name") == name }); name != "" && j >= 0 {
		return live[j]
	}
	return nil
}

// ignoring is asLive for each version of a manifest, so that none differs from another in an ignored field.
func (m Manifest) ignoring(ignored Ignored, ref kube.Ref, live *kube.Object) Manifest {
	m.Desired, m.Previous = ignored.asLive(ref, m.Desired, live), slices.Clone(m.Previous)
	for i, previous := range m.Previous {
		m.Previous[i] = ignored.asLive(ref, previous, live)
	}
	return m
}
