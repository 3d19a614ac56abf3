//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// alone returns a function that runs a module without Ansible, whose start would hide its growth.
func (b bench) alone(module, name string, args harness.Object) func() {
	args["namespace"] = b.Namespace
	path := b.WriteFile(name+".json", args.JSON())
	return func() { b.Command("./peak", filepath.Join(b.Checkout, "build/modules", module), path).OK() }
}

func TestScale(t *testing.T) {
	b := newBench(t)
	b.seed(3000, configMap)
	b.writeConfigMaps("few.yml", 300)
	b.writeConfigMaps("many.yml", 3000)
	requests, memory := b.cost(b.alone("k8s_info", "one", harness.Object{"kind": "ConfigMap", "name": "map-1"}))
	fmt.Printf("\nA single read: %d API requests, %.0f MB (goal: at most 2 and 30 MB).\n\n", requests, memory)
	fmt.Println("| Module alone | 300 objects | 3,000 objects | Growth in time, memory (goal: at most 12x) |\n|---|---|---|---|")
	row := func(title string, few, many func()) {
		_, fewMemory := b.cost(few)
		_, manyMemory := b.cost(many)
		seconds := medians(func() {}, few, many)
		fmt.Printf("| %s | %.2f s, %.0f MB | %.2f s, %.0f MB | %.1fx, %.1fx |\n", title, seconds[0], fewMemory, seconds[1], manyMemory, seconds[1]/seconds[0], manyMemory/fewMemory)
	}
	row("`k8s`, unchanged", b.alone("k8s", "few", harness.Object{"src": "few.yml"}), b.alone("k8s", "many", harness.Object{"src": "many.yml"}))
	row("`k8s_info`", b.alone("k8s_info", "tenth", harness.Object{"kind": "ConfigMap", "label_selectors": "tenth=0"}),
		b.alone("k8s_info", "all", harness.Object{"kind": "ConfigMap"}))
}

func TestCopyMemory(t *testing.T) {
	b := newBench(t)
	startPod(b)
	require.NoError(t, os.Truncate(b.WriteFile("big", ""), 1e9))
	_, up := b.cost(b.alone("k8s_cp", "up", harness.Object{"pod": "box", "local_path": "big", "remote_path": "/tmp/big"}))
	_, down := b.cost(b.alone("k8s_cp", "down", harness.Object{"pod": "box", "local_path": "back", "remote_path": "/tmp/big", "state": "from_pod"}))
	b.Command("cmp", "big", "back").OK()
	fmt.Printf("\n`k8s_cp` of a 1 GB file: %.0f MB to a pod, %.0f MB from it (goal: under 50 MB).\n\n", up, down)
}

func TestWideInventory(t *testing.T) {
	b := newBench(t)
	b.seed(5000, func(i int) map[string]any {
		return map[string]any{
			"kind": "Pod", "metadata": map[string]any{"name": fmt.Sprint("pod-", i), "labels": map[string]any{"app": fmt.Sprint("app-", i%50)}},
			"spec": map[string]any{"schedulerName": "none", "containers": []any{map[string]any{"name": "app", "image": "nginx"}}},
		}
	})
	b.WriteFile("k8s.yml", "plugin: kubego.core.k8s\n")
	seconds := medians(func() {},
		func() { b.Command("kubectl", "get", "pods", "-A", "-o", "json").OK() },
		func() { b.Command(filepath.Join(b.Checkout, "build/bin/kubego"), "--list").OK() },
		func() { b.Command("ansible", "-i", "k8s.yml", "all", "--list-hosts").OK() },
		func() { b.Command("ansible", "-i", "one,", "all", "--list-hosts").OK() })
	fmt.Printf("\n| 5,000 pods | Time |\n|---|---|\n| `kubectl get pods -A -o json` (the goal) | %.2f s |\n| `kubego --list` | %.2f s |\n"+
		"| `ansible -i k8s.yml all --list-hosts` | %.2f s |\n| the same with one static host | %.2f s |\n\n", seconds[0], seconds[1], seconds[2], seconds[3])
}
