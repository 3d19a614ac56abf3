package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAReleasesPodsRollWhenTheirConfigChanges(t *testing.T) {
	t.Parallel()
	for _, serverSide := range []string{"false", "true"} {
		t.Run("server_side "+serverSide, func(t *testing.T) {
			h := harness.New(t)
			h.Kubectl("create", "secret", "generic", "db", "--from-literal", "password=first")
			chart := write(t, h, "app", with(app, files{
				"templates/web.yaml": strings.NewReplacer("  selector:", "  replicas: 0\n  selector:", "resources:",
					"envFrom: [secretRef: {name: app}, secretRef: {name: db}, secretRef: {name: hook}, configMapRef: {name: listed}], resources:").Replace(web["templates/web.yaml"]),
				"templates/hook.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: hook, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}\nstringData: {a: b}",
				"templates/list.yaml": "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}, data: {a: b}}]",
			}))
			task := func(password, colour string) args {
				return with(release(h, "app", chart), args{
					"restart_on_config": true, "server_side": serverSide, "values": args{"image": "nginx", "password": password, "colour": colour},
				})
			}
			stamp := func() string {
				return h.Get("deployment", "app").Text("spec.template.metadata.annotations.kubego.core/config")
			}
			assert.Empty(t, converge(t, h, "helm", task("one", "red")).Warnings())
			first := stamp()
			assert.Len(t, first, 32)

			h.Kubectl("patch", "secret", "db", "-p", `{"stringData": {"password": "second"}}`)
			assert.Equal(t, "the configuration of its pods differs", converge(t, h, "helm", task("one", "red")).Text("change_reason"))
			rotated := stamp()
			assert.NotEqual(t, first, rotated)
			revision, _ := state(h, "app")
			assert.Equal(t, 1, revision)

			ok(t, h.Module("helm", task("one", "blue")))
			assert.Equal(t, rotated, stamp(), "its pods do not use the colour, and the hook's new Secret is as the old")
			converge(t, h, "helm", task("two", "blue"))
			assert.NotEqual(t, rotated, stamp())
			ok(t, h.Module("helm_rollback", args{"name": "app", "namespace": h.Namespace}))
			assert.Equal(t, rotated, stamp())
		})
	}
}

func TestAStuckRestartFailsTheNextRunToo(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "secret", "generic", "db", "--from-literal", "password=first")
	unschedulable := strings.NewReplacer("      containers:", "      nodeSelector: {pool: none}\n      containers:", "resources:", "envFrom: [secretRef: {name: db}], resources:")
	chart := write(t, h, "web", with(web, files{"templates/web.yaml": unschedulable.Replace(web["templates/web.yaml"])}))
	task := with(release(h, "web", chart), args{"restart_on_config": true})
	ok(t, h.Module("helm", task))
	h.Kubectl("patch", "secret", "db", "-p", `{"stringData": {"password": "second"}}`)
	for _, restarts := range []bool{true, false} {
		stuck := h.Module("helm", with(task, args{"wait": true, "timeout": "1s"}))
		assert.Contains(t, failure(t, stuck), "Deployment")
		assert.Equal(t, restarts, stuck.Changed())
	}
}
