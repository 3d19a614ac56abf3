// Package pods tests exec, logs, copies and the connection on running pods.
package pods

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// start gives a test the running pod "app", and any others in the manifest, which it does not await.
func start(t *testing.T, others string) *harness.H {
	return startOnly(t, func(*harness.H) string {
		return pod("app", "", `containers: [{name: main, image: busybox, command: [sh, -c, "echo one; echo two; exec sleep 9999"]}]`) + others
	})
}

func pod(name, metadata, spec string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", " + metadata + "},\n" +
		" spec: {automountServiceAccountToken: false, terminationGracePeriodSeconds: 0, " + spec + "}}\n"
}

// pair has two containers that know their names.
func pair(name, metadata string) string {
	return pod(name, metadata, `containers: [
  {name: first, image: busybox, env: [{name: WHO, value: first}], command: [sh, -c, "echo from first; exec sleep 9999"]},
  {name: second, image: busybox, env: [{name: WHO, value: second}], command: [sh, -c, "printf 'from second\n'; exec sleep 9999"]}]`)
}

// podWithHostFolder is a pod that sees a folder of this machine at /host, with the libraries that its
// programs link to. Its PATH starts with /override, then the folder's bin.
func podWithHostFolder(name, folder string) string {
	var volumes, mounts []string
	for at, path := range map[string]string{"host": folder, "lib": "/lib", "lib64": "/lib64"} {
		if _, err := os.Stat(path); err == nil {
			volumes = append(volumes, fmt.Sprintf("{name: %s, hostPath: {path: %q}}", at, path))
			mounts = append(mounts, fmt.Sprintf("{name: %s, mountPath: /%[1]s, readOnly: true}", at))
		}
	}
	return pod(name, "", fmt.Sprintf(`volumes: [%s], containers: [{name: main, image: busybox, command: [sleep, "9999"], volumeMounts: [%s],
  env: [{name: PATH, value: "/override:/host/bin:/bin"}]}]`, strings.Join(volumes, ", "), strings.Join(mounts, ", ")))
}

// startOnly is start for a pod "app" of the test's own design.
func startOnly(t *testing.T, app func(*harness.H) string) *harness.H {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(app(h))
	ready(h, "app")
	return h
}

// withGNUTools has this machine's sh, tar and coreutils in place of BusyBox's.
func withGNUTools(*harness.H) string { return podWithHostFolder("app", "/usr") }

const prefersSecond = "annotations: {kubectl.kubernetes.io/default-container: second}"

var initializing = pod("starting", "", `initContainers: [{name: setup, image: busybox, command: [sh, -c, "echo setting up; exec sleep 9999"]}],
  containers: [{name: main, image: nginx}]`)

func ready(h *harness.H, pods ...string) {
	h.Kubectl(append([]string{"wait", "--timeout=120s", "--for=condition=Ready", "pod"}, pods...)...)
}

func awaitInit(h *harness.H) {
	h.Kubectl("wait", "--timeout=120s", "--for=jsonpath={.status.initContainerStatuses[0].state.running}", "pod/starting")
}

// inApp runs a script in the pod "app" through kubectl.
func inApp(h *harness.H, script string) string {
	return strings.TrimSpace(h.Kubectl("exec", "app", "--", "sh", "-ec", script))
}

// onApp completes a module's arguments.
func onApp(h *harness.H, args map[string]any) map[string]any {
	args["namespace"], args["pod"] = h.Namespace, "app"
	return args
}

// assertRefused checks a task that must fail before it changes anything.
func assertRefused(t *testing.T, result *harness.Result, phrase string) {
	t.Helper()
	assert.True(t, result.Failed(), phrase)
	assert.False(t, result.Changed(), phrase)
	assert.Contains(t, result.Msg(), phrase)
}

// eventually waits for a condition that a busy cluster may take long to meet.
func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 5*time.Minute, 200*time.Millisecond)
}

func isExec(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/exec") }

func toJSON(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
