package ansible

import (
	"fmt"
	"slices"
	"strings"
)

// choose checks a converted value, or an element of a list, against the option's choices, and returns the one that it means.
func choose(name string, option Option, kind string, value any) (any, error) {
	if option.Choices == nil {
		return value, nil
	}
	if items, isList := value.([]any); isList && option.Type == "raw" {
		for _, item := range items {
			if !isChoice(option, kind, item) {
				return nil, notAChoice(name, option, item)
			}
		}
		return value, nil
	}
	if isChoice(option, kind, value) {
		return value, nil
	}
	if text, ok := value.(string); ok {
		if choice, ok := booleanChoice(option, text); ok {
			return choice, nil
		}
	}
	return nil, notAChoice(name, option, value)
}

func isChoice(option Option, kind string, value any) bool {
	if kind != "int" && kind != "float" {
		text, scalar := scalarText(value)
		return scalar && slices.Contains(option.Choices, text)
	}
	return slices.ContainsFunc(option.Choices, func(choice string) bool {
		number, err := coerce(kind, choice)
		return err == nil && number == value
	})
}

// booleanChoice finds the choice that text stands for as a boolean.
func booleanChoice(option Option, text string) (string, bool) {
	want, isBool := parseBool(text)
	spelt := func(word string) int {
		return slices.IndexFunc(option.Choices, func(choice string) bool { return strings.EqualFold(choice, word) })
	}
	// Such an option is a boolean with further values, as a condition's status is.
	if isBool && spelt("true") >= 0 && spelt("false") >= 0 {
		return option.Choices[spelt(fmt.Sprint(want))], true
	}
	// YAML turns an unquoted yes or off into a boolean before the module sees it. Ansible undoes that where only one choice can be meant.
	if text != "True" && text != "False" || option.Type == "list" {
		return "", false
	}
	meant := slices.DeleteFunc(slices.Clone(option.Choices), func(choice string) bool {
		have, ok := parseBool(choice)
		return !ok || have != want || choice != strings.ToLower(choice) || strings.HasSuffix(choice, ".0")
	})
	if len(meant) != 1 {
		return "", false
	}
	return meant[0], true
}

func notAChoice(name string, option Option, value any) error {
	text, scalar := scalarText(value)
	if !scalar || option.isHidden() {
		text = describeValue(value, option)
	}
	return fmt.Errorf("value of %s must be one of: %s, got: %s", name, strings.Join(option.Choices, ", "), text)
}
