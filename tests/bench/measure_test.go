//go:build bench

package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

var (
	runs = flag.Int("runs", 3, "how many timed runs give each median")
	// Its playbooks take most of the benchmark's time.
	referenceRuns = flag.Int("reference-runs", 1, "the same for kubernetes.core")
)

// bench runs both collections on one installation of Ansible, with its default settings.
type bench struct {
	*harness.H
	t *testing.T
}

func newBench(t *testing.T) bench {
	h := harness.Serial(t)
	h.Ansible = "reference"
	h.Env["PATH"] = strings.Join([]string{h.Tool("helm3", ""), h.Tool("cluster", ""), h.Path()}, ":")
	h.Env["PEAK_LOG"] = filepath.Join(h.Dir, "peak.log")
	for _, name := range []string{"ANSIBLE_CALLBACK_PLUGINS", "ANSIBLE_LOAD_CALLBACK_PLUGINS", "ANSIBLE_COLLECTIONS_PATH"} {
		delete(h.Env, name)
	}
	// Without the redirects, so that kubernetes.core is the real one.
	collections := filepath.Join(h.Home, ".ansible/collections/ansible_collections")
	require.NoError(t, os.MkdirAll(collections, 0o755))
	require.NoError(t, os.Symlink(filepath.Join(h.Checkout, "build/collections/ansible_collections/kubego"), filepath.Join(collections, "kubego")))
	require.NoError(t, exec.Command("go", "build", "-o", filepath.Join(h.Dir, "peak"), "./peak").Run())
	return bench{h, t}
}

func timed(run func()) time.Duration {
	started := time.Now()
	run()
	return time.Since(started)
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

func medians(prepare func(), contestants ...func()) []float64 {
	return mediansOf(slices.Repeat([]int{*runs}, len(contestants)), prepare, contestants...)
}

// mediansOf times each contestant as often as its count says. They take turns, and one with few runs has them spread
// among the others', so that a drift in the machine's speed touches all alike.
func mediansOf(counts []int, prepare func(), contestants ...func()) []float64 {
	times := make([][]time.Duration, len(contestants))
	rounds := slices.Max(counts)
	for round := range rounds {
		for i, run := range contestants {
			if due := math.Round(float64(counts[i]*(round+1)) / float64(rounds)); len(times[i]) < int(due) {
				prepare()
				times[i] = append(times[i], timed(run))
			}
		}
	}
	var seconds []float64
	for _, own := range times {
		seconds = append(seconds, median(own))
	}
	return seconds
}

// cost returns the API requests of run, and the peak memory in MB of what it ran under peak.
func (b bench) cost(run func()) (requests int, megabytes float64) {
	b.WriteFile("peak.log", "")
	before := len(b.Requests())
	run()
	for line := range strings.FieldsSeq(b.ReadFile("peak.log")) {
		kibibytes, err := strconv.ParseFloat(line, 64)
		require.NoError(b.t, err)
		megabytes = max(megabytes, kibibytes*1024/1e6)
	}
	return len(b.Requests()) - before, megabytes
}

// seed creates objects quickly.
func (b bench) seed(count int, object func(i int) map[string]any) {
	const forks = 8
	var writers []*harness.ModuleProcess
	for fork := range forks {
		definitions := []any{}
		for i := fork; i < count; i += forks {
			definitions = append(definitions, object(i))
		}
		writers = append(writers, b.StartModule("k8s", map[string]any{"namespace": b.Namespace, "definition": definitions}))
	}
	for _, writer := range writers {
		result := writer.Result()
		require.False(b.t, result.Failed(), result.Msg())
	}
}

func configMap(i int) map[string]any {
	return map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap",
		"metadata": map[string]any{"name": fmt.Sprint("map-", i), "labels": map[string]any{"tenth": fmt.Sprint(i % 10)}},
		"data":     map[string]any{"text": strings.Repeat("0123456789", 100)},
	}
}

func (b bench) writeConfigMaps(name string, count int) {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map-%d\ndata:\n  text: %q\n", i, strings.Repeat("0123456789", 100))
	}
	b.WriteFile(name, text.String())
}
