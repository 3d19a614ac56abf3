package ansible

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// secretValue makes a secret of each string and number in a value. As in Ansible, keys and booleans are not secret.
func (t *Task) secretValue(value any) {
	switch typed := value.(type) {
	case string:
		t.Secret(typed)
	case json.Number, int64, uint64:
		text, _ := scalarText(typed)
		t.secretNumber(text)
	case float64:
		t.secretNumber(strconv.FormatFloat(typed, 'f', -1, 64))
		t.secretNumber(strconv.FormatFloat(typed, 'g', -1, 64))
	case time.Duration:
		t.Secret(typed.String())
		t.secretValue(int64(typed))
	case []any:
		for _, item := range typed {
			t.secretValue(item)
		}
	case map[string]any:
		for _, item := range typed {
			t.secretValue(item)
		}
	}
}

func (t *Task) secretNumber(text string) {
	t.Secret(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.secretNumbers == nil {
		t.secretNumbers = map[float64]bool{}
	}
	// A number too large for a float reads as infinity, here and in the result.
	number, _ := strconv.ParseFloat(text, 64)
	t.secretNumbers[number] = true
}

// maskNumbers returns what encodes as value does, but with Hidden for each secret number, however it is spelt.
func (t *Task) maskNumbers(value any) any {
	if len(t.secretNumbers) == 0 || value == nil {
		return value
	}
	data, err := marshal(value)
	if err != nil {
		return value // the caller meets the error when it encodes this
	}
	var out json.RawMessage
	for {
		start := bytes.IndexAny(data, `"-0123456789`)
		if start < 0 {
			return append(out, data...)
		}
		if data[start] == '"' {
			end := closingQuote(data, start) + 1
			out, data = append(out, data[:end]...), data[end:]
			continue
		}
		end := start + bytes.IndexAny(data[start:], ",]}\n")
		token := data[start:end]
		if number, _ := strconv.ParseFloat(string(token), 64); t.secretNumbers[number] {
			token = []byte(`"` + Hidden + `"`)
		}
		out, data = append(append(out, data[:start]...), token...), data[end:]
	}
}
