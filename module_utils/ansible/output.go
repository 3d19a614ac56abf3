package ansible

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"unicode/utf16"
	"unicode/utf8"
)

// reservedKey makes ansible-core 2.19 and later take a dictionary for one of its own types.
const reservedKey = "__ansible_type"

// skippedKey asks the action plugin to skip the task, because ansible-core 2.22 deprecates a module's `skipped`.
const skippedKey = "_kubego_skipped"

// Render returns the task's result as one line of masked JSON in ASCII. The fields of result,
// a struct or a map, join it. A non-nil failure fails it.
func (t *Task) Render(result any, failure error) []byte {
	t.joinParts()
	fields, err := fieldsOf(result, failure)
	if err != nil {
		fields, failure = map[string]json.RawMessage{}, fmt.Errorf("cannot encode the module's result: %w", err)
	}
	// A module in Python reports a change this way.
	if string(fields["changed"]) == "true" {
		t.SetChanged()
	}
	if t.hasActionPlugin && t.CheckMode && string(fields["skipped"]) == "true" {
		fields[skippedKey] = fields["skipped"]
		delete(fields, "skipped")
	}
	for _, value := range fields {
		if bytes.Contains(value, []byte(`"`+reservedKey+`":`)) {
			t.Warn("Ansible reserves the key %s, so the result spells it %s_.", reservedKey, reservedKey)
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	out := map[string]any{}
	for key, value := range fields {
		out[key] = value
	}
	maps.Copy(out, t.commonFields(failure))
	for key, value := range out {
		// Ansible takes any rc but 0 for a failure.
		if key != "rc" {
			out[key] = t.maskNumbers(value)
		}
	}
	data, err := marshal(out)
	if err != nil {
		data, _ = marshal(map[string]any{"failed": true, "changed": t.changed, "msg": "cannot encode the module's result: " + err.Error()})
	}
	return t.deliver(rewriteStrings(data, t.masker()), t.isSensitive(data), failure != nil || err != nil)
}

func fieldsOf(result any, failure error) (map[string]json.RawMessage, error) {
	parts := []any{result}
	if detailed, ok := errors.AsType[Detailed](failure); ok {
		parts = append(parts, detailed.ResultFields())
	}
	fields := map[string]json.RawMessage{}
	for _, part := range parts {
		data, err := marshal(part)
		if err != nil {
			return nil, err
		}
		var more map[string]json.RawMessage
		if err := json.Unmarshal(data, &more); err != nil {
			return nil, err
		}
		maps.Copy(fields, more)
	}
	return fields, nil
}

func (t *Task) commonFields(failure error) map[string]any {
	out := map[string]any{"changed": t.changed}
	if failure != nil {
		out["failed"], out["msg"] = true, t.scrub(failure.Error())
	}
	// Refused arguments are not echoed: a misspelt option may be a credential.
	if t.invocation != nil && !t.noInvocation {
		out["invocation"] = map[string]any{"module_args": asInvocation(t.invocation)}
	}
	if len(t.warnings) > 0 {
		out["warnings"] = t.maskedWarnings()
	}
	if len(t.deprecations) > 0 {
		out["deprecations"] = t.maskedDeprecations()
	}
	if len(t.diffs) == 1 {
		out["diff"] = t.diffs[0]
	} else if len(t.diffs) > 1 {
		out["diff"] = t.diffs
	}
	return out
}

func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// rewriteStrings masks the string values of compact JSON and escapes all that is not ASCII,
// because Ansible splits its input on Unicode's line breaks.
func rewriteStrings(data []byte, mask func(string) string) []byte {
	out := make([]byte, 0, len(data)+len(data)/16)
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...)
		}
		end := closingQuote(data, start)
		token := data[start : end+1]
		isKey := data[end+1] == ':'
		if isKey && string(token) == `"`+reservedKey+`"` {
			token = []byte(`"` + reservedKey + `_"`)
		} else if !isKey && mask != nil {
			token = maskToken(token, mask)
		}
		out = appendASCII(append(out, data[:start]...), token)
		data = data[end+1:]
	}
}

// closingQuote finds the end of the JSON string that opens at start.
func closingQuote(data []byte, start int) int {
	end := start + 1
	for ; data[end] != '"'; end++ {
		if data[end] == '\\' {
			end++
		}
	}
	return end
}

func maskToken(token []byte, mask func(string) string) []byte {
	var value string
	if json.Unmarshal(token, &value) != nil || value == Hidden {
		return token
	}
	if masked := mask(value); masked != value {
		token, _ = json.Marshal(masked)
	}
	return token
}

func appendASCII(out, token []byte) []byte {
	for _, r := range string(token) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
