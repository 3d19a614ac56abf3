package ansible

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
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
		return toInt(text)
	case "float":
		return toFloat(text)
	case "bytes":
		return toSize(text, "B", "byte")
	case "bits":
		return toSize(text, "b", "bit")
	case "jsonarg":
		return toJSON(value)
	case "duration":
		return toDuration(strings.TrimSpace(text))
	case "mode":
		return toMode(value)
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
	case uint64:
		return strconv.FormatUint(v, 10), true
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

// JSON is an option of Ansible's type jsonarg: text as it was given, or else a list or a dictionary written as JSON.
type JSON string

func toJSON(value any) (any, error) {
	switch typed := value.(type) {
	case string:
		return strings.TrimSpace(typed), nil
	case []any, map[string]any:
		// The encoder would replace other bytes without a word.
		if data, err := marshal(value); err == nil && isUTF8(value) {
			return strings.TrimSpace(string(data)), nil
		}
	}
	return nil, errors.New("must be JSON text, or a list or a dictionary in UTF-8")
}

func toDuration(text string) (any, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return nil, errors.New("must be a number of seconds, or a duration such as 500ms or 1h30m")
	}
	return duration, nil
}

// specialModes has the bits that fs.FileMode keeps in other places than chmod does.
var specialModes = map[uint64]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

// toMode reads text as octal. YAML makes the number 420 of an unquoted 0644, but leaves an unquoted 644
// decimal, so a number that was more likely meant as octal is refused.
func toMode(value any) (any, error) {
	text, _ := scalarText(value)
	bits, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "0o"), 8, 12)
	if _, isText := value.(string); !isText {
		bits, err = strconv.ParseUint(text, 10, 9)
		if slices.Contains([]uint64{400, 440, 444, 500}, bits) {
			err = strconv.ErrRange
		}
	}
	if err != nil {
		return nil, errors.New(`must be an octal mode in quotes, such as "0644"`)
	}
	mode := fs.FileMode(bits).Perm()
	for bit, special := range specialModes {
		if bits&bit != 0 {
			mode |= special
		}
	}
	return mode, nil
}

// modeText writes a mode as chmod takes it.
func modeText(mode fs.FileMode) string {
	bits := uint64(mode.Perm())
	for bit, special := range specialModes {
		if mode&special != 0 {
			bits |= bit
		}
	}
	return fmt.Sprintf("%04o", bits)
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
