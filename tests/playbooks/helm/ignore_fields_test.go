package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAReleaseLeavesIgnoredFieldsToOthers(t *testing.T) {
	t.Parallel()
	for _, serverSide := range []string{"false", "true"} {
		t.Run("server_side "+serverSide, func(t *testing.T) {
			h := harness.New(t)
			chart := write(t, h, "web", with(web, files{
				"templates/web.yaml": strings.Replace(web["templates/web.yaml"], "  selector:", "  paused: true\n  {{ .Values.replicas }}\n  selector:", 1),
			}))
			ignore := args{"ignore_fields": []any{"spec.replicas"}}
			task := func(replicas, image string) args {
				return with(with(release(h, "web", chart), ignore), args{"server_side": serverSide, "repair_drift": true, "values": args{"replicas": replicas, "image": image}})
			}
			expect := func(replicas int, image string) {
				t.Helper()
				live := h.Get("deployment", "web")
				assert.Equal(t, []any{replicas, image}, []any{live.Get("spec.replicas"), live.Get("spec.template.spec.containers.0.image")})
			}
			ok(t, h.Module("helm", task("replicas: 2", "nginx")))
			ok(t, h.Module("helm", task("", "redis")))
			expect(2, "redis")
			h.Kubectl("scale", "deployment", "web", "--replicas", "5")
			converge(t, h, "helm", task("replicas: 3", "python"))
			h.Kubectl("set", "image", "deployment/web", "web=pause")
			converge(t, h, "helm", task("replicas: 3", "python"))
			expect(5, "python")
			ok(t, h.Module("helm_rollback", with(ignore, args{"name": "web", "namespace": h.Namespace, "revision": 1})))
			expect(5, "nginx")
			forced := with(task("replicas: 3", "redis"), args{"force": true})
			delete(forced, "server_side")
			ok(t, h.Module("helm", forced))
			expect(5, "redis")

			both := with(task("", "redis"), args{"restart_on_config": true, "ignore_fields": []any{"spec.template"}})
			assert.Contains(t, failure(t, h.Module("helm", both)), "which restart_on_config sets")
		})
	}
}
