package applyset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/kube"
)

const helmKeep = "annotations: {helm.sh/resource-policy: keep}"

func TestKeepMark(t *testing.T) {
	const flux, argo = "kustomize.toolkit.fluxcd.io/", "argocd.argoproj.io/sync-options"
	for metadata, want := range map[string]string{
		helmKeep: "helm.sh/resource-policy: keep",
		"annotations: {helm.sh/resource-policy: ' Keep'}":           "helm.sh/resource-policy: keep",
		"annotations: {helm.sh/resource-policy: delete}":            "",
		"labels: {helm.sh/resource-policy: keep}":                   "",
		"annotations: {" + flux + "prune: disabled}":                flux + "prune: disabled",
		"labels: {" + flux + "prune: Disabled}":                     flux + "prune: disabled",
		"annotations: {" + flux + "reconcile: disabled}":            flux + "reconcile: disabled",
		"annotations: {" + flux + "prune: enabled}":                 "",
		"annotations: {" + argo + ": 'Replace=true , Prune=false'}": argo + ": Prune=false",
		"annotations: {" + argo + ": Delete=false}":                 argo + ": Delete=false",
		"annotations: {" + argo + ": Prune=confirm}":                argo + ": Prune=confirm",
		"annotations: {" + argo + ": 'PruneLast=false,Prune=true'}": "",
	} {
		assert.Equal(t, want, keepMark(item(t, "Secret a", metadata).object), metadata)
	}
}

func TestOwnersOfAMarkedMemberAreKept(t *testing.T) {
	s := &Set{Parent: kube.Secrets.Ref("home", "app"), id: "ours", parent: item(t, "Secret record").object}
	ours := labelledBy("kubego")
	p := s.plan(nil, []found{
		item(t, "Secret top", ours), item(t, "Secret middle", ours, owners("Secret top")), item(t, "Secret data", ours, helmKeep, owners("Secret middle")),
		item(t, "Pod parent", ours), item(t, "Pod copy", labelledBy("controller"), helmKeep, owners("Pod parent!")),
	})
	assert.Equal(t, []types.UID{"parent"}, sets.List(p.deleted))
	assert.Equal(t, "Secret shop/data, which is marked helm.sh/resource-policy: keep, would go with it", p.objects[0].Spared)
}

func TestAMarkedDefaultAccountKeepsItsNamespace(t *testing.T) {
	assert.NotNil(t, contents{objects: []found{item(t, "ServiceAccount default", helmKeep)}}.firstSurvivor("ours", sets.New[types.UID]()))
}
