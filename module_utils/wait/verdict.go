package wait

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// node reads the fields of an object or of a part of one. What is missing reads as zero.
type node map[string]any

func (n node) at(path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(n, strings.Split(path, ".")...)
	return value
}

func (n node) text(path string) string {
	value, _ := n.at(path).(string)
	return value
}

func (n node) number(path string) int64 {
	value, _ := n.at(path).(int64)
	return value
}

func (n node) isTrue(path string) bool { return n.at(path) == true }

func (n node) list(path string) []node {
	items, _ := n.at(path).([]any)
	nodes := make([]node, len(items))
	for i, item := range items {
		nodes[i], _ = item.(map[string]any)
	}
	return nodes
}

func (n node) condition(kind string) node {
	for _, condition := range n.list("status.conditions") {
		if condition.text("type") == kind {
			return condition
		}
	}
	return nil
}

func (n node) holds(kind string) bool { return n.condition(kind).text("status") == "True" }

// why joins the reason and message of a condition, a state or an event.
func (n node) why() string { return joinWords(": ", n.text("reason"), n.text("message")) }

// stale reports a status that describes an earlier spec.
func (n node) stale() bool {
	observed, reported := n.at("status.observedGeneration").(int64)
	return reported && observed < n.number("metadata.generation")
}

func joinWords(separator string, words ...string) string {
	var kept []string
	for _, word := range words {
		if word != "" {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, separator)
}
