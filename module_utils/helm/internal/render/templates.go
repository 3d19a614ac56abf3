package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"kubego/module_utils/internal/leaves"
)

var templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// rewriteTemplates passes to change each text that may be run as a template. Through tpl, that includes files and values.
func rewriteTemplates(c *chart.Chart, values map[string]any, change func(string) string) map[string]any {
	inValues := func(values map[string]any) map[string]any {
		changed, _ := leaves.Map(values, func(_ leaves.Path, leaf any) any {
			if words, ok := leaf.(string); ok && strings.Contains(words, "{{") {
				return change(words)
			}
			return leaf
		}).(map[string]any)
		return changed
	}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		if source := string(file.Data); strings.Contains(source, "{{") {
			file.Data = []byte(change(source))
		}
	}
	c.Values = inValues(c.Values)
	for _, subchart := range c.Dependencies() {
		rewriteTemplates(subchart, nil, change)
	}
	return inValues(values)
}

var actionWord = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[.$\\w]+")

// rewriteWords passes to change each word of the template's actions. That is how functions are replaced,
// because the SDK's engine takes none from outside.
func rewriteWords(source string, change func(word string) string) string {
	return templateAction.ReplaceAllStringFunc(source, func(action string) string { return actionWord.ReplaceAllStringFunc(action, change) })
}

// turnClockBack makes the function now return an earlier time.
func turnClockBack(source string, back time.Duration) string {
	return rewriteWords(source, func(word string) string {
		if word == "now" || strings.HasPrefix(word, "now.") {
			return fmt.Sprintf("(dateModify `%s` now)%s", -back, word[len("now"):])
		}
		return word
	})
}
