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

// reporterOf gives a reporter with the options in args, the inside of a YAML dictionary. It has a step for
// each "Kind name" or "Kind namespace/name". A Widget's CRD is named "widgets".
func reporterOf(t *testing.T, args string, documents ...string) *reporter {
	r := &reporter{invocation: &invocation{task: ansible.NewTask("k8s"), options: &options{}, client: &kube.Client{Namespace: "default"}}}
	var parsed map[string]any
	require.NoError(t, yaml.Unmarshal([]byte("{"+args+"}"), &parsed))
	require.NoError(t, r.task.Bind(parsed, r.options, rules))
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
		r.steps = append(r.steps, &step{object: object})
	}
	return r
}

func refOf(s *step) kube.Ref {
	return kube.Resource{Version: "v1", Kind: s.object.GetKind(), Namespaced: true}.RefOf(s.object)
}

// positions gives each step's place in the input.
func positions(r *reporter, steps []*step) (found []int) {
	for _, s := range steps {
		for i, other := range r.steps {
			if s == other {
				found = append(found, i)
			}
		}
	}
	return found
}

// settle records what came of a step's write.
func (r *reporter) settle(i int, changed bool, err error) {
	s := r.steps[i]
	s.phase, s.err = attempted, err
	s.outcomes = append(s.outcomes, reconcile.Outcome{Ref: refOf(s), Method: reconcile.MethodUpdate, Before: s.object, After: s.object, Changed: changed})
	newWriter(r.invocation).record(s)
}
