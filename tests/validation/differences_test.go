package validation

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// The first cells of the guide's table of differences.
const (
	null          = "null"
	overridden    = "a value that an alias overrides"
	emptyVariable = "an empty variable of `env`"
	emptyText     = "`\"\"` for a list"
	literalText   = "`\"[1, 2]\"` for a list, `\" {}\"` for a dictionary"
	single        = "one number or boolean for a list"
	notText       = "a list, a dictionary or a null item for a string"
	notNumber     = "a boolean, `nan`, `inf` or too many digits for a number"
	floatText     = "`\"1.0\"` or `\"0.0\"` for a boolean"
	openQuote     = "`a='b` for a dictionary"
	trueAndFalse  = "`\"yes\"` or `1` where the choices hold both `true` and `false`"
	omittedStruct = "an omitted struct that is no pointer"
	jsonSpelling  = "a list or a dictionary for `ansible.JSON`"
)

var differences = []string{
	null, overridden, emptyVariable, emptyText, literalText, single, notText, notNumber, floatText, openQuote, trueAndFalse, omittedStruct, jsonSpelling,
}

// translation turns a task into the one that means to Ansible what the original means to us.
type translation struct {
	// allowed are the rows of the guide. No other difference is made up for.
	allowed []string
	used    map[string]bool
	// refused says that a row has us refuse the task, whatever Ansible does.
	refused bool
}

func (tr *translation) uses(difference string, applies bool) bool {
	if applies = applies && slices.Contains(tr.allowed, difference); applies {
		tr.used[difference] = true
	}
	return applies
}

func (tr *translation) refuses(difference string, applies bool) {
	tr.refused = tr.uses(difference, applies) || tr.refused
}

func (tr *translation) task(t task) question {
	q := question{Spec: t.spec.argumentSpec(), Env: maps.Clone(t.env)}
	maps.DeleteFunc(q.Env, func(_, value string) bool { return tr.uses(emptyVariable, value == "") })
	q.Args = tr.args(t.spec, q.Spec, t.args, q.Env)
	return q
}

// args may loosen declared, which is s as Ansible gets it.
func (tr *translation) args(s *spec, declared, args dict, env map[string]string) dict {
	out := maps.Clone(args)
	for _, o := range s.options {
		entry, winner := declared["options"].(dict)[o.name].(dict), ""
		names := append([]string{o.name}, o.aliases...)
		for _, name := range names {
			if value, mentioned := args[name]; tr.uses(null, mentioned && value == nil) {
				delete(out, name)
			} else if mentioned {
				if tr.uses(overridden, winner != "" && o.sub != nil) {
					delete(out, winner)
				}
				winner = name
			}
		}
		switch {
		case winner != "":
			out[winner] = tr.value(o, entry, args[winner], env)
		case tr.uses(omittedStruct, o.byValue):
			dropRequirements(entry)
			tr.args(o.sub, entry, dict{}, env)
		}
	}
	return out
}

func dropRequirements(declared dict) {
	maps.DeleteFunc(declared, func(key string, _ any) bool { return strings.HasPrefix(key, "required_") })
	for _, entry := range declared["options"].(dict) {
		entry.(dict)["required"] = false
	}
}

func (tr *translation) value(o *option, declared dict, value any, env map[string]string) any {
	if !o.isList {
		return tr.element(o, declared, value, env)
	}
	items, _ := value.([]any)
	switch typed := value.(type) {
	case string:
		if list, ok := ansible.ParseLiteral(typed).([]any); tr.uses(literalText, ok) {
			items = list
		} else if !tr.uses(emptyText, typed == "") {
			return value
		}
	case json.Number, bool:
		if !tr.uses(single, true) {
			return value
		}
		items = []any{value}
	case dict, nil:
		return value
	}
	out := []any{}
	for _, item := range items {
		out = append(out, tr.element(o, declared, item, env))
	}
	return out
}

var (
	unrepresentable = regexp.MustCompile(`^-?(nan|inf|\d{20,}|1Z)$`)
	booleans        = map[string]string{
		"true": "true", "yes": "true", "1": "true", "1.0": "true", "false": "false", "f": "false", "n": "false", "0": "false", "off": "false",
	}
)

func (tr *translation) element(o *option, declared dict, value any, env map[string]string) any {
	text, isText := value.(string)
	if !isText {
		text = encode(value)
	}
	_, isBool := value.(bool)
	isCollection := !isText && strings.ContainsAny(text[:1], "[{")
	switch o.kind {
	case "str", "path":
		tr.refuses(notText, isCollection || value == nil)
		i := slices.IndexFunc(o.choices, func(choice string) bool { return strings.EqualFold(choice, booleans[strings.ToLower(text)]) })
		if tr.uses(trueAndFalse, i >= 0 && value != o.choices[i]) {
			return o.choices[i]
		}
	case "int", "float", "bytes", "bits":
		tr.refuses(notNumber, isBool || unrepresentable.MatchString(text) && (o.kind != "float" || isText && text != "1Z"))
	case "bool":
		if tr.uses(floatText, isText && text == "1.0") {
			return true
		}
	case "jsonarg":
		if tr.uses(jsonSpelling, isCollection) {
			return text
		}
	case "dict":
		tr.refuses(openQuote, isText && strings.Count(text, "'") == 1)
		if inner, ok := value.(dict); ok && o.sub != nil {
			return tr.args(o.sub, declared, inner, env)
		}
		if tr.uses(literalText, isText && strings.HasPrefix(text, " {")) {
			return strings.TrimSpace(text)
		}
	}
	return value
}
