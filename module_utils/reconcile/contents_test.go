package reconcile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestCollectionsIn(t *testing.T) {
	stored := []string{"list", "delete"}
	served := &kube.Discovery{Resources: []kube.Resource{
		{Version: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true, Verbs: stored},
		{Version: "v1", Kind: "Event", Plural: "events", Namespaced: true, Verbs: stored},
		{Version: "v1", Kind: "Node", Plural: "nodes", Verbs: stored},
		{Group: "metrics.k8s.io", Version: "v1", Kind: "PodMetrics", Plural: "pods", Namespaced: true, Verbs: []string{"list"}},
		{Group: "example.com", Version: "v2", Kind: "Widget", Plural: "widgets", Namespaced: true, Verbs: stored},
		{Group: "example.com", Version: "v1", Kind: "Widget", Plural: "widgets", Namespaced: true, Verbs: stored},
	}}
	broken := &kube.Discovery{Resources: served.Resources, Unavailable: []string{"down.example.com/v1"}}
	for _, c := range []struct {
		container kube.Ref
		served    *kube.Discovery
		want      string
	}{
		{kube.Namespaces.Ref("", "shop"), served, "[Secret in namespace shop Widget in namespace shop] <nil>"},
		{kube.Namespaces.Ref("", "shop"), broken, "[Secret in namespace shop Widget in namespace shop] the API down.example.com/v1 is unavailable"},
		{kube.CRDs.Ref("", "widgets.example.com"), broken, "[Widget] <nil>"},
		{kube.CRDs.Ref("", "gadgets.example.com"), served, "[] no version of it is served"},
	} {
		collections, err := collectionsIn(c.container, c.served)
		assert.Equal(t, c.want, fmt.Sprintf("%v %v", collections, err))
	}
}
