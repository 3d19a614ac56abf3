package wait

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"kubego/module_utils/kube"
)

// Condition is the wait_condition option.
type Condition struct {
	// The condition's type, such as `Available`. Without it the kind's own rule applies.
	Type string `opt:"type"`
	// The status that it must have.
	Status string `opt:"status" default:"True" choices:"True,False,Unknown"`
	// The reason that it must give.
	Reason string `opt:"reason"`
}

func (c Condition) rule(object *kube.Object) Verdict { return c.evaluate(object.Object) }

func (c Condition) evaluate(n fields) Verdict {
	found := n.condition(c.Type)
	if found == nil {
		return pending("it has no condition %s", c.Type)
	}
	if n.stale() || n.staleCondition(found) {
		return unobserved
	}
	if found.text("status") != c.Status || c.Reason != "" && found.text("reason") != c.Reason {
		return pending("%s", joinWords(": ", fmt.Sprintf("condition %s is %s", c.Type, found.text("status")), found.why())+
			", and the wait is for "+joinWords(" with reason ", c.Status, c.Reason))
	}
	return ready
}

// Field is one item of the wait_for option.
type Field struct {
	// The field, as kubectl spells it: `.status.phase`. With neither test it must be non-empty.
	// If the path finds several values, each must pass.
	JSONPath string `opt:"jsonpath,required"`
	// The value that the field must have.
	Equals *string `opt:"equals,private"`
	// A regular expression, in Go's syntax, that must match somewhere in the field.
	Matches *string `opt:"matches"`
	// Limits this item to objects of that kind.
	Kind string `opt:"kind"`
}

// AppliesTo reports whether the item is for objects of that kind.
func (f Field) AppliesTo(resource kube.Resource) bool {
	_, named := kube.Named([]kube.Resource{resource}, f.Kind)
	return named || f.Kind == ""
}

type fieldTest struct {
	Field
	template string
	pattern  *regexp.Regexp
}

func (f Field) compile() (test fieldTest, err error) {
	test = fieldTest{Field: f, template: f.JSONPath}
	if !strings.HasPrefix(f.JSONPath, "{") {
		test.template = "{." + strings.TrimPrefix(strings.TrimPrefix(f.JSONPath, "$"), ".") + "}"
	}
	if err := jsonpath.New("").Parse(test.template); err != nil {
		return test, fmt.Errorf("wait_for: %q is not a JSONPath: %w", f.JSONPath, err)
	}
	if f.Matches == nil {
		return test, nil
	}
	if f.Equals != nil {
		return test, errors.New("wait_for: equals and matches are mutually exclusive")
	}
	if test.pattern, err = regexp.Compile(*f.Matches); err != nil {
		return test, fmt.Errorf("wait_for: matches: %w", err)
	}
	return test, nil
}

func (f fieldTest) rule(object *kube.Object) Verdict {
	if fields(object.Object).stale() && strings.Contains(f.template, ".status") {
		return unobserved
	}
	// A parsed path holds state, and rules run side by side.
	path := jsonpath.New("").AllowMissingKeys(true)
	_ = path.Parse(f.template)
	results, err := path.FindResults(object.Object)
	values := slices.Concat(results...)
	if err != nil || len(values) == 0 {
		return pending("%s is not set", f.JSONPath)
	}
	for _, value := range values {
		want := f.unmet(value.Interface())
		switch {
		case want == "":
		case object.GetKind() == "Secret":
			return pending("%s does not have the value asked for", f.JSONPath)
		default:
			return pending("%s is %.100q, and the wait is for %s", f.JSONPath, valueText(value.Interface()), want)
		}
	}
	return ready
}

// unmet returns what was asked for, if the value is not that.
func (f fieldTest) unmet(value any) string {
	text := valueText(value)
	switch {
	case f.Equals != nil:
		// Ansible hands an unquoted true over as "True".
		if _, isBool := value.(bool); text != *f.Equals && (!isBool || !strings.EqualFold(text, *f.Equals)) {
			return fmt.Sprintf("%q", *f.Equals)
		}
	case f.pattern != nil:
		if !f.pattern.MatchString(text) {
			return "a match of " + f.pattern.String()
		}
	case slices.Contains([]string{"", "[]", "{}"}, text):
		return "a value"
	}
	return ""
}

func valueText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value)
	return string(data)
}
