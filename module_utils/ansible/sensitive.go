package ansible

import (
	"bytes"
	"slices"
)

// SensitiveIfHolds is Spec.Sensitive for a module whose result only sometimes holds secrets: when its compact JSON
// has one of the texts, such as `"kind":"Secret"`.
func (t *Task) SensitiveIfHolds(texts ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, text := range texts {
		if !slices.Contains(t.sensitiveTexts, text) {
			t.sensitiveTexts = append(t.sensitiveTexts, text)
		}
	}
}

func (t *Task) isSensitive(result []byte) bool {
	return t.sensitive || slices.ContainsFunc(t.sensitiveTexts, func(text string) bool { return bytes.Contains(result, []byte(text)) })
}
