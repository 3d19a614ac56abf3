//go:build bench

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	roundTrip     = 50 * time.Millisecond
	pluginSeconds = 0.5
)

// moveFar makes the cluster look to playbooks as a cloud one does. What a scenario sets up stays on loopback.
func (b bench) moveFar() {
	expires := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	script := fmt.Sprintf("sleep %g; token=%s expires=%s", pluginSeconds, b.AdminToken(), expires)
	b.Env["KUBECONFIG"] = b.Plugin(b.Relay(roundTrip).Server, script).Kubeconfig
}

// farAway returns the scenario of that name, far and with another goal.
func farAway(name string, goal float64) scenario {
	s := nearScenarios[slices.IndexFunc(nearScenarios, func(s scenario) bool { return s.name == name })]
	s.far, s.goal = true, goal
	return s
}

func creating(name, title, options string, goal float64) scenario {
	return scenario{
		name: name, title: title, goal: goal, tasks: 1, changed: 1, far: true, ourOptions: options,
		task:  `CORE.k8s: {src: maps.yml, namespace: "{{ ns }}", OURS}`,
		setUp: func(b bench) { b.writeConfigMaps("maps.yml", 200) },
		reset: func(b bench) { b.Kubectl("delete", "--raw", "/api/v1/namespaces/"+b.Namespace+"/configmaps") },
	}
}

func applyDeployments(b bench) {
	var text strings.Builder
	for i := range 3 {
		fmt.Fprintf(&text, `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d, namespace: %[2]s}
spec:
  replicas: 0
  selector: {matchLabels: {app: web-%[1]d}}
  template:
    metadata: {labels: {app: web-%[1]d}}
    spec: {containers: [{name: web, image: nginx, ports: [{containerPort: 80}]}]}
`, i, b.Namespace)
	}
	b.WriteFile("web.yml", text.String())
	b.Command("ansible", "localhost", "-m", "kubernetes.core.k8s", "-a", "src=web.yml apply=true").OK()
}

func TestFar(t *testing.T) {
	printTable(t, []scenario{
		farAway("info", 9),
		{
			name: "apply", title: "20 `k8s` tasks that apply 3 unchanged Deployments", goal: 8, tasks: 20, far: true,
			task: `CORE.k8s: {src: web.yml, apply: true}`, setUp: applyDeployments,
		},
		farAway("helm", 8),
		farAway("raw", 4),
		creating("create", "one `k8s` task that creates 200 ConfigMaps", "", 1.8),
		creating("concurrency", "the same with `concurrency: 16`", "concurrency: 16", 8),
	})
}
