package ansible

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseLiteral reads a dictionary or list written as JSON or as Python prints it, which is how
// one arrives from a template that was turned into text. It returns nil for anything else.
func ParseLiteral(text string) any {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	value, err := decodeJSON([]byte(text))
	if err != nil {
		value, _ = decodeJSON(pythonToJSON(text))
	}
	return value
}

// pythonToJSON rewrites only the tokens that differ, and leaves judging the result to the JSON parser.
func pythonToJSON(text string) []byte {
	words := map[string]string{"True": "true", "False": "false", "None": "null", "(": "[", ")": "]"}
	var out []byte
next:
	for text != "" {
		if text[0] == '\'' || text[0] == '"' {
			value, rest, ok := cutPythonString(text)
			if !ok {
				return nil
			}
			out, text = appendQuoted(out, value), rest
			continue
		}
		if strings.IndexByte("TFN()", text[0]) >= 0 {
			for python, replacement := range words {
				if rest, ok := strings.CutPrefix(text, python); ok {
					out, text = append(out, replacement...), rest
					continue next
				}
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return out
}

// appendQuoted writes a JSON string for decodeJSON. Unlike encoding/json, it keeps bytes that are not UTF-8.
func appendQuoted(out []byte, value string) []byte {
	out = append(out, '"')
	for _, b := range []byte(value) {
		if b < ' ' || b == '"' || b == '\\' {
			out = fmt.Appendf(out, `\u%04x`, b)
		} else {
			out = append(out, b)
		}
	}
	return append(out, '"')
}

func cutPythonString(text string) (value, rest string, ok bool) {
	quote, rest := text[0], text[1:]
	var out strings.Builder
	for rest != "" && rest[0] != quote {
		if b, ok := loneSurrogateByte(rest); ok {
			out.WriteByte(b)
			rest = rest[unicodeEscapeLength:]
			continue
		}
		if rest[0] != '\\' {
			out.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			// Python keeps the backslash of an escape that it does not know.
			r, tail = rune(rest[0]), rest[1:]
		}
		out.WriteRune(r)
		rest = tail
	}
	if rest == "" {
		return "", "", false
	}
	return out.String(), rest[1:], true
}
