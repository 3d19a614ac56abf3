package jsonkey

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	space         = " \t\r\n"
	byteOrderMark = "\ufeff"
)

// member is one key of an object, by its offsets in the object's text.
type member struct {
	name string
	// lead is the space before the key.
	lead                   string
	start, valueStart, end int
}

// layout is how a file is written, so that what is added looks like the rest.
type layout struct{ newline, indent string }

// edit returns the file with the key set or removed, or nil if there is nothing to do.
func edit(file []byte, names []string, value any, remove bool) ([]byte, error) {
	if !utf8.Valid(file) {
		return nil, errors.New("it is not UTF-8: save it in that encoding")
	}
	text := strings.TrimPrefix(string(file), byteOrderMark)
	if strings.Trim(text, space) == "" {
		file, text = []byte("{}\n"), "{}\n"
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), syntax)
	}
	root := strings.Trim(text, space)
	if root[0] != '{' {
		return nil, errors.New("it holds a list or a single value, not an object")
	}
	l := layout{"\n", "  "}
	if strings.Contains(text, "\r\n") {
		l.newline = "\r\n"
	}
	if members := membersOf(root); members != nil {
		l.indent = strings.TrimLeft(members[0].lead, "\r\n")
	}
	edited, err := l.editObject(root, l.newline, names, value, remove)
	if err != nil || edited == root {
		return nil, err
	}
	return []byte(strings.Replace(string(file), root, edited, 1)), nil
}

// editObject takes the space before the object's own key as lead.
func (l layout) editObject(object, lead string, names []string, value any, remove bool) (string, error) {
	members := membersOf(object)
	named := func(m member) bool { return m.name == names[0] }
	i := slices.IndexFunc(members, named)
	switch {
	case i < 0 && remove:
		return object, nil
	case i < 0:
		return l.add(object, lead, members, names, value), nil
	case slices.ContainsFunc(members[i+1:], named):
		return "", fmt.Errorf("it has the key %q twice: remove one", names[0])
	}
	m := members[i]
	text := object[m.valueStart:m.end]
	switch {
	case len(names) == 1 && remove:
		return without(object, members, i), nil
	case len(names) == 1:
		if !equal(decode(text), value) {
			text = l.encode(value, m.lead)
		}
	case text[0] == '{':
		var err error
		if text, err = l.editObject(text, m.lead, names[1:], value, remove); err != nil {
			return "", err
		}
	case !remove:
		return "", fmt.Errorf("%q is not an object, so it cannot hold %q: remove it first", names[0], names[1])
	}
	return object[:m.valueStart] + text + object[m.end:], nil
}

func (l layout) add(object, lead string, members []member, names []string, value any) string {
	for _, name := range slices.Backward(names[1:]) {
		value = map[string]any{name: value}
	}
	if members == nil {
		return l.encode(map[string]any{names[0]: value}, lead)
	}
	last := members[len(members)-1]
	colon := object[strings.LastIndexByte(object[:last.valueStart], '"')+1 : last.valueStart]
	return object[:last.end] + "," + last.lead + l.encode(names[0], "") + colon + l.encode(value, last.lead) + object[last.end:]
}

func without(object string, members []member, i int) string {
	switch {
	case len(members) == 1:
		return "{}"
	case i == 0:
		return object[:members[0].start] + object[members[1].start:]
	}
	return object[:members[i-1].end] + object[members[i].end:]
}

// encode indents a value if its key, which follows lead, starts a line.
func (l layout) encode(value any, lead string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		encoder.SetIndent(lead[i+1:], cmp.Or(l.indent, "  "))
	}
	_ = encoder.Encode(value) // an option's value came from JSON
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", l.newline)
}

// membersOf takes an object that is known to be valid.
func membersOf(object string) (members []member) {
	decoder := json.NewDecoder(strings.NewReader(object))
	_, _ = decoder.Token()
	for end := 1; decoder.More(); end = int(decoder.InputOffset()) {
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		m := member{name: fmt.Sprint(name), start: end + strings.IndexByte(object[end:], '"'), end: int(decoder.InputOffset())}
		m.lead, m.valueStart = object[len(strings.TrimRight(object[:m.start], space)):m.start], m.end-len(value)
		members = append(members, m)
	}
	return members
}

func decode(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// equal compares numbers exactly, but not their spelling: 1.50 is 1.5.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, _ := b.(json.Number)
		x, xOK := new(big.Rat).SetString(a.String())
		y, yOK := new(big.Rat).SetString(b.String())
		return a == b || xOK && yOK && x.Cmp(y) == 0
	}
	return a == b
}
