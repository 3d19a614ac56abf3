// Package k8sexec runs a command in a container of a pod.
//
// Runs a program, with no shell, and returns its output and exit code. A non-zero exit code fails
// the task. The command is never run twice: a dropped connection is a failure. Like `command`, the
// task always reports a change, and is skipped in check mode.
//
//kubego:added 0.1.0
package k8sexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/retry"
)

// Module is k8s_exec.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_exec", Group: "k8s", SkipInCheckMode: true, LongText: true,
	Rules: ansible.Rules{
		MutuallyExclusive: [][]string{{"command", "argv"}, {"pod", "label_selectors"}},
		RequiredOneOf:     [][]string{{"pod", "label_selectors"}},
	},
}, run)

const maxOutputBytes = 32 << 20

type options struct {
	pod.Selection
	// The container, which may be a running init or ephemeral container. Without it, the one that the
	// pod's `kubectl.kubernetes.io/default-container` annotation names, or else its first.
	Container string `opt:"container"`
	// The command, split into words as a shell would. No shell runs it, so pipes and variables need
	// `sh -c`. Required unless `argv` is given.
	Command *string `opt:"command"`
	// The program and its arguments, each passed as it is.
	Argv []string `opt:"argv"`
	// Text or bytes for the command's standard input, with no newline added. Pass secrets here: the command
	// itself is in the API server's audit log.
	Stdin *string `opt:"stdin,private,bytes"`
	// Seconds to wait for the command. After that the task fails with the output so far, but
	// Kubernetes leaves the command running. No limit when unset or 0.
	Timeout float64 `opt:"timeout"`
	kube.Connection
}

type result struct {
	// The command's standard output. Bytes that are not UTF-8 become U+FFFD.
	//kubego:sample "ready\n"
	Stdout string `json:"stdout"`
	// The command's standard error.
	Stderr string `json:"stderr"`
	// The command's exit code. Absent if it was not seen to end.
	//kubego:returned when the command ended
	//kubego:sample 0
	RC *int `json:"rc,omitempty"`
	// The same as `rc`.
	//kubego:returned when the command ended
	ReturnCode *int `json:"return_code,omitempty"`
	// The pod that was chosen, if the task did not name one.
	//kubego:returned when the task names no pod
	//kubego:sample web-6d4cf56db6-x7k2p
	//kubego:added 0.4.0
	Pod string `json:"pod,omitempty"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	argv, err := o.words()
	if err != nil {
		return nil, err
	}
	limit, err := retry.Timeout("timeout", o.Timeout)
	if err != nil {
		return nil, err
	}
	target, err := o.Target()
	if err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s (timeout); the command may still be running", limit))
		defer cancel()
	}
	container, _, err := target.Container(ctx, client, o.Container)
	if err != nil {
		return nil, failure(cmp.Or(o.Pod, strings.Join(o.LabelSelectors, ",")), err)
	}
	stdout, stderr := &pod.Capture{Name: "stdout", Limit: maxOutputBytes}, &pod.Capture{Name: "stderr", Limit: maxOutputBytes}
	command := pod.Command{Argv: argv, Stdout: stdout, Stderr: stderr}
	if o.Stdin != nil {
		command.Stdin = strings.NewReader(*o.Stdin)
	}
	code, err := container.Exec(ctx, command)
	if pod.NotStarted(err) {
		return nil, failure(container.Pod.Name, err)
	}
	task.SetChanged()
	out := &result{Stdout: stdout.String(), Stderr: stderr.String()}
	if !target.IsPod() {
		out.Pod = container.Pod.Name
	}
	if err != nil {
		return out, failure(container.Pod.Name, err)
	}
	out.RC, out.ReturnCode = &code, &code
	if code != 0 {
		return out, fmt.Errorf("non-zero return code %d from %s", code, container)
	}
	return out, nil
}

func (o *options) words() (argv []string, err error) {
	argv = o.Argv
	switch {
	case o.Command != nil:
		if argv, err = pod.Split(*o.Command); err != nil {
			return nil, fmt.Errorf("cannot split command into words: %w", err)
		}
	case argv == nil:
		return nil, errors.New("missing required arguments: command (or argv)")
	}
	if len(argv) == 0 || argv[0] == "" {
		return nil, errors.New("the command is empty: it must name a program")
	}
	return argv, nil
}

func failure(name string, err error) error {
	return fmt.Errorf("Failed to execute on pod %s: %w", name, err)
}
