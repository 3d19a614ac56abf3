package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

func TestRunPassesOnTheExitCodeAndUsesAGivenCluster(t *testing.T) {
	h := harness.Offline(t)
	h.Env["KUBEGO_TEST_KUBECONFIG"] = "given"
	run := h.Command(h.Checkout+"/build/test-cluster", "run", "--", "sh", "-c", "echo $KUBEGO_TEST_KUBECONFIG; exit 3")
	assert.Equal(t, 3, run.Code)
	assert.Equal(t, "given\n", run.Output)
}

func TestInterruptLeavesNothingBehind(t *testing.T) {
	h := harness.Offline(t)
	if err := cluster.CanRunNode(); err != nil {
		h.Skip(err.Error())
	}
	h.Dir = h.Checkout
	h.Env["KUBEGO_TOOLS"] = filepath.Dir(filepath.Dir(h.Tool("cluster", "")))
	h.Env["PATH"] = h.Tool("cluster", "") + ":" + h.Path()
	p := h.Start("build/test-cluster", "run", "--", "sh", "-ec", `
		export KUBECONFIG=$KUBEGO_TEST_KUBECONFIG
		kubectl run web --image nginx
		kubectl wait --for condition=Ready pod/web --timeout 3m
		kubectl get pod web -o jsonpath='{.status.hostIP} {.status.containerStatuses[0].containerID} up'
		mktemp
		sleep 600`)
	up := regexp.MustCompile(`10\.245\.(\d+)\.1 containerd://(\w+) up`)
	if !assert.Eventually(t, func() bool { return up.MatchString(p.Output()) }, 5*time.Minute, 100*time.Millisecond) {
		t.Fatal(p.Output())
	}
	match := up.FindStringSubmatch(p.Output())
	bridgeIndex := "/sys/class/net/kubego" + match[1] + "/ifindex"
	bridge := h.ReadFile(bridgeIndex)
	cgroups := func() []string {
		version1, _ := filepath.Glob("/sys/fs/cgroup/*/k8s.io/" + match[2])
		version2, _ := filepath.Glob("/sys/fs/cgroup/k8s.io/" + match[2])
		return append(version1, version2...)
	}
	require.NotEmpty(t, cgroups())
	children, err := filepath.Glob("/proc/" + strconv.Itoa(p.Pid()) + "/task/*/children")
	require.NoError(t, err)
	pids := strings.Fields(h.ReadFile(cgroups()[0] + "/cgroup.procs"))
	for _, file := range children {
		pids = append(pids, strings.Fields(h.ReadFile(file))...)
	}

	p.Signal(syscall.SIGINT)
	run := p.Wait()

	assert.Equal(t, 128+int(syscall.SIGTERM), run.Code, run.Output)
	assert.NotContains(t, run.Stderr, "test-cluster:")
	for _, pid := range pids {
		assert.NoDirExists(t, "/proc/"+pid)
	}
	assert.Empty(t, cgroups())
	// Another cluster may have taken the bridge's name since, but not its index.
	index, _ := os.ReadFile(bridgeIndex)
	assert.NotEqual(t, bridge, string(index))
	files, err := os.ReadDir(h.Env["TMPDIR"])
	require.NoError(t, err)
	assert.Empty(t, files)
}
