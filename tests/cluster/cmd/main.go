// Command cmd runs a throwaway cluster around a command, or until it is stopped.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"kubego/tests/cluster"
)

const usage = `usage: test-cluster run -- COMMAND...   run COMMAND with a cluster in KUBEGO_TEST_*
       test-cluster serve ENVFILE      keep a cluster up, with its variables in ENVFILE`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// Left alone, a closed output pipe would end this process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	code := 0
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == "run" && args[1] == "--":
		command := func() (err error) { code, err = run(ctx, args[2:]); return err }
		if cluster.FromEnvironment().Kubeconfig != "" {
			err = command()
		} else {
			err = withCluster(ctx, func(*cluster.Cluster) error { return command() })
		}
	case len(args) == 2 && args[0] == "serve":
		err = withCluster(ctx, func(c *cluster.Cluster) error { return serve(ctx, c, args[1]) })
	default:
		fmt.Fprintln(os.Stderr, usage)
		code = 2
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "test-cluster:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// withCluster calls use while a cluster is up and named in the environment.
func withCluster(ctx context.Context, use func(*cluster.Cluster) error) (err error) {
	noNode := cluster.CanRunNode()
	if noNode != nil {
		fmt.Fprintf(os.Stderr, "test-cluster: there is no node, so no pod will run: %v\n", noNode)
	}
	c, err := cluster.Start(ctx, cluster.Options{Node: noNode == nil})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	for name, value := range c.Environment() {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return use(c)
}

// run gives the command's exit code. The command gets a process group and a
// temporary folder of its own, so that nothing of an interrupted test stays.
func run(ctx context.Context, args []string) (code int, err error) {
	tmp, err := os.MkdirTemp("", "kubego-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(tmp)) }()
	// As open as /tmp, for tests that become another user.
	if err := os.Chmod(tmp, 0o777|os.ModeSticky); err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "TMPDIR="+tmp)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It fails if the group is empty, as it should be.
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func serve(ctx context.Context, c *cluster.Cluster, envFile string) error {
	var exports strings.Builder
	for name, value := range c.Environment() {
		fmt.Fprintf(&exports, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	if err := os.WriteFile(envFile+".new", []byte(exports.String()), 0o600); err != nil {
		return err
	}
	if err := os.Rename(envFile+".new", envFile); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "test-cluster: ready as process %d, with logs in %s; to use it: . %s\n", os.Getpid(), c.Dir(), envFile)
	<-ctx.Done()
	return os.Remove(envFile)
}
