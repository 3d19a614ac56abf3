package k8s_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestIgnoredFieldsAreLeftToOthers(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"patch", "apply", "server", "replace"} {
		t.Run(way, func(t *testing.T) {
			h := harness.New(t)
			t.Cleanup(func() { h.Kubectl("delete", "crd", widgetResource(h), "--wait=false") })
			h.Apply(widgets(h))
			h.AwaitCRD(widgetResource(h))
			awaitOpenAPI(t, h, widgetVersion(h))
			define := func(replicas string, version int) {
				// No node has the label, so no pod starts.
				h.WriteFile("all.yml", strings.Replace(workload("StatefulSet", "web", replicas+" serviceName: web,",
					fmt.Sprintf("image: 'nginx:%d', args: ['%[1]d']", version)), "containers:", "nodeSelector: {no-such: node}, containers:", 1)+
					fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: v%d, user: v%[1]d}}\n", version)+
					fmt.Sprintf("---\n{apiVersion: %s, kind: Widget, metadata: {name: pools}, spec: {pools: [{name: a, size: %d, version: %[2]d}]}}\n", widgetVersion(h), version))
			}
			task := "src: all.yml, " + map[bool]string{true: "force: true", false: ways[way]}[way == "replace"] + `, ignore_fields: [
				{kind: StatefulSet, name: web, paths: [spec.replicas, "spec.template.spec.containers[0].image", spec.revisionHistoryLimit]},
				data.password, "spec.pools[0].size"]`
			define("replicas: 2,", 1)
			converges(t, h, task)
			define("", 2)
			assertNeverWarned(t, converges(t, h, task))
			web := h.Get("statefulset", "web")
			assert.Equal(t, []any{2, "nginx:1", "2"}, []any{web.Get("spec.replicas"), web.Get("spec.template.spec.containers.0.image"), web.Get("spec.template.spec.containers.0.args.0")})
			assert.Equal(t, harness.Object{"password": "djE=", "user": "djI="}, h.Get("secret", "db").Map("data"))
			assert.Equal(t, harness.Object{"name": "a", "size": 1, "version": 2}, h.Get(widgetResource(h), "pools").Map("spec.pools.0"))

			h.Kubectl("scale", "statefulset", "web", "--replicas", "0")
			h.Kubectl("set", "image", "statefulset/web", "app=redis:1")
			define("replicas: 3,", 2)
			assert.False(t, succeeds(t, h, task).Changed())
			define("replicas: 3,", 3)
			assertNeverWarned(t, converges(t, h, task))
			web = h.Get("statefulset", "web")
			assert.Equal(t, []any{0, "redis:1"}, []any{web.Get("spec.replicas"), web.Get("spec.template.spec.containers.0.image")})
		})
	}
}
