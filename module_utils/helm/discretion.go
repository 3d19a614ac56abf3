package helm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/internal/leaves"
	"kubego/module_utils/kube"
)

// discretion keeps a release's values out of messages. Any value may be a secret, but a message
// is useless without the names of objects and images, which often come from values too.
type discretion struct {
	private []string
	public  strings.Builder
}

func (d *discretion) hide(values map[string]any) {
	leaves.Map(values, func(_ leaves.Path, leaf any) any {
		switch value := leaf.(type) {
		case string:
			// A parser that trips over a value quotes it by the line, and without its punctuation.
			for line := range strings.Lines(value) {
				d.private = append(d.private, strings.TrimFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
			}
			d.private = append(d.private, value, strings.ReplaceAll(value, "'", `\'`))
		case float64:
			d.private = append(d.private, strconv.FormatFloat(value, 'f', -1, 64), fmt.Sprint(value))
		case int64:
			d.private = append(d.private, fmt.Sprint(value))
		}
		return nil
	})
}

func (d *discretion) allow(names ...string) {
	for _, name := range names {
		d.public.WriteString(name + "\x00")
	}
}

// see learns an object's names, and a Secret's values.
func (d *discretion) see(object *kube.Object) {
	d.allow(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
	d.private = append(d.private, diff.SecretValues(object.Object)...)
	leaves.Map(object.Object["spec"], func(at leaves.Path, leaf any) any {
		if name, ok := leaf.(string); ok && slices.Contains([]string{"image", "name", "claimName"}, at.Key()) {
			d.allow(name)
		}
		return nil
	})
}

// apply comes last, since nothing can be taken back from Task.Conceal.
func (d *discretion) apply(task *ansible.Task) {
	public := d.public.String()
	for _, value := range d.private {
		if !strings.Contains(public, value) {
			task.Conceal(value)
		}
	}
}
