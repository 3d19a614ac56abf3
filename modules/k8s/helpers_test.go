package k8s

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// batchOf gives a batch with the options in args, the inside of a YAML dictionary. It has a step for
// each "Kind name" or "Kind namespace/name". A Widget's CRD is named "widgets".
func batchOf(t *testing.T, args string, documents ...string) *batch {
	b := &batch{task: ansible.NewTask("k8s"), options: &options{}, client: &kube.Client{Namespace: "default"}}
	var parsed map[string]any
	require.NoError(t, yaml.Unmarshal([]byte("{"+args+"}"), &parsed))
	require.NoError(t, b.task.Bind(parsed, b.options, rules))
	for _, document := range documents {
		kind, name, _ := strings.Cut(document, " ")
		object := &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": kind}}
		if namespace, bare, found := strings.Cut(name, "/"); found {
			object.SetNamespace(namespace)
			name = bare
		}
		object.SetName(name)
		switch kind {
		case "Widget", "widgets":
			object.SetAPIVersion("example.com/v1")
		case "CustomResourceDefinition":
			object.Object["spec"] = map[string]any{"group": "example.com", "names": map[string]any{"kind": "Widget", "plural": "widgets"}}
		}
		b.steps = append(b.steps, &step{object: object})
	}
	return b
}

func refOf(s *step) kube.Ref {
	return kube.Resource{Version: "v1", Kind: s.object.GetKind(), Namespaced: true}.RefOf(s.object)
}

// positions gives each step's place in the batch's input.
func positions(b *batch, steps []*step) (found []int) {
	for _, s := range steps {
		for i, other := range b.steps {
			if s == other {
				found = append(found, i)
			}
		}
	}
	return found
}

// settle records what came of a step's write.
func (b *batch) settle(i int, changed bool, err error) {
	s := b.steps[i]
	s.phase, s.err = attempted, err
	s.outcomes = append(s.outcomes, reconcile.Outcome{Ref: refOf(s), Method: "update", Before: s.object, After: s.object, Changed: changed})
	b.record(s)
}
