package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAProtectedReleaseStopsATeardownBeforeItsDependentsGo(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	ok(t, h.Module("helm_releases", many(h, "db", "web db")))
	h.Kubectl("annotate", "configmap", "db", "kubego.core/protect=true")
	for _, mode := range []args{checkMode, nil} {
		refused := h.Module("helm_releases", with(with(many(h, "db", "web db", "never"), args{"state": "absent"}), mode))
		assert.Contains(t, failure(t, refused), "/db is protected")
		assert.False(t, refused.Changed())
	}
	assert.Equal(t, []string{"db", "web"}, installed(h))
}

func TestPruningKeepsAReleaseThatHoldsARecordOrATasksObject(t *testing.T) {
	h := harness.New(t)
	group, held := h.Namespace+".example.com", h.Namespace+"-held"
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "--wait=false", "namespace/"+held, "crd/widgets."+group) })
	write(t, h, "app", app)
	holding := func(name, manifest string) args {
		return args{"name": name, "wait": true, "chart_ref": write(t, h, name, files{"Chart.yaml": app["Chart.yaml"], "templates/held.yaml": manifest})}
	}
	set := args{"prune_set": "all"}
	space := holding("space", "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+held+"}")
	ok(t, h.Module("helm_releases", with(many(h, "stays", holding("operator", crd(group)), space), set)))
	ok(t, h.Module("k8s", args{"namespace": h.Namespace, "definition": widget(group)}))
	ok(t, h.Module("helm", with(holding("outside", ""), args{"namespace": held})))

	kept := ok(t, h.Module("helm_releases", with(many(h, "stays"), set)))
	assert.False(t, kept.Changed())
	assert.Contains(t, kept.JSON(), "/one of no release")
	assert.Contains(t, kept.JSON(), "of release "+held+"/outside")

	ok(t, h.Module("helm", args{"name": "outside", "namespace": held, "state": "absent"}))
	h.Kubectl("create", "secret", "generic", "by-hand", "-n", held)
	kept = ok(t, h.Module("helm_releases", with(many(h, "stays"), set)))
	assert.False(t, kept.Changed())
	assert.Contains(t, kept.JSON(), "/by-hand of no release")
	h.Kubectl("delete", "secret", "by-hand", "-n", held)
	assert.Equal(t, []string{"space changed"}, outcomes(ok(t, h.Module("helm_releases", with(many(h, "stays"), set))), "pruned"))
}

func TestAFailedUninstallStopsThePruningOfOthers(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	hook := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_Valid, annotations: {helm.sh/hook: pre-delete}}"
	db := args{"name": "db", "chart_ref": write(t, h, "db", with(app, files{"templates/hook.yaml": hook}))}
	set := args{"prune_set": "all"}
	ok(t, h.Module("helm_releases", with(many(h, db, "web db", "other"), set)))
	failed := h.Module("helm_releases", with(many(h, with(db, args{"state": "absent"})), set))
	assert.Contains(t, failure(t, failed), "Not_Valid")
	assert.Equal(t, []string{"db", "other"}, installed(h))
}
