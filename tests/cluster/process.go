package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const startTimeout = 3 * time.Minute

type process struct {
	name   string
	cmd    *exec.Cmd
	exited chan struct{}
}

func (c *Cluster) start(program string, args ...string) (*process, error) {
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	return c.supervise(program, cmd)
}

// supervise runs cmd in a process group of its own, out of Ctrl-C's reach, so
// that the cluster outlives the tests' cleanup. It dies with this process.
func (c *Cluster) supervise(name string, cmd *exec.Cmd) (*process, error) {
	log, err := os.OpenFile(c.path(name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	cmd.Env = append(cmd.Env, "PATH="+c.bin+":"+os.Getenv("PATH")+":/usr/sbin:/sbin")
	// The cluster shares its cores with the tests, and has memory to spare.
	cmd.Env = append(cmd.Env, "GOGC=400")
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{name: name, cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // How it ended is in cmd.ProcessState.
		close(p.exited)
	}()
	c.processes = append(c.processes, p)
	c.onStop(func() error { p.kill(); return nil })
	return p, nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.exited
}

// awaitAnswer waits until the API server answers path with a body that holds text.
func (c *Cluster) awaitAnswer(ctx context.Context, path, text string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !c.answers(ctx, path, text) {
		for _, p := range c.processes {
			select {
			case <-p.exited:
				return fmt.Errorf("%s ended with %s%s", p.name, p.cmd.ProcessState, c.logTail(p))
			default:
			}
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return context.Cause(ctx)
		} else if ctx.Err() != nil {
			return fmt.Errorf("%s is not ready after %s%s", path, startTimeout, c.logTail(c.processes[len(c.processes)-1]))
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil
}

func (c *Cluster) answers(ctx context.Context, path, text string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server+path, nil)
	if err != nil {
		return false
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := c.client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return err == nil && response.StatusCode == http.StatusOK && strings.Contains(string(body), text)
}

func (c *Cluster) logTail(p *process) string {
	log, err := os.ReadFile(c.path(p.name + ".log"))
	if err != nil {
		return "; " + err.Error()
	}
	return fmt.Sprintf("; the log of %s ends:\n%s", p.name, log[max(0, len(log)-3000):])
}
