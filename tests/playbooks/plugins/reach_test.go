package plugins

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestRawReachesEveryRunningContainer(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		node := h.NeedPods()
		h.Apply(`
			apiVersion: apps/v1
			kind: Deployment
			metadata: {name: web}
			spec:
			  replicas: 2
			  selector: {matchLabels: {app: web}}
			  template:
			    metadata: {labels: {app: web}}
			    spec:
			      terminationGracePeriodSeconds: 0
			      initContainers:
			      - {name: setup, image: busybox, command: ["true"]}
			      - {name: sidecar, image: busybox, command: [sleep, "3600"], restartPolicy: Always}
			      containers: [{name: app, image: nginx}]
		`)
		h.Kubectl("rollout", "status", "deployment/web", "--timeout=180s")
		hostnames := map[string]string{}
		for pod := range strings.FieldsSeq(h.Kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.name}")) {
			hostnames[pod+"_app"], hostnames[pod+"_sidecar"] = pod, pod
		}
		assert.Len(t, hostnames, 4)
		assert.NotZero(t, h.Command("python3", "-c", "import kubernetes").Code)
		assert.NotZero(t, h.Command("sh", "-c", "command -v kubectl").Code)

		h.Env["KUBEGO_INVENTORY_CONFIG"] = write(h, "k8s.yml", "plugin: kubernetes.core.k8s\nconnections: [{namespaces: [NS]}]")
		for _, source := range []string{"k8s.yml", binary(h)} {
			answers := map[string]string{}
			for _, task := range h.Command("ansible", "-i", source, "namespace_"+h.Namespace+"_pods", "-m", "raw", "-a", "hostname").OK().Tasks {
				answers[task.Host] = strings.TrimSpace(task.Text("stdout"))
			}
			assert.Equal(t, hostnames, answers)
		}

		found := parse(t, h, runScript(h, "{object_types: [pods, nodes], connections: [{name: here, namespaces: [NS]}]}"))
		assert.Len(t, found.members("node_"+node), 4)
		assert.Len(t, found.members("workload_"+h.Namespace+"_deployment_web"), 4)
		assert.Contains(t, found.members("nodes"), node)
		assert.Contains(t, found.members("here"), node)
		assert.Equal(t, true, found.vars(node).Get("node_ready"))
		assert.NotEmpty(t, found.vars(node).Get("node_addresses.InternalIP"))
	})
}

// The second cluster is the first at another address, where requests can be counted.
func TestEachHostConnectsToItsOwnCluster(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.Kubectl("run", "web", "--image=nginx")
	h.Kubectl("wait", "--for=condition=Ready", "pod/web", "--timeout=180s")
	var execs atomic.Int32
	far := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/exec") {
			execs.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	user := h.ServiceAccount(`[{apiGroups: [""], resources: [pods, pods/exec], verbs: [get, list, create]}]`)
	h.WriteFile("site/ca.pem", user.CA)
	file := h.WriteFile("site/k8s.yml", fmt.Sprintf(`
plugin: kubego.core.k8s
object_types: [pods]
connections:
- {name: near, namespaces: [%[1]s], host: "%[2]s", api_key: %[3]s, ca_cert: ca.pem, label_selectors: [run]}
- {name: far, namespaces: [%[1]s], kubeconfig: far, object_types: [pods], field_selectors: [status.phase=Running]}
`, h.Namespace, user.Server, user.Token))
	vault(h, file, h.WriteFile("site/far", h.ReadFile(far)))

	run := h.Playbook(`
		- hosts: all
		  gather_facts: false
		  tasks:
		  - {name: hostname, raw: hostname}
	`, "-i", file, "-vvvv").OK()
	for _, host := range []string{"web_web.near", "web_web.far"} {
		assert.Equal(t, "web", strings.TrimSpace(run.TaskOn(host, "hostname").Text("stdout")))
	}
	assert.NotContains(t, run.Output, user.Token)
	assert.EqualValues(t, 1, execs.Load())
	var users []string
	for _, request := range h.Requests() {
		if request.ObjectRef.Subresource == "exec" {
			users = append(users, request.User.Username)
		}
	}
	assert.Len(t, users, 2)
	assert.Contains(t, strings.Join(users, " "), "system:serviceaccount:", "the default kubeconfig must not stand in for the token")
}
