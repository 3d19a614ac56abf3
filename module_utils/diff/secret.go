package diff

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kubego/internal/nested"
)

func isSecret(object map[string]any) bool { return object["kind"] == "Secret" }

// Shown is an object as a result may hold it: without the hidden fields, and if the task failed,
// without a Secret's values, since Ansible prints a failed result unasked.
func (h Hidden) Shown(object map[string]any, failure error) map[string]any {
	if object = h.Cut(object); failure != nil && isSecret(object) {
		return maskSide(object, nil, "")
	}
	return object
}

// maskSecret keeps the keys, and which of them changed.
func maskSecret(before, after map[string]any) (older, newer map[string]any) {
	return maskSide(before, after, " (before)"), maskSide(after, before, " (after)")
}

func maskSide(own, other map[string]any, label string) map[string]any {
	out := own
	for _, field := range []string{"data", "stringData"} {
		if values := nested.Map(own, field); values != nil {
			masked := make(map[string]any, len(values))
			for key, value := range values {
				masked[key] = maskValue(value, nested.Map(other, field)[key], label)
			}
			out = nested.With(out, masked, field)
		} else if own[field] != nil {
			out = nested.With(out, maskValue(own[field], other[field], label), field)
		}
	}
	annotations := func(object map[string]any) map[string]any { return nested.Map(object, "metadata", "annotations") }
	for key, value := range annotations(own) {
		if MayCopySecret(key, nested.Get[string](value)) {
			out = nested.With(out, maskValue(value, annotations(other)[key], label), "metadata", "annotations", key)
		}
	}
	return out
}

// MayCopySecret reports whether an annotation of a Secret may hold its values. Other tools than kubectl keep copies
// of the object too, and OpenShift one of the token.
func MayCopySecret(key, value string) bool {
	return key == LastApplied || strings.HasPrefix(value, "{") || key == "openshift.io/token-secret.value"
}

// SecretValues returns a Secret's values, encoded and plain, for Task.Conceal. Other kinds have none.
func SecretValues(object map[string]any) []string {
	if !isSecret(object) {
		return nil
	}
	found := leaves(object["stringData"])
	for _, encoded := range leaves(object["data"]) {
		plain, _ := base64.StdEncoding.DecodeString(encoded)
		found = append(found, encoded, string(plain))
	}
	return found
}

// leaves goes to any depth, because the server quotes just the values that have the wrong shape.
func leaves(value any) (found []string) {
	switch v := value.(type) {
	case nil:
	case map[string]any:
		return leaves(slices.Collect(maps.Values(v)))
	case []any:
		for _, item := range v {
			found = append(found, leaves(item)...)
		}
	default:
		found = append(found, fmt.Sprint(v))
	}
	return found
}
