package k8s_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/tests/harness"
)

func TestRecreationShowsOnlyTheUsersChange(t *testing.T) {
	h := harness.New(t)
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {schedulerName: none, hostname: one, containers: [{name: app, image: pause}]}}"
	const service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {app: web}, ports: [{port: 80}]}}"
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, immutable: true, stringData: {a: one}}"
	deployment := workload("Deployment", "web", "replicas: 0,", "image: nginx")
	suspended := strings.Replace(job("migrate", "echo one"), "backoffLimit: 0", "suspend: true, backoffLimit: 0", 1)
	h.Apply(strings.Join([]string{pod, service, secret, deployment, suspended}, "\n---\n"))
	h.Kubectl("rollout", "status", "deployment/web")
	for _, c := range []struct {
		definition, options string
		want                []string
	}{
		{strings.Replace(pod, "hostname: one", "hostname: two", 1), "", []string{"spec.hostname"}},
		{strings.Replace(service, "ports", "clusterIP: None, ports", 1), "", []string{"spec.clusterIP"}},
		{strings.Replace(secret, "one", "two", 1), "apply: true,", []string{"data.a"}},
		{strings.ReplaceAll(deployment, "app: web", "app: shop"), "apply: true,", []string{"spec.selector.matchLabels.app", "spec.template.metadata.labels.app"}},
		// What the definition leaves out goes back to its default, which is a change too.
		{strings.NewReplacer("one", "two", "backoffLimit: 0, ", "").Replace(suspended), "", []string{"spec.backoffLimit", "spec.template.spec.containers[name=app].command"}},
	} {
		result := converges(t, h, c.options+" recreate_on_immutable: true, src: "+h.WriteFile("new.yml", c.definition))
		for verb, run := range map[string]*harness.Result{"will be": result.Check, "was": result} {
			assert.Regexp(t, `^\w+ \S+ \(`+verb+` replaced: \S+ cannot change in place\)$`, run.Get("diff.after_header"))
			var shown ansible.Diff
			require.NoError(t, json.Unmarshal([]byte(run.Map("diff").JSON()), &shown))
			var paths []string
			for _, field := range diff.Fields(shown) {
				paths = append(paths, field.Path)
			}
			assert.Equal(t, c.want, paths, run.Map("diff").JSON())
		}
	}
}
