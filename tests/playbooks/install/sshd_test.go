package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kubego/tests/harness"
)

// target is a host behind the test sshd.
type target struct {
	h          *harness.H
	home       string
	kubeconfig string
	// vars are inventory variables that reach it.
	vars map[string]any
}

// startTarget is harness.StartSSHD, with a kubeconfig in the home folder.
func startTarget(t *testing.T, h *harness.H, login, setup string) *target {
	t.Helper()
	sshd := h.StartSSHD(login, setup)
	return &target{h: h, home: sshd.Home, vars: sshd.Vars, kubeconfig: h.WriteFile("target/home/.kube/config", h.Admin.Kubeconfig())}
}

func awaitOutput(t *testing.T, process *harness.Process, text string) {
	t.Helper()
	process.AwaitOutput(text)
}

// playbook runs on hosts that all lead to the target, each with its own further variables.
func (s *target) playbook(hosts map[string]map[string]any, playbook string, args ...string) *harness.Run {
	inventory := harness.Object{"targets": map[string]any{"vars": s.vars, "hosts": hosts}}
	return s.h.Playbook(playbook, append([]string{"-i", s.h.WriteFile("inventory.json", inventory.JSON()), "-vvv"}, args...)...)
}

// read runs one read on the target, and leaves its failure to the test.
func (s *target) read(vars map[string]any) (*harness.Result, *harness.Run) {
	run := s.playbook(map[string]map[string]any{"host": vars}, readPlaybook)
	return run.Task("read"), run
}

const readPlaybook = `
	- hosts: targets
	  gather_facts: false
	  tasks:
	    - name: read
	      kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}
`

// fake puts a program before the target's own, and gives its path.
func (s *target) fake(name, script string) string {
	return s.h.WriteFile("target/bin/"+name, "#!/bin/sh\n"+script+"\n")
}

func (s *target) cache() string { return cacheIn(filepath.Join(s.home, ".cache"), os.Geteuid()) }

func uploads(run *harness.Run) int {
	return len(regexp.MustCompile(`PUT \S+/kubego TO `).FindAllString(run.Output, -1))
}

// roundTrips counts the runs of ssh and sftp in a task, on all hosts.
func roundTrips(run *harness.Run, task string) int {
	_, output, _ := strings.Cut(run.Stdout, "TASK ["+task+"]")
	output, _, _ = strings.Cut(output, "\nTASK [")
	return strings.Count(output, "SSH: EXEC ")
}
