// Package compare finds where our results differ from those of kubernetes.core.
// `make compare` runs the task lists in cases/ on both. Its tests also compare the
// objects that we write with those of kubectl, over random edits.
package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// difference is one key at which a task's two results disagree.
type difference struct {
	task, key    string
	theirs, ours any
}

// absent stands for a key or an item that one side lacks.
type absent struct{}

func (d difference) String() string {
	show := func(value any) string {
		text, err := json.Marshal(value)
		if value == (absent{}) || err != nil {
			return "absent"
		}
		return fmt.Sprintf("%.500s", text)
	}
	return fmt.Sprintf("task %q, key %s\n  kubernetes.core: %s\n  kubego.core:     %s", d.task, d.key, show(d.theirs), show(d.ours))
}

// differences compares presence, type and value at key and below it.
func differences(task, key string, theirs, ours any) []difference {
	a, b := children(theirs), children(ours)
	if a == nil || reflect.TypeOf(theirs) != reflect.TypeOf(ours) {
		if reflect.DeepEqual(theirs, ours) {
			return nil
		}
		return []difference{{task, key, theirs, ours}}
	}
	fillGaps(a, b)
	fillGaps(b, a)
	var found []difference
	for _, name := range slices.Sorted(maps.Keys(a)) {
		found = append(found, differences(task, strings.TrimPrefix(key+"."+name, "."), a[name], b[name])...)
	}
	return found
}

func children(value any) map[string]any {
	switch v := value.(type) {
	case map[string]any:
		return maps.Clone(v)
	case []any:
		items := map[string]any{}
		for i, item := range v {
			items[strconv.Itoa(i)] = item
		}
		return items
	}
	return nil
}

func fillGaps(side, other map[string]any) {
	for name := range other {
		if _, ok := side[name]; !ok {
			side[name] = absent{}
		}
	}
}

// intended is an entry of a case's differences file. In Task and Keys, "*" stands
// for any text; a key also covers what is below it.
type intended struct {
	Task   string
	Keys   []string
	Reason string
}

// complaints names each difference that is not intended, and each intended one
// that did not occur.
func complaints(found []difference, list []intended) []string {
	var texts []string
	explained := make([]bool, len(found))
	for _, entry := range list {
		if entry.Reason == "" || len(entry.Keys) == 0 {
			texts = append(texts, fmt.Sprintf("the intended difference of task %q needs keys and a reason", entry.Task))
		}
		for _, key := range entry.Keys {
			occurs := false
			for i, d := range found {
				if matches(entry.Task, d.task) && (matches(key, d.key) || matches(key+".*", d.key)) {
					explained[i], occurs = true, true
				}
			}
			if !occurs {
				texts = append(texts, fmt.Sprintf("task %q no longer differs at %s: take it off the list", entry.Task, key))
			}
		}
	}
	for i, d := range found {
		if !explained[i] {
			texts = append(texts, d.String())
		}
	}
	return texts
}

func matches(pattern, text string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(text)
}
