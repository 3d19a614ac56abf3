//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type scenario struct {
	name, title string
	goal        float64
	tasks       int
	// task is YAML, in which CORE stands for the collection and INDEX for the task's number.
	task string
	// changed is how many tasks must report a change, so that neither side wins by doing less.
	changed int
	// setUp runs once, and reset before each run.
	setUp, reset func(b bench)
	// far puts the cluster at the distance of a cloud one, behind a credential plugin.
	far bool
	// ourOptions go in place of OURS, and are left out for kubernetes.core, which does not have them.
	ourOptions string
}

func startPod(b bench) {
	b.NeedPods()
	b.Kubectl("run", "box", "--image=nginx")
	b.Kubectl("wait", "--for=condition=Ready", "pod/box", "--timeout=120s")
}

var nearScenarios = []scenario{{
	name: "info", title: "30 `k8s_info` tasks, one object each", goal: 12, tasks: 30,
	task:  `CORE.k8s_info: {kind: ConfigMap, name: map-INDEX, namespace: "{{ ns }}"}`,
	setUp: func(b bench) { b.seed(30, configMap) },
}, {
	name: "helm", title: "15 `helm` tasks on an unchanged release", goal: 5, tasks: 15,
	task: `CORE.helm: {name: shop, chart_ref: ./shop, namespace: "{{ ns }}", values: {replicaCount: 0}}`,
	setUp: func(b bench) {
		b.Command("helm", "create", "shop").OK()
		b.Command("helm", "install", "shop", "./shop", "--namespace", b.Namespace, "--set-json", "replicaCount=0").OK()
	},
}, {
	name: "exec", title: "20 `k8s_exec` tasks", goal: 6, tasks: 20, changed: 20,
	task:  `CORE.k8s_exec: {pod: box, namespace: "{{ ns }}", command: hostname}`,
	setUp: startPod,
}, {
	name: "copy", title: "`k8s_cp` of 300 files of 50 kB from a pod", goal: 10, tasks: 1, changed: 1,
	task: `CORE.k8s_cp: {pod: box, namespace: "{{ ns }}", state: from_pod, remote_path: /tmp/many, local_path: "{{ playbook_dir }}/copied"}`,
	setUp: func(b bench) {
		startPod(b)
		b.Kubectl("exec", "box", "--", "sh", "-c", "mkdir /tmp/many && for i in $(seq 300); do head -c 50000 /dev/urandom >/tmp/many/$i; done")
	},
	reset: func(b bench) {
		require.NoError(b.t, os.RemoveAll(filepath.Join(b.Dir, "copied")))
		require.NoError(b.t, os.Mkdir(filepath.Join(b.Dir, "copied"), 0o755))
	},
}, {
	name: "pods", title: "5 Pods, each created and awaited", goal: 3, tasks: 5, changed: 5,
	task:  `CORE.k8s: {kind: Pod, name: pod-INDEX, namespace: "{{ ns }}", wait: true, definition: {spec: {containers: [{name: app, image: "nginx:1"}]}}}`,
	setUp: startPod,
	reset: func(b bench) { b.Kubectl("delete", "pods", "--all") },
}, {
	name: "converged", title: "one `k8s` task, 1,000 unchanged ConfigMaps of 1 kB", goal: 3, tasks: 1,
	task:  `CORE.k8s: {src: maps.yml, namespace: "{{ ns }}"}`,
	setUp: func(b bench) { b.seed(1000, configMap); b.writeConfigMaps("maps.yml", 1000) },
}, {
	name: "list", title: "one `k8s_info` task, 3,000 such ConfigMaps", goal: 1.5, tasks: 1,
	task:  `CORE.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}"}`,
	setUp: func(b bench) { b.seed(3000, configMap) },
}, {
	name: "raw", title: "40 `raw` tasks over the kubectl connection", goal: 1.5, tasks: 40, changed: 40,
	task:  `{raw: hostname, vars: {ansible_connection: CORE.kubectl, ansible_kubectl_pod: box, ansible_kubectl_namespace: "{{ ns }}"}}`,
	setUp: startPod,
}, {
	name: "index", title: "5 unchanged `helm` tasks, chart from a repository whose index is 30 MB", goal: 12, tasks: 5,
	task:  `CORE.helm: {name: shop, chart_ref: big/shop, namespace: "{{ ns }}", values: {replicaCount: 0}}`,
	setUp: installFromBigRepository,
}}

// playbook returns a function that runs count copies of a task.
func (b bench) playbook(collection, task string, count, changed int) func(args ...string) {
	text := "- hosts: localhost\n  gather_facts: false\n  tasks:\n"
	for i := range count {
		text += "    - " + strings.NewReplacer("CORE", collection, "INDEX", fmt.Sprint(i)).Replace(task) + "\n"
	}
	path := b.WriteFile(collection+".yml", text)
	return func(args ...string) {
		run := b.Command("ansible-playbook", append(args, path, "-e", "ns="+b.Namespace)...).OK()
		require.Regexp(b.t, fmt.Sprintf(`ok=%d +changed=%d `, count, changed), run.Stdout)
	}
}

func TestPlaybooks(t *testing.T) {
	printTable(t, nearScenarios)
}

func printTable(t *testing.T, scenarios []scenario) {
	rows := []string{
		"| Playbook | kubernetes.core | kubego.core | Floor | Ratio | Goal | API requests | Module's peak memory |",
		"|---|---|---|---|---|---|---|---|",
	}
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { rows = append(rows, s.measure(newBench(t))) })
	}
	fmt.Printf("\n%s\n\n", strings.Join(rows, "\n"))
}

func (s scenario) measure(b bench) string {
	if s.setUp != nil {
		s.setUp(b)
	}
	if s.far {
		b.moveFar()
	}
	reset := func() {
		if s.reset != nil {
			s.reset(b)
		}
	}
	theirs := b.playbook("kubernetes.core", strings.ReplaceAll(s.task, "OURS", ""), s.tasks, s.changed)
	ours := b.playbook("kubego.core", strings.ReplaceAll(s.task, "OURS", s.ourOptions), s.tasks, s.changed)
	floor := b.playbook("floor", "debug: {msg: hello}", s.tasks, 0)

	// This untimed run also warms the caches.
	under := func(name, program string) string {
		return b.WriteFile(name, fmt.Sprintf("#!/bin/sh\nexec %s/peak %s \"$@\"\n", b.Dir, program))
	}
	watched := []string{"-e", "ansible_python_interpreter=" + under("python", b.Tool("reference", "python")), "-e", "ansible_sh_interpreter=" + under("sh", "/bin/sh")}
	reset()
	theirRequests, theirMemory := b.cost(func() { theirs(watched...) })
	reset()
	ourRequests, ourMemory := b.cost(func() { ours(watched...) })
	memory := "no module"
	if ourMemory > 0 {
		memory = fmt.Sprintf("%.0f MB, %.0f MB", theirMemory, ourMemory)
	}

	seconds := mediansOf([]int{*referenceRuns, *runs, *runs}, reset, func() { theirs() }, func() { ours() }, func() { floor() })
	return fmt.Sprintf("| %s | %.1f s | %.2f s | %.2f s | %.1fx | %gx | %d, %d | %s |",
		s.title, seconds[0], seconds[1], seconds[2], seconds[0]/seconds[1], s.goal, theirRequests, ourRequests, memory)
}
