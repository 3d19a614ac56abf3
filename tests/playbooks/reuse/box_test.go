package reuse

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const box = `{apiVersion: v1, kind: Pod, metadata: {name: box}, spec: {terminationGracePeriodSeconds: 0, volumes: [{name: kept, emptyDir: {}}],
  containers: [{name: main, image: busybox, workingDir: /work, volumeMounts: [{name: kept, mountPath: /kept}],
  command: [sh, -c, "echo >>/kept/starts; until [ -e /stop ]; do sleep 0.1; done"]}]}}`

func startBox(t *testing.T) *harness.H {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(box)
	h.Kubectl("wait", "--for=condition=Ready", "pod/box", "--timeout=120s")
	return h
}

// inBox gives a playbook whose tasks, each a line of YAML, come after enough commands for a connection to be open ahead.
func inBox(tasks ...string) string {
	return `
- hosts: localhost
  gather_facts: false
  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: box, ansible_kubectl_namespace: "{{ ns }}"}
  tasks:
    - {raw: "true", loop: [1, 2]}
    - ` + strings.Join(tasks, "\n    - ")
}

// locally makes a task of inBox run outside the pod.
func locally(task string) string {
	return strings.Replace(task, "{", "{vars: {ansible_connection: local}, ", 1)
}

// onController gives a task that runs shell code outside the pod, in which kubectl is the function k.
func onController(h *harness.H, code string) string {
	script := fmt.Sprintf("#!/bin/sh\nset -e\nk() { %s --kubeconfig %s -n %s \"$@\"; }\n%s\n", h.Tool("cluster", "kubectl"), h.Kubeconfig, h.Namespace, code)
	return fmt.Sprintf("{raw: %s, vars: {ansible_connection: local}}", h.WriteFile(fmt.Sprint("script-", len(code)), script))
}

const countsRuns = `{raw: "echo >>/kept/runs"}`

func runsInBox(h *harness.H) int { return len(h.Kubectl("exec", "box", "--", "cat", "/kept/runs")) }

// audited returns the last word of the command in each of our exec requests.
func audited(t *testing.T, h *harness.H) (commands []string) {
	for _, request := range h.Requests() {
		uri, err := url.Parse(request.URI)
		require.NoError(t, err)
		if argv := uri.Query()["command"]; len(argv) > 0 && strings.HasPrefix(request.UserAgent, "kubego") {
			commands = append(commands, argv[len(argv)-1])
		}
	}
	return commands
}
