//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// version names a state of the chart in testdata. Each but absent has a values file and a rendered manifest of that name.
type version string

const (
	absent      version = "absent"
	initial     version = "initial"
	halfChanged version = "half"
	newImage    version = "image"
)

// deployer brings the chart's objects to a version.
type deployer func(to version)

type deploy struct {
	name, title string
	goal        float64
	from, to    version
	// writes is the fewest that can do it, so that no side wins by doing less.
	writes int
}

func TestDeploy(t *testing.T) {
	printDeploys(t, []string{"Helm 3", "Helm 4"}, helmDeployers, []deploy{
		{"helm-install", "`helm` installs 60 objects", 2, absent, initial, 60},
		{"helm-upgrade", "an upgrade that changes 30 of them", 4, initial, halfChanged, 30},
		{"helm-image", "an upgrade that changes one image", 5, initial, newImage, 1},
	})
	printDeploys(t, []string{"kubectl"}, manifestDeployers, []deploy{
		{"k8s-create", "`k8s` applies 60 new objects, in order", 2, absent, initial, 60},
		{"k8s-change", "`k8s` changes 30 of them", 2.5, initial, halfChanged, 30},
		{"k8s-delete", "`k8s` deletes them", 0.8, initial, absent, 60},
	})
}

// printDeploys needs a deployer for each peer and then ours. The goal is a ratio to the first peer.
func printDeploys(t *testing.T, peers []string, deployers func(bench) []deployer, deploys []deploy) {
	var rows []string
	for _, d := range deploys {
		t.Run(d.name, func(t *testing.T) {
			b := newDeployBench(t)
			rows = append(rows, d.measure(b, deployers(b)))
		})
	}
	if rows != nil {
		fmt.Printf("\n| Deploy | %s | kubego.core | Ratio to %s | Goal | API requests |\n%s|\n%s\n\n",
			strings.Join(peers, " | "), peers[0], strings.Repeat("|---", len(peers)+5), strings.Join(rows, "\n"))
	}
}

// measure has no untimed run: the median leaves out the first, whose caches are cold.
func (d deploy) measure(b bench, deployers []deployer) string {
	near := b.Env["KUBECONFIG"]
	b.moveFar()
	far := b.Env["KUBECONFIG"]
	times, requests := make([][]time.Duration, len(deployers)), make([]string, len(deployers))
	for range *runs {
		for i, deployTo := range deployers {
			b.removeChart()
			if d.from != absent {
				// Each program starts from its own work, since they record it differently.
				b.Env["KUBECONFIG"] = near
				deployTo(d.from)
				b.awaitDeployments()
			}
			b.Env["KUBECONFIG"] = far
			before := len(b.Requests())
			times[i] = append(times[i], timed(func() { deployTo(d.to) }))
			sent := b.Requests()[before:]
			requests[i] = fmt.Sprint(len(sent))
			writes := slices.DeleteFunc(harness.Writes(sent), func(r harness.Request) bool { return r.ObjectRef.Resource == "secrets" })
			require.GreaterOrEqual(b.t, len(writes), d.writes)
		}
	}
	b.removeChart()
	row := "| " + d.title
	for _, own := range times {
		row += fmt.Sprintf(" | %.2f s", median(own))
	}
	return fmt.Sprintf("%s | %.1fx | %gx | %s |", row, median(times[0])/median(times[len(times)-1]), d.goal, strings.Join(requests, ", "))
}

func newDeployBench(t *testing.T) bench {
	b := newBench(t)
	require.NoError(t, os.CopyFS(filepath.Join(b.Dir, "chart"), os.DirFS("testdata/chart")))
	for v, values := range map[version]string{initial: "{}", halfChanged: "revision: 2", newImage: "tag: 2"} {
		b.WriteFile(v.manifest(), b.Command("helm", "template", "shop", "./chart", "--values", b.WriteFile(v.values(), values)).OK().Stdout)
	}
	return b
}

func (v version) values() string { return string(v) + "-values.yml" }

func (v version) manifest() string { return string(v) + ".yml" }

func helmDeployers(b bench) []deployer {
	program := func(set string) deployer {
		helm := b.Tool(set, "helm")
		return func(to version) {
			verb := "upgrade"
			if to == initial {
				verb = "install"
			}
			b.Command(helm, verb, "shop", "./chart", "--namespace", b.Namespace, "--values", to.values()).OK()
		}
	}
	return []deployer{program("helm3"), program("helm4"), func(to version) {
		b.adHoc("helm", "name=shop chart_ref=./chart values_files="+to.values())
	}}
}

func manifestDeployers(b bench) []deployer {
	return []deployer{func(to version) {
		args := []string{"apply", "--filename", to.manifest()}
		if to == absent {
			args = []string{"delete", "--wait=false", "--filename", initial.manifest()}
		}
		b.Command("kubectl", append(args, "--namespace", b.Namespace)...).OK()
	}, func(to version) {
		args := "apply=true src=" + to.manifest()
		if to == absent {
			args = "state=absent src=" + initial.manifest()
		}
		b.adHoc("k8s", args)
	}}
}

func (b bench) adHoc(module, args string) {
	run := b.Command("ansible", "localhost", "-m", "kubego.core."+module, "-a", args+" namespace="+b.Namespace).OK()
	require.Contains(b.t, run.Stdout, "localhost | CHANGED")
}

// removeChart deletes the chart's objects and the release's records.
func (b bench) removeChart() {
	for _, collection := range []string{
		"/apis/apps/v1/namespaces/%s/deployments", "/apis/apps/v1/namespaces/%s/replicasets", "/api/v1/namespaces/%s/services",
		"/api/v1/namespaces/%s/configmaps?labelSelector=app=shop", "/api/v1/namespaces/%s/serviceaccounts?labelSelector=app=shop",
		"/api/v1/namespaces/%s/secrets?labelSelector=owner=helm",
	} {
		b.Kubectl("delete", "--raw", fmt.Sprintf(collection, b.Namespace))
	}
}

// awaitDeployments lets their controller finish, whose writes would otherwise race with the timed ones.
func (b bench) awaitDeployments() {
	require.Eventually(b.t, func() bool {
		reasons, err := b.TryKubectl("", "get", "deployments", "-o", `jsonpath={range .items[*]}{.status.conditions[?(@.type=="Progressing")].reason},{end}`)
		return err == nil && strings.ReplaceAll(reasons, "NewReplicaSetAvailable,", "") == ""
	}, 5*time.Minute, 200*time.Millisecond)
}

// TestChartGrowth runs the module alone and on loopback, where no fixed cost of Ansible or of distance hides its growth.
func TestChartGrowth(t *testing.T) {
	b := newDeployBench(t)
	type sample struct {
		times     []time.Duration
		megabytes float64
		requests  int
	}
	sizes, titles := []int{60, 600}, []string{"`helm` installs", "`helm` changes half of the objects"}
	var samples [2][2]sample
	for range *runs {
		for size, objects := range sizes {
			for step := range titles {
				values := map[string]any{"objects": objects, "revision": step + 1}
				run := b.alone("helm", "release", harness.Object{"name": "shop", "chart_ref": "./chart", "values": values})
				s := &samples[step][size]
				requests, megabytes := b.cost(func() { s.times = append(s.times, timed(run)) })
				require.Greater(t, requests, objects/2)
				s.requests, s.megabytes = requests, max(s.megabytes, megabytes)
				b.awaitDeployments()
			}
			b.removeChart()
		}
	}
	fmt.Println("\n| Module alone | 60 objects | 600 objects | Growth in time, memory (goal: at most 10x) | API requests |\n|---|---|---|---|---|")
	for step, title := range titles {
		few, many := samples[step][0], samples[step][1]
		fmt.Printf("| %s | %.2f s, %.0f MB | %.2f s, %.0f MB | %.1fx, %.1fx | %d, %d |\n", title, median(few.times), few.megabytes,
			median(many.times), many.megabytes, median(many.times)/median(few.times), many.megabytes/few.megabytes, few.requests, many.requests)
	}
	fmt.Println()
}
