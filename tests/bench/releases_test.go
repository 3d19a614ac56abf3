//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/tests/harness"
)

// TestReleases times helm_releases on the distant cluster.
func TestReleases(t *testing.T) {
	rows := []string{"| Releases | Peer | Its time | `helm_releases` | Ratio | Goal | API requests | CPU time | Module's peak memory |", strings.Repeat("|---", 9) + "|"}
	for _, c := range []struct {
		name    string
		measure func(bench) string
	}{
		{"tiers", func(b bench) string { return b.installTwelve("12 installed and awaited, in three tiers of `needs`", 4) }},
		{"flat", func(b bench) string { return b.installTwelve("the same with no `needs`", 12) }},
		{"unchanged", bench.checkForty},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t)
			require.NoError(t, os.CopyFS(filepath.Join(b.Dir, "service"), os.DirFS("testdata/service")))
			rows = append(rows, c.measure(b))
		})
	}
	fmt.Printf("\n%s\n\n", strings.Join(rows, "\n"))
}

// releaseList has each release need the one at its place in the tier before. helmfile reads the same keys but for the chart's.
func (b bench) releaseList(count, perTier int, chartKey string) (list []any) {
	for i := range count {
		needs := []string{}
		if i >= perTier {
			needs = append(needs, fmt.Sprintf("%s/service-%d", b.Namespace, i-perTier))
		}
		list = append(list, harness.Object{"name": fmt.Sprint("service-", i), "namespace": b.Namespace, chartKey: "./service", "needs": needs})
	}
	return list
}

func (b bench) installTwelve(title string, perTier int) string {
	b.NeedPods()
	const count = 12
	releases, err := yaml.Marshal(b.releaseList(count, perTier, "chart"))
	require.NoError(b.t, err)
	b.WriteFile("helmfile.yaml", "helmDefaults: {wait: true, createNamespace: false}\nreleases:\n"+string(releases))
	helmfile := func(...string) {
		b.Command(b.Tool("helmfile", "helmfile"), "sync", "--helm-binary", b.Tool("helm3", "helm")).OK()
	}
	ours := b.playbook("kubego.core", "CORE.helm_releases: "+harness.Object{"wait": true, "releases": b.releaseList(count, perTier, "chart_ref")}.JSON(), 1, 1)
	b.moveFar()
	reset := func() {
		b.Kubectl("delete", "deployments,services,configmaps", "--selector", "app.kubernetes.io/managed-by=Helm", "--cascade=foreground")
		b.Kubectl("delete", "secrets", "--selector", "owner=helm")
	}
	return b.compareReleases(title, "`helmfile sync`", 1.2, reset, helmfile, ours)
}

func (b bench) checkForty() string {
	const count = 40
	releases, values := b.releaseList(count, count, "chart_ref"), harness.Object{"replicas": 0}
	together := "CORE.helm_releases: " + harness.Object{"values": values, "releases": releases}.JSON()
	b.playbook("kubego.core", together, 1, 1)()
	b.awaitDeployments()
	b.moveFar()
	loop := fmt.Sprintf(`{kubego.core.helm: {name: "service-{{ item }}", namespace: "{{ ns }}", chart_ref: ./service, values: %s}, loop: "{{ range(%d) | list }}"}`,
		values.JSON(), count)
	return b.compareReleases("40 that are unchanged", "a loop of `helm`", 3, func() {}, b.playbook("loop", loop, 1, 0), b.playbook("kubego.core", together, 1, 0))
}

// compareReleases counts requests, CPU time and memory in an untimed first run.
func (b bench) compareReleases(title, peer string, goal float64, reset func(), theirs, ours func(args ...string)) string {
	watched := "ansible_sh_interpreter=" + b.WriteFile("sh", fmt.Sprintf("#!/bin/sh\nexec %s/peak /bin/sh \"$@\"\n", b.Dir))
	var requests [2]int
	var cpu [2]time.Duration
	var megabytes float64
	for i, run := range []func(...string){theirs, ours} {
		reset()
		before := childrensCPU(b.t)
		requests[i], megabytes = b.cost(func() { run("-e", watched) })
		cpu[i] = childrensCPU(b.t) - before
	}
	seconds := medians(reset, func() { theirs() }, func() { ours() })
	return fmt.Sprintf("| %s | %s | %.1f s | %.2f s | %.1fx | %gx | %d, %d | %.1f s, %.1f s | %.0f MB |", title, peer,
		seconds[0], seconds[1], seconds[0]/seconds[1], goal, requests[0], requests[1], cpu[0].Seconds(), cpu[1].Seconds(), megabytes)
}

func childrensCPU(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
