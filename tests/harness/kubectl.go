package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/version"

	"kubego/tests/cluster"
)

// Kubectl runs kubectl in the test's namespace and gives its output. It is the
// independent witness: Env does not affect it, and Requests leaves it out.
func (h *H) Kubectl(args ...string) string {
	h.t.Helper()
	return h.KubectlInput("", args...)
}

// KubectlInput is Kubectl with a standard input.
func (h *H) KubectlInput(stdin string, args ...string) string {
	h.t.Helper()
	out, err := h.TryKubectl(stdin, args...)
	require.NoError(h.t, err)
	return out
}

// TryKubectl is KubectlInput for a command that may fail.
func (h *H) TryKubectl(stdin string, args ...string) (string, error) {
	h.t.Helper()
	require.NotNil(h.t, h.api, "an Offline test has no cluster")
	// Not bound to the test's context, which ends before cleanups run.
	cmd := exec.Command(h.Tool("cluster", "kubectl"), append([]string{
		"--kubeconfig", h.api.kubeconfig, "--namespace", h.Namespace, "--cache-dir", h.scratch + "/kubectl",
	}, args...)...)
	var stderr bytes.Buffer
	cmd.Env = append(os.Environ(), "GOGC=400")
	cmd.Dir, cmd.Stdin, cmd.Stderr = h.Dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Apply runs kubectl apply on a manifest, which may be indented as a whole.
func (h *H) Apply(manifest string) {
	h.t.Helper()
	h.KubectlInput(dedent(manifest), "apply", "-f", "-")
}

// AwaitCRD waits until discovery lists a CRD's kind, which comes a little after it is established.
func (h *H) AwaitCRD(name string) {
	h.t.Helper()
	plural, group, _ := strings.Cut(name, ".")
	require.Eventually(h.t, func() bool {
		// Kubernetes 1.29 has only the second.
		groups := h.read("/apis", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList")
		return slices.ContainsFunc(groups.List("items"), func(item any) bool {
			listed := Object(item.(map[string]any))
			return listed.Text("metadata.name") == group && strings.Contains(listed.JSON(), `"resource":"`+plural+`"`)
		})
	}, time.Minute, 50*time.Millisecond, "%s is not served", name)
}

// collections has the path of the kinds that tests read most, for which starting kubectl would add minutes to the suite.
var collections = map[string]string{
	"configmap": "/api/v1/namespaces/NS/configmaps", "secret": "/api/v1/namespaces/NS/secrets", "service": "/api/v1/namespaces/NS/services",
	"pod": "/api/v1/namespaces/NS/pods", "deployment": "/apis/apps/v1/namespaces/NS/deployments", "job": "/apis/batch/v1/namespaces/NS/jobs",
	"namespace": "/api/v1/namespaces", "node": "/api/v1/nodes", "crd": "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
}

// Get reads an object as `kubectl get` does, and gives nil if there is none.
func (h *H) Get(kind, name string, flags ...string) Object {
	h.t.Helper()
	if path := collections[kind]; path != "" && len(flags) == 0 && !strings.HasPrefix(name, "-") {
		object := h.read(strings.Replace(path, "NS", h.Namespace, 1)+"/"+name, "application/json")
		if object != nil {
			delete(object.Map("metadata"), "managedFields")
		}
		return object
	}
	out := h.Kubectl(append([]string{"get", kind, name, "-o", "json", "--ignore-not-found"}, flags...)...)
	if out == "" {
		return nil
	}
	return h.ParseJSON(out)
}

// KubernetesBefore reports whether the API server is older than a version such as "1.30".
func (h *H) KubernetesBefore(release string) bool {
	h.t.Helper()
	server, err := version.ParseGeneric(h.read("/version", "application/json").Text("gitVersion"))
	require.NoError(h.t, err)
	return server.LessThan(version.MustParseGeneric(release))
}

// NeedPods skips the test unless the cluster has a node, whose name it gives.
func (h *H) NeedPods() string {
	h.t.Helper()
	// Node objects that tests make up have no kubelet to give them a runtime.
	for _, item := range h.read("/api/v1/nodes", "application/json").List("items") {
		if node := Object(item.(map[string]any)); node.Text("status.nodeInfo.containerRuntimeVersion") != "" {
			return node.Text("metadata.name")
		}
	}
	h.Skip("the cluster has no node: run as root, or set KUBEGO_TEST_KUBECONFIG to a disposable cluster")
	return ""
}

// ServiceAccount makes a user whose only rights are a Role in the test's
// namespace. The rules are a YAML list, as in a Role.
func (h *H) ServiceAccount(rules string) cluster.Credentials {
	h.t.Helper()
	name := uniqueName("user")
	h.KubectlInput(fmt.Sprintf(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: %[1]s}
rules:
%[2]s
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}
subjects: [{kind: ServiceAccount, name: %[1]s}]
`, name, "  "+strings.ReplaceAll(dedent(rules), "\n", "\n  ")), "create", "-f", "-")
	token := strings.TrimSpace(h.Kubectl("create", "token", name))
	return cluster.Credentials{Server: h.Admin.Server, CA: h.Admin.CA, Token: token}
}

// AwaitRights waits until `kubectl auth can-i` with these arguments says yes. The server learns of a new binding only after a moment.
func (h *H) AwaitRights(args ...string) {
	h.t.Helper()
	require.Eventually(h.t, func() bool {
		_, err := h.TryKubectl("", append([]string{"auth", "can-i"}, args...)...)
		return err == nil
	}, time.Minute, 50*time.Millisecond)
}

// ServiceAccountKubeconfig is ServiceAccount as the path of a kubeconfig.
func (h *H) ServiceAccountKubeconfig(rules string) string {
	h.t.Helper()
	return h.scratchFile(h.ServiceAccount(rules).Kubeconfig())
}
