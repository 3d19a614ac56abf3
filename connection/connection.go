// Package connection is the Go side of the kubectl connection plugin: each run executes one command
// in a container, or copies one file.
package connection

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"syscall"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
)

// Command reads a request from its standard input, so that no secret is on a command line. Its
// standard output and error are the remote command's, and so its one argument is the number of a
// file descriptor for the outcome.
var Command = ansible.Command{Name: "connection", Run: serve}

type request struct {
	Action string `opt:"action,required" choices:"exec,put,fetch"`
	// Argv is for exec, whose input is the attachment "stdin".
	Argv []string `opt:"argv,private"`
	// Local and Remote are for put and fetch.
	Local  string `opt:"local,bytes"`
	Remote string `opt:"remote,bytes"`

	Namespace string `opt:"namespace"`
	Pod       string `opt:"pod,required"`
	Container string `opt:"container"`

	// Settings are options of kube.Connection. They win over those of Inventory, an entry in an
	// inventory file's connections, and the flags in ExtraArgs win over both.
	Settings  map[string]any `opt:"settings,private"`
	Inventory map[string]any `opt:"inventory,private"`
	ExtraArgs string         `opt:"extra_args,private"`
}

type outcome struct {
	RC          int  `json:"rc"`
	Unreachable bool `json:"unreachable"`
}

func serve(args []string) int {
	descriptor, err := strconv.ParseUint(cmp.Or(args...), 10, 31)
	if err != nil || len(args) != 1 {
		fmt.Fprintln(os.Stderr, "this command serves the kubego.core.kubectl connection plugin, and has no other use")
		return 2
	}
	// The run's helper, which this may start, must not keep the file open.
	syscall.CloseOnExec(int(descriptor))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	task := ansible.NewTask("kubego.core.kubectl")
	result, failure := perform(ctx, task)
	if _, err := os.NewFile(uintptr(descriptor), "outcome").Write(task.Render(result, failure)); err != nil {
		return 1
	}
	return 0
}

func perform(ctx context.Context, task *ansible.Task) (outcome, error) {
	args, err := task.ReadArgs("-")
	if err != nil {
		return outcome{}, err
	}
	var r request
	if err := task.Bind(args, &r, ansible.Rules{}); err != nil {
		return outcome{}, err
	}
	options, err := r.connection(task)
	if err != nil {
		return outcome{}, err
	}
	code, err := r.act(ctx, task, options)
	return outcome{RC: code, Unreachable: err != nil && !pod.FileTrouble(err)}, err
}

// podPrefix is how `kubectl get -o name` prints a pod, which kubectl exec accepts too.
var podPrefix = regexp.MustCompile(`^(po|pod|pods)/`)

func (r *request) act(ctx context.Context, task *ansible.Task, options kube.Connection) (int, error) {
	client, err := kube.Connect(task, options)
	if err != nil {
		return 0, err
	}
	name := podPrefix.ReplaceAllString(r.Pod, "")
	container := pod.Container{Client: client, Pod: kube.Pods.Ref(cmp.Or(r.Namespace, client.Namespace), name), Name: r.Container}
	if _, err := container.Choose(ctx); err != nil {
		return 0, err
	}
	switch r.Action {
	case "put":
		return 0, container.Put(ctx, r.Local, r.Remote)
	case "fetch":
		return 0, container.Fetch(ctx, r.Remote, r.Local)
	}
	if len(r.Argv) == 0 {
		return 0, errors.New("there is no command to run")
	}
	command := pod.Command{Argv: r.Argv, Stdout: os.Stdout, Stderr: os.Stderr}
	for _, input := range task.Attachments("stdin") {
		command.Stdin = bytes.NewReader(input.Data)
	}
	return container.Exec(ctx, command)
}
