package k8s

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestOrder(t *testing.T) {
	for name, c := range map[string]struct {
		args, documents string
		want            []int
	}{
		"the input's order":               {"", "Pod a, Secret b, Namespace unused", []int{0, 1, 2}},
		"a namespace moves just ahead":    {"", "Pod a, Pod shop/b, Pod shop/c, Namespace shop", []int{0, 3, 1, 2}},
		"the context's namespace":         {"", "Pod a, ns default", []int{1, 0}},
		"a namespace named twice":         {"", "Pod shop/a, Namespace shop, Namespace shop", []int{1, 0, 2}},
		"a CRD moves ahead of its kind":   {"", "Pod a, Widget w, CustomResourceDefinition widgets", []int{0, 2, 1}},
		"a kind given by its plural":      {"", "widgets w, CustomResourceDefinition widgets", []int{1, 0}},
		"deletion goes in reverse":        {"state: absent", "Widget shop/w, CustomResourceDefinition widgets, Namespace shop", []int{0, 1, 2}},
		"a set's namespace goes in front": {"prune_set: s, namespace: shop", "Pod other/a, Namespace shop", []int{1, 0}},
	} {
		r := reporterOf(t, c.args, strings.Split(c.documents, ", ")...)
		assert.Equal(t, c.want, positions(r, r.order().sequence(r.steps)), name)
	}
}

func TestStages(t *testing.T) {
	const application = "APIService a, Deployment a, Service a, Secret a, Namespace a, CustomResourceDefinition a, ServiceAccount a"
	for name, c := range map[string]struct {
		documents string
		deleting  bool
		want      [][]int
	}{
		"by kind":                 {application, false, [][]int{{4, 5}, {6}, {3}, {1, 2}, {0}}},
		"deletion":                {application, true, [][]int{{0}, {1, 2}, {3}, {6}, {4, 5}}},
		"one object three times":  {"Pod a, Pod a, Pod b, Pod a, Pod other/a", false, [][]int{{0, 2, 4}, {1}, {3}}},
		"a namespace named twice": {"Namespace a, Pod a, Namespace a", false, [][]int{{0}, {2}, {1}}},
		"generated names":         {"Pod , Pod ", false, [][]int{{0, 1}}},
	} {
		r := reporterOf(t, "", strings.Split(c.documents, ", ")...)
		var refs []kube.Ref
		for _, s := range r.steps {
			refs = append(refs, refOf(s))
		}
		var got [][]int
		for _, stage := range (order{deleting: c.deleting}).stages(r.steps, refs) {
			got = append(got, positions(r, stage))
		}
		assert.Equal(t, c.want, got, name)
	}
}
