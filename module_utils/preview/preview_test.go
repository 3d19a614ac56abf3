package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

func TestReplay(t *testing.T) {
	pod := kube.Pods.Ref("shop", "web")
	create := note{name: nameOf(pod), Plural: pod.Plural}
	remove := note{name: nameOf(pod), Deleted: true}
	createNamespace, removeNamespace := note{name: namespaceName("shop")}, note{name: namespaceName("shop"), Deleted: true}
	for title, test := range map[string]struct {
		notes            []note
		creates, deletes bool
	}{
		"created":                     {[]note{create}, true, false},
		"created, then deleted":       {[]note{create, remove}, false, true},
		"deleted, then created":       {[]note{remove, create}, true, true},
		"gone with its namespace":     {[]note{create, removeNamespace}, false, true},
		"not back with its namespace": {[]note{removeNamespace, createNamespace}, false, true},
		"another namespace is gone":   {[]note{create, {name: namespaceName("other"), Deleted: true}}, true, false},
	} {
		r := &Run{created: map[name]note{}, deleted: map[name]bool{}}
		for _, n := range test.notes {
			r.replay(n)
		}
		assert.Equal(t, test.creates, r.Creates(pod), title)
		assert.Equal(t, test.deletes, r.Deletes(pod), title)
	}
}

func TestARefusalNamesOneObject(t *testing.T) {
	account := name{Kind: "ServiceAccount", Namespace: "shop", Name: "app"}
	assert.True(t, missed{"serviceaccount", "app"}.is("shop", account))
	assert.False(t, missed{"serviceaccount", "app"}.is("other", account))
	assert.False(t, missed{"serviceaccount", "app"}.is("shop", name{Kind: "Service", Namespace: "shop", Name: "app"}))
	assert.True(t, missed{"namespaces", "shop"}.is("shop", namespaceName("shop")))
	assert.True(t, missed{"rolebindings", "app"}.is("shop", name{Kind: "ClusterRole", Name: "app"}))
}

func TestClustersAreToldApartByAddress(t *testing.T) {
	assert.Equal(t, clusterAt("https://one.test"), clusterAt("https://ONE.test:443/"))
	assert.NotEqual(t, clusterAt("https://one.test"), clusterAt("https://two.test"))
	assert.NotEqual(t, clusterAt("https://127.0.0.1:6443"), clusterAt("https://127.0.0.1:6444"))
	assert.NotEqual(t, clusterAt("https://one.test/clusters/a"), clusterAt("https://one.test/clusters/b"))
}
