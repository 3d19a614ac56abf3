package wait

import (
	"fmt"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// State is how far an object has come.
type State int

// Failed is only for what cannot heal: a crash loop or a failed pull is Pending.
const (
	Pending State = iota
	Ready
	Failed
)

// Verdict is a state, and unless that is Ready, what is missing.
type Verdict struct {
	State  State
	Reason string
}

// Rule judges one object. It makes no request.
type Rule func(*kube.Object) Verdict

var ready = Verdict{State: Ready}

func pending(format string, args ...any) Verdict {
	return Verdict{Pending, fmt.Sprintf(format, args...)}
}

func exists(*kube.Object) Verdict { return ready }

// fields is an object, or a part of one, that is read by dotted paths. What is missing reads as zero.
type fields map[string]any

func (n fields) at(path string) any {
	return nested.Get[any](map[string]any(n), strings.Split(path, ".")...)
}

func (n fields) text(path string) string { return nested.Get[string](n.at(path)) }

func (n fields) number(path string) int64 { return nested.Get[int64](n.at(path)) }

func (n fields) isTrue(path string) bool { return nested.Get[bool](n.at(path)) }

func (n fields) list(path string) []fields {
	var items []fields
	for _, item := range nested.Maps(n.at(path)) {
		items = append(items, item)
	}
	return items
}

func (n fields) condition(kind string) fields {
	for _, condition := range n.list("status.conditions") {
		if condition.text("type") == kind {
			return condition
		}
	}
	return nil
}

func (n fields) holds(kind string) bool { return n.condition(kind).text("status") == "True" }

// why joins the reason and message of a condition, a state or an event.
func (n fields) why() string { return joinWords(": ", n.text("reason"), n.text("message")) }

func joinWords(separator string, words ...string) string {
	var kept []string
	for _, word := range words {
		if word != "" {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, separator)
}
