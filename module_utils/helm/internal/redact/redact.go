// Package redact keeps a release's values out of a task's messages.
package redact

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/internal/leaves"
	"kubego/module_utils/kube"
)

// Redactor collects what to mask. Any value may be a secret, but a message is useless without
// the names of objects and images, which often come from values too. So those are exempt.
//
// It is safe for concurrent use.
type Redactor struct {
	mutex   sync.Mutex
	private []privateValue
	public  strings.Builder
}

// privateValue has a path if it is one of the chart's values.
type privateValue struct{ text, path string }

// AddValues masks every text and number among a chart's values. A message shows its path instead.
func (r *Redactor) AddValues(values map[string]any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.addValue("", values)
}

// addValue takes the path as --set would write it.
func (r *Redactor) addValue(path string, value any) {
	var forms []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			r.addValue(strings.TrimPrefix(path+"."+strings.ReplaceAll(key, ".", `\.`), "."), value[key])
		}
	case []any:
		for i, item := range value {
			r.addValue(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case string:
		// A parser that trips over a value quotes it by the line, and without its punctuation.
		for line := range strings.Lines(value) {
			forms = append(forms, strings.TrimFunc(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }))
		}
		forms = append(forms, value, strings.ReplaceAll(value, "'", `\'`))
	case float64:
		forms = []string{strconv.FormatFloat(value, 'f', -1, 64), fmt.Sprint(value)}
	case int64:
		forms = []string{fmt.Sprint(value)}
	}
	for _, form := range forms {
		r.private = append(r.private, privateValue{form, path})
	}
}

// Allow exempts names, and every value that is part of one.
func (r *Redactor) Allow(names ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, name := range names {
		r.public.WriteString(name + "\x00")
	}
}

// AddObjects exempts the objects' names and images, and masks the values of Secrets.
func (r *Redactor) AddObjects(objects ...*kube.Object) {
	for _, object := range objects {
		r.Allow(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
		r.AddSecret(object.Object)
		leaves.Map(object.Object["spec"], func(at leaves.Path, leaf any) any {
			if name, ok := leaf.(string); ok && slices.Contains([]string{"image", "name", "claimName"}, at.Key()) {
				r.Allow(name)
			}
			return nil
		})
	}
}

// AddSecret masks the values of an object that is a Secret.
func (r *Redactor) AddSecret(object map[string]any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, value := range diff.SecretValues(object) {
		r.private = append(r.private, privateValue{text: value})
	}
}

// Apply masks what was collected. Call it last, since nothing can be taken back from Task.Conceal.
func (r *Redactor) Apply(task *ansible.Task) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	public := r.public.String()
	for _, value := range r.private {
		switch {
		case strings.Contains(public, value.text):
		case value.path == "":
			task.Conceal(value.text)
		default:
			task.ConcealAs(value.path, value.text)
		}
	}
}
