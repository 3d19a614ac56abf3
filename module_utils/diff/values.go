package diff

import (
	"kubego/internal/nested"
	"kubego/module_utils/ansible"
)

// WithoutValues masks all values of a diff from Objects. It keeps the fields, which of them changed, and the names of lists' items.
func WithoutValues(difference ansible.Diff) ansible.Diff {
	before, after := difference.Before, difference.After
	difference.Before, difference.After = maskValues(before, after, " (before)"), maskValues(after, before, " (after)")
	return difference
}

// Masked returns an object with no values but its kind, its name and its status.
func Masked(object map[string]any) map[string]any {
	masked := nested.Map(maskValues(object, nil, ""))
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}, {"status"}} {
		if value := nested.Get[any](object, path...); value != nil {
			masked = nested.With(masked, value, path...)
		}
	}
	return masked
}

func maskValues(own, other any, label string) any {
	switch typed := own.(type) {
	case nil:
		return nil
	case map[string]any:
		masked := make(map[string]any, len(typed))
		for key, value := range typed {
			if key == "managedFields" { // its keys quote values
				masked[key] = maskValue(value, nested.Map(other)[key], label)
			} else {
				masked[key] = maskValues(value, nested.Map(other)[key], label)
			}
		}
		return masked
	case []any:
		if items, ok := itemsOf(own); ok {
			return maskItems(items, nested.Maps(other), label)
		}
	}
	return maskValue(own, other, label)
}

// maskItems pairs items as Fields does: by their names if all have one, and else by their places.
func maskItems(own, other []map[string]any, label string) []any {
	_, named := namesOf(own)
	otherAt, otherNamed := namesOf(other)
	masked := make([]any, len(own))
	for i, item := range own {
		place, paired := i, i < len(other)
		if named && otherNamed {
			place, paired = otherAt[nested.Get[string](item, "name")]
		}
		var counterpart map[string]any
		if paired {
			counterpart = other[place]
		}
		fields := nested.Map(maskValues(item, counterpart, label))
		if named {
			fields["name"] = item["name"]
		}
		masked[i] = fields
	}
	return masked
}

// maskValue adds the label to a value that differs from its counterpart.
func maskValue(value, counterpart any, label string) string {
	if counterpart == nil || equal(value, counterpart) {
		return ansible.Stars
	}
	return ansible.Stars + label
}
