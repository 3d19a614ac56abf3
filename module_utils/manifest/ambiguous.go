package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kubego/internal/nested"
)

// Ansible writes YAML with PyYAML, which leaves text unquoted unless PyYAML itself would misread it.
// kubectl reads some of that text as a number or a boolean: 1234e56, 012345678909, 0o17, y. Such a
// scalar is kept in both readings until the type of its field is known.

// ambiguous is a plain scalar that one of PyYAML and kubectl reads as text, and the other as value.
type ambiguous struct {
	text  string
	value any
	// kubectlReadsText says that kubectl is the one that reads text, as for a number in base 60 such as 1:30.
	kubectlReadsText bool
}

func (a ambiguous) kubectlReading() any {
	if a.kubectlReadsText {
		return a.text
	}
	return a.value
}

// as returns the reading for a field that takes these JSON types. One with no types is free-form.
func (a ambiguous) as(types []string) any {
	_, isBoolean := a.value.(bool)
	_, isInteger := a.value.(int64)
	switch {
	case isBoolean && !slices.Contains(types, "string"),
		len(types) == 0 && printedFloat.MatchString(a.text),
		!isBoolean && slices.Contains(types, "number") && !a.kubectlReadsText,
		isInteger && slices.Contains(types, "integer") && !(a.kubectlReadsText && slices.Contains(types, "string")):
		return a.value
	}
	return a.text
}

// The numbers of YAML 1.1, which PyYAML follows, less those in base 60.
var (
	yaml11Number = regexp.MustCompile(`^([-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*|0x[\da-fA-F_]+|\d[\d_]*\.[\d_]*([eE][-+]\d+)?)|\.\d[\d_]*([eE][-+]\d+)?)$`)
	base60       = regexp.MustCompile(`^[1-9]\d{0,8}(:[0-5]?\d){1,4}$`)
	// printedFloat is how kubectl and Jinja print a round number that is very small or large. No name or hash looks like it.
	printedFloat = regexp.MustCompile(`^-?[1-9]e[-+]\d\d+$`)
	// numberLike has all that kubectl reads as a number.
	numberLike = regexp.MustCompile(`^[-+]?_*(0_*[xXoObB][\da-fA-F_]+|[\d_]*\.?_*\d[\d_.]*([eE]_*[-+]?[\d_]+)?)$`)
)

func isAmbiguousWord(word string) bool {
	if len(word) == 1 {
		return strings.ContainsAny(word, "yYnN")
	}
	return strings.ContainsAny(word[:1], "0123456789+-.") && (numberLike.MatchString(word) && !yaml11Number.MatchString(word) || base60.MatchString(word))
}

// mayBeAmbiguous is a quick test that lets most files skip a second, slower decoding.
func mayBeAmbiguous(data []byte) bool {
	endsWord := func(r rune) bool { return r <= ' ' || r == ',' || r == '[' || r == ']' || r == '{' || r == '}' }
	for word := range bytes.FieldsFuncSeq(data, endsWord) {
		if word = bytes.TrimSuffix(word, []byte(":")); len(word) > 0 && isAmbiguousWord(string(word)) {
			return true
		}
	}
	return false
}

// spelledNode decodes YAML to the usual types, but to an ambiguous where the spelling calls for one.
type spelledNode struct{ value any }

func (n *spelledNode) UnmarshalYAML(unmarshal func(any) error) error {
	var text string
	if unmarshal(&text) == nil {
		err := unmarshal(&n.value)
		n.value = withBothReadings(text, n.value)
		return err
	}
	var items []spelledNode
	if unmarshal(&items) == nil {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = item.value
		}
		n.value = list
		return nil
	}
	// The ordinary decoding came first, and has refused any key that is a list or a dictionary.
	var pairs map[spelledNode]spelledNode
	err := unmarshal(&pairs)
	fields := make(map[any]any, len(pairs))
	for key, item := range pairs {
		if both, isAmbiguous := key.value.(ambiguous); isAmbiguous {
			key.value = both.text
		}
		fields[key.value] = item.value
	}
	n.value = fields
	return err
}

// UnmarshalText gets the quoted "null" and "~", for which the library does not call UnmarshalYAML.
func (n *spelledNode) UnmarshalText(text []byte) error {
	n.value = string(text)
	return nil
}

func withBothReadings(text string, value any) any {
	_, isText := value.(string)
	switch {
	case value == nil || text == "" || !isAmbiguousWord(text):
		return value
	case !isText:
		return ambiguous{text: text, value: value}
	case !base60.MatchString(text):
		return value
	}
	var number int64
	for digit := range strings.SplitSeq(text, ":") {
		parsed, _ := strconv.ParseInt(digit, 10, 64)
		number = number*60 + parsed
	}
	return ambiguous{text: text, value: number, kubectlReadsText: true}
}

// takeAmbiguous puts kubectl's reading in place of each ambiguous scalar. It returns those scalars in
// dictionaries of the same shape, in which a list is a dictionary by index, or nil if there is none.
func takeAmbiguous(container any) (taken map[string]any) {
	take := func(key string, value any) any {
		both, isAmbiguous := value.(ambiguous)
		var found any = both
		if isAmbiguous {
			value = both.kubectlReading()
		} else if inner := takeAmbiguous(value); inner != nil {
			found = inner
		} else {
			return value
		}
		if taken == nil {
			taken = map[string]any{}
		}
		taken[key] = found
		return value
	}
	for key, value := range nested.Map(container) {
		nested.Map(container)[key] = take(key, value)
	}
	for i, value := range nested.Get[[]any](container) {
		nested.Get[[]any](container)[i] = take(strconv.Itoa(i), value)
	}
	return taken
}

// HasAmbiguous reports whether the document has a plain scalar that only its field's type can decide.
func (d Document) HasAmbiguous() bool { return d.text != nil && len(d.text.ambiguous) > 0 }

// Disambiguate reads each such scalar by the JSON types that its field takes, of which a free-form
// field has none. A path has an index for each list. Until then they read as in kubectl.
func (d Document) Disambiguate(typesAt func(path []string) []string) {
	if d.HasAmbiguous() {
		resolve(nil, d.Object, d.text.ambiguous, typesAt)
		d.text.ambiguous = nil
	}
}

// readAsText settles the top-level fields in which every such scalar is known to be text.
func (d Document) readAsText(fields ...string) {
	for _, field := range fields {
		if d.HasAmbiguous() {
			resolve(nil, d.Object[field], nested.Map(d.text.ambiguous, field), func([]string) []string { return []string{"string"} })
			delete(d.text.ambiguous, field)
		}
	}
}

func resolve(path []string, container any, taken map[string]any, typesAt func([]string) []string) {
	fields, list := nested.Map(container), nested.Get[[]any](container)
	for key, found := range taken {
		here := append(slices.Clip(path), key)
		value, exists := fields[key]
		i, err := strconv.Atoi(key)
		if err == nil && i >= 0 && i < len(list) {
			value, exists = list[i], true
		}
		both, isAmbiguous := found.(ambiguous)
		switch {
		case !exists:
		case !isAmbiguous:
			resolve(here, value, nested.Map(found), typesAt)
		case fields != nil:
			fields[key] = both.as(typesAt(here))
		default:
			list[i] = both.as(typesAt(here))
		}
	}
}
