package harness

import (
	"fmt"
	"net/url"

	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
)

// RunInPod runs a shell script to its end in a pod of the namespace's default service account, and
// gives what it printed. The pod has the modules in /modules, and Kubeconfig at /home/.kube/config.
func (h *H) RunInPod(script string) string {
	h.t.Helper()
	if h.NeedPods() != cluster.NodeName {
		h.Skip("the pod mounts the modules from this machine, so it needs the cluster of make test")
	}
	server, err := url.Parse(h.Admin.Server)
	require.NoError(h.t, err)
	name := uniqueName("runner")
	h.Kubectl("create", "secret", "generic", name, "--from-file=config="+h.Kubeconfig)
	// There is no kube-proxy, so the pod shares the host's network to reach the API server.
	h.Apply(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %[1]s}
spec:
  hostNetwork: true
  restartPolicy: Never
  volumes: [{name: modules, hostPath: {path: %[2]q}}, {name: admin, secret: {secretName: %[1]s}}]
  containers:
    - name: app
      image: busybox
      command: [sh, -c, %[3]q]
      env: [{name: KUBERNETES_SERVICE_HOST, value: %[4]q}, {name: KUBERNETES_SERVICE_PORT, value: %[5]q}]
      volumeMounts: [{name: modules, mountPath: /modules}, {name: admin, mountPath: /home/.kube}]
`, name, h.Checkout+"/build/modules", script+"\ntrue", server.Hostname(), server.Port()))
	h.Kubectl("wait", "--timeout=300s", "--for=jsonpath={.status.phase}=Succeeded", "pod/"+name)
	return h.Kubectl("logs", name)
}
