package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a command that has been started. It is ended with the test.
type Process struct {
	h                      *H
	cmd                    *exec.Cmd
	record                 string
	stdout, stderr, output buffer
	exited                 chan struct{}
}

type buffer struct {
	mutex sync.Mutex
	data  bytes.Buffer
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.data.Write(data)
}

func (b *buffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.data.String()
}

// Command runs a program in the test's environment: one by its path, or one in
// Path such as ansible, ansible-doc or ansible-inventory. Its exit code is the
// test's to judge, but a write by a task in check mode fails the test.
func (h *H) Command(program string, args ...string) *Run {
	h.t.Helper()
	return h.Start(program, args...).Wait()
}

// Start is Command without the wait.
func (h *H) Start(program string, args ...string) *Process {
	h.t.Helper()
	env := map[string]string{"PATH": h.Path()}
	maps.Copy(env, h.Env)
	// env finds the program in the test's PATH, and then becomes it.
	return h.start(env, "/usr/bin/env", append([]string{program}, args...)...)
}

func (h *H) start(env map[string]string, program string, args ...string) *Process {
	h.t.Helper()
	p := &Process{h: h, record: h.scratchFile(""), exited: make(chan struct{})}
	p.cmd = exec.CommandContext(h.t.Context(), program, args...)
	p.cmd.Dir = h.Dir
	p.cmd.Env = []string{"KUBEGO_TEST_RECORD=" + p.record}
	for name, value := range env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	p.cmd.Stdout, p.cmd.Stderr = io.MultiWriter(&p.stdout, &p.output), io.MultiWriter(&p.stderr, &p.output)
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	// A module acts otherwise at a terminal, which a test must not inherit from whoever runs it.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: filepath.Base(filepath.Dir(program)) == "modules"}
	p.cmd.WaitDelay = 10 * time.Second
	require.NoError(h.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // How it ended is in ProcessState.
		close(p.exited)
	}()
	h.t.Cleanup(func() { <-p.exited })
	return p
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Output is what the process has printed so far.
func (p *Process) Output() string { return p.output.String() }

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.h.t.Helper()
	require.NoError(p.h.t, p.cmd.Process.Signal(signal), p.Output())
}

// Wait waits for the process to end.
func (p *Process) Wait() *Run {
	p.h.t.Helper()
	<-p.exited
	run := &Run{
		Code:   p.cmd.ProcessState.ExitCode(),
		Stdout: p.stdout.String(), Stderr: p.stderr.String(), Output: p.Output(),
		t: p.h.t,
	}
	for line := range strings.Lines(p.h.ReadFile(p.record)) {
		var task struct {
			Name, Host, Status string
			CheckMode          bool
			Start, End         time.Time
			Data               Object
		}
		require.NoError(p.h.t, json.Unmarshal([]byte(line), &task))
		run.Tasks = append(run.Tasks, &Result{
			Object: task.Data, Name: task.Name, Host: task.Host, Status: task.Status,
			CheckMode: task.CheckMode, Start: task.Start, End: task.End, h: p.h,
		})
	}
	p.h.guardCheckMode(run.Tasks...)
	return run
}

// ModuleProcess is a module that has been started without Ansible.
type ModuleProcess struct {
	*Process

	result Result
}

// Module runs build/modules/NAME as Ansible would, with an empty PATH. The
// arguments may hold _ansible_check_mode and the like.
func (h *H) Module(name string, args map[string]any) *Result {
	h.t.Helper()
	return h.StartModule(name, args).Result()
}

// StartModule is Module without the wait, for a test that signals the module.
func (h *H) StartModule(name string, args map[string]any) *ModuleProcess {
	h.t.Helper()
	env := map[string]string{"PATH": "", "GOGC": "400"} // as the launcher sets it
	if os.Getenv(reuseVariable) == "true" {
		env["KUBEGO_RUN"] = h.standInRun()
	}
	maps.Copy(env, h.Env)
	result := Result{Name: name, Status: "ok", CheckMode: args["_ansible_check_mode"] == true, Start: time.Now(), h: h}
	return &ModuleProcess{h.start(env, filepath.Join(h.Checkout, "build", "modules", name), h.scratchFile(Object(args).JSON())), result}
}

// Result waits for the module, whose output must be one JSON object.
func (m *ModuleProcess) Result() *Result {
	m.h.t.Helper()
	run := m.Wait()
	result := m.result
	result.End = time.Now()
	require.NotEmpty(m.h.t, run.Stdout, "the module printed no result; its stderr: %s", run.Stderr)
	result.Object = m.h.ParseJSON(run.Stdout)
	if result.Get("failed") == true {
		result.Status = "failed"
	} else if result.Get("skipped") == true {
		result.Status = "skipped"
	}
	m.h.guardCheckMode(&result)
	return &result
}
