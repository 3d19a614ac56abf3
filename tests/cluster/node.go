package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// NodeName is the name of the cluster's one node.
const NodeName = "test-node"

const cniPlugins = "/usr/lib/cni"

//go:embed node.sh
var nodeScript string

const cniConfig = `{"cniVersion": "0.4.0", "name": "kubego", "plugins": [
  {"type": "bridge", "bridge": %q, "ipam": {"type": "host-local", "subnet": "%s.0/24"}}]}
`

const containerdConfig = `version = 2
root = "%[1]s/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "%[1]s/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {bin_dir = %[2]q, conf_dir = "%[1]s/cni"}
registry.config_path = "%[1]s/hosts"
`

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: %[2]s.1
healthzPort: 0
authentication: {x509: {clientCAFile: %[1]s/ca.crt}}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
podLogsDir: %[1]s/pod-logs
volumePluginDir: %[1]s/volume-plugins
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
resolvConf: ""
clusterDNS: [127.0.0.1]
evictionHard: {memory.available: 10Mi}
imageGCHighThresholdPercent: 100
registryPullQPS: 0
maxPods: 250
# Without cgroups per QoS class, this kubelet can panic when it takes a restart for a resize.
featureGates: {InPlacePodVerticalScaling: false}
`

// CanRunNode gives the reason, if any, why this process cannot start a node.
func CanRunNode() error {
	if os.Geteuid() != 0 {
		return errors.New("the kubelet needs root")
	}
	// The set brings the Debian packages with it.
	if _, err := Tools(serverSet()); err != nil {
		return err
	}
	for _, program := range []string{"containerd", "busybox", "ip", cniPlugins + "/bridge"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startNode(ctx context.Context) error {
	images, err := newRegistry()
	if err != nil {
		return err
	}
	registry := httptest.NewServer(images)
	c.onStop(func() error { registry.Close(); return nil })

	bridge, subnet, err := c.addBridge()
	if err != nil {
		return err
	}
	c.onStop(c.removeCgroups)
	if err := c.writeFiles(map[string]string{
		"node.sh":                   nodeScript,
		"hosts/_default/hosts.toml": fmt.Sprintf("server = %q\n[host]\n", registry.URL),
		"cni/10-kubego.conflist":    fmt.Sprintf(cniConfig, bridge, subnet),
		"containerd.toml":           fmt.Sprintf(containerdConfig, c.dir, cniPlugins),
		"kubelet.yaml":              fmt.Sprintf(kubeletConfig, c.dir, subnet),
	}); err != nil {
		return err
	}

	cmd := exec.Command("sh", "node.sh")
	cmd.Env = []string{"REGISTRY=" + registry.URL, "NODE_NAME=" + NodeName, "NODE_IP=" + subnet + ".1"}
	// Go makes every mount private for Unshareflags, though not for Cloneflags.
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	if _, err := c.supervise("node", cmd); err != nil {
		return err
	}
	return c.awaitAnswer(ctx, "/api/v1/nodes/"+NodeName, `"KubeletReady"`)
}

// addBridge claims a subnet by creating the bridge of its number, which only one
// cluster can do. The subnet is given as its first three bytes.
func (c *Cluster) addBridge() (bridge, subnet string, err error) {
	for number := range 256 {
		bridge, subnet = fmt.Sprint("kubego", number), fmt.Sprint("10.245.", number)
		// Without a fixed address a bridge takes one of its ports', and pods' ARP
		// entries go stale as other pods come and go.
		if err = ip("link", "add", bridge, "address", fmt.Sprintf("02:6b:67:00:00:%02x", number), "type", "bridge"); err == nil {
			c.onStop(func() error { return ip("link", "delete", bridge) })
			return bridge, subnet, errors.Join(ip("address", "add", subnet+".1/24", "dev", bridge), ip("link", "set", bridge, "up"))
		}
	}
	return "", "", err
}

func ip(args ...string) error {
	if out, err := exec.Command("ip", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("ip %v: %w: %s", args, err, out)
	}
	return nil
}

// removeCgroups removes the cgroups of the containers that died with the node,
// from version 2's one hierarchy or from each of version 1's.
func (c *Cluster) removeCgroups() error {
	containers, _ := os.ReadDir(c.path("containerd/io.containerd.runtime.v2.task/k8s.io")) // Absent if none ran.
	parents, err := filepath.Glob("/sys/fs/cgroup/*/k8s.io")
	errs := []error{err}
	for _, parent := range append(parents, "/sys/fs/cgroup/k8s.io") {
		for _, container := range containers {
			if err := os.Remove(filepath.Join(parent, container.Name())); !os.IsNotExist(err) {
				errs = append(errs, err)
			}
		}
		_ = os.Remove(parent) // The kernel refuses while another cluster uses it.
	}
	return errors.Join(errs...)
}
