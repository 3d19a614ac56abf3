package connection

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
)

const pluginName = "kubego.core.kubectl"

type request struct {
	Action string `opt:"action,required" choices:"exec,put,fetch,reset"`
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

	// ServerKey is the Key for a server that this process starts.
	ServerKey string `opt:"server_key,private"`
}

type outcome struct {
	RC          int  `json:"rc"`
	Unreachable bool `json:"unreachable"`
	// Declined says that the server has done nothing, and leaves the request to Command.
	Declined bool `json:"declined,omitempty"`
}

// output receives what the command in the container prints.
type output struct{ stdout, stderr io.Writer }

func readRequest(task *ansible.Task, source io.Reader) (*request, error) {
	args, err := task.ReadArgsFrom(source)
	if err != nil {
		return nil, err
	}
	var r request
	return &r, task.Bind(args, &r, ansible.Rules{})
}

// perform does nothing if declines, which may be nil, is true of the request's client.
func (r *request) perform(ctx context.Context, task *ansible.Task, to output, declines func(*kube.Client) bool) (outcome, error) {
	options, err := r.connection(task)
	if err != nil {
		return outcome{}, err
	}
	client, err := kube.Connect(task, options)
	if err != nil {
		return outcome{Unreachable: true}, err
	}
	defer client.CloseIdleConnections()
	if declines != nil && declines(client) {
		return outcome{Declined: true}, nil
	}
	code, err := r.act(ctx, task, client, pod.Command{Argv: r.Argv, Stdout: to.stdout, Stderr: to.stderr})
	return outcome{RC: code, Unreachable: err != nil && !pod.FileTrouble(err)}, err
}

// podPrefix is how `kubectl get -o name` prints a pod, which kubectl exec accepts too.
var podPrefix = regexp.MustCompile(`^(po|pod|pods)/`)

func (r *request) act(ctx context.Context, task *ansible.Task, client *kube.Client, command pod.Command) (int, error) {
	name := podPrefix.ReplaceAllString(r.Pod, "")
	container := pod.Container{Client: client, Pod: kube.Pods.Ref(cmp.Or(r.Namespace, client.Namespace), name), Name: r.Container}
	session, err := container.Open(ctx)
	if err != nil {
		return 0, err
	}
	switch r.Action {
	case "reset":
		session.Reset(ctx)
		return 0, nil
	case "put":
		return 0, container.Put(ctx, r.Local, r.Remote)
	case "fetch":
		return 0, container.Fetch(ctx, r.Remote, r.Local)
	}
	if len(r.Argv) == 0 {
		return 0, errors.New("there is no command to run")
	}
	for _, input := range task.Attachments("stdin") {
		command.Stdin = bytes.NewReader(input.Data)
	}
	return session.Exec(ctx, command)
}
