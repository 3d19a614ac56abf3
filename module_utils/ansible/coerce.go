package ansible

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

// coerce converts a value to an Ansible type. Ad-hoc calls send only strings, as do many templates.
func coerce(kind string, value any) (any, error) {
	text, scalar := scalarText(value)
	switch kind {
	case "str", "path":
		if !scalar {
			return nil, errors.New("must be a string")
		}
		if kind == "path" {
			text = ExpandPath(text)
		}
		return text, nil
	case "bool":
		if b, ok := parseBool(text); ok {
			return b, nil
		}
		return nil, errors.New("must be a boolean (true, false, yes, no)")
	case "int":
		return toInt(strings.TrimSpace(text))
	case "float":
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, errors.New("must be a number")
		}
		return f, nil
	case "list":
		return toList(value)
	case "dict":
		return toDict(value)
	}
	return value, nil
}

func scalarText(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case int64:
		return strconv.FormatInt(v, 10), true
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64), true
	case bool:
		if v {
			return "True", true
		}
		return "False", true
	}
	return "", false
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "y", "yes", "on", "1", "1.0", "true", "t":
		return true, true
	case "n", "no", "off", "0", "0.0", "false", "f":
		return false, true
	}
	return false, false
}

func toInt(text string) (any, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return nil, errors.New("must be an integer")
	}
	return n, nil
}

func toList(value any) (any, error) {
	switch v := value.(type) {
	case []any:
		return v, nil
	case map[string]any:
		return nil, errors.New("must be a list")
	case string:
		if list, ok := ParseLiteral(v).([]any); ok {
			return list, nil
		}
		list := []any{}
		for _, item := range splitTag(v) {
			list = append(list, item)
		}
		return list, nil
	}
	return []any{value}, nil
}

func toDict(value any) (any, error) {
	if text, ok := value.(string); ok {
		if strings.HasPrefix(strings.TrimSpace(text), "{") {
			value = ParseLiteral(text)
		} else {
			value = parsePairs(text)
		}
	}
	if dict, ok := value.(map[string]any); ok {
		return dict, nil
	}
	return nil, errors.New("must be a dictionary, or one written as JSON or as key=value pairs")
}

// parsePairs reads `a=1, b="two words"`, and returns nil for anything else.
func parsePairs(text string) any {
	var fields []string
	var field strings.Builder
	var quote byte
	escaped := false
	for _, r := range []byte(text + " ") {
		switch {
		case escaped:
			field.WriteByte(r)
			escaped = false
		case r == '\\':
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && (r == ',' || r == ' '):
			if field.Len() > 0 {
				fields = append(fields, field.String())
			}
			field.Reset()
		default:
			field.WriteByte(r)
		}
	}
	if fields == nil || field.Len() > 0 {
		return nil
	}
	pairs := map[string]any{}
	for _, pair := range fields {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil
		}
		pairs[key] = value
	}
	return pairs
}

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// ExpandPath expands $VAR and a leading ~ as Ansible does: what is unknown stays as written.
func ExpandPath(path string) string {
	path = variable.ReplaceAllStringFunc(path, func(reference string) string {
		if value, ok := os.LookupEnv(strings.Trim(reference, "${}")); ok {
			return value
		}
		return reference
	})
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := ""
	if name == "" {
		home, _ = os.UserHomeDir()
	} else if account, err := user.Lookup(name); err == nil {
		home = account.HomeDir
	}
	if home == "" {
		return path
	}
	return home + path[1+len(name):]
}
