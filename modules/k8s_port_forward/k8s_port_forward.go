// Package k8sportforward forwards a local port to a pod for the rest of the run.
//
// Listens on 127.0.0.1, and carries each connection to a running pod of the target, so that later tasks can
// reach it. The forward ends with the run, or with `state: absent`. It changes nothing that outlasts the run, so
// the task never reports a change, and forwards in check mode too. The task must run on the controller, and not as `async`.
// The same task again, or for another host, returns the same port. A connection to a pod that goes is closed.
// Streams use SPDY, or from Kubernetes 1.31 a WebSocket if a proxy or role declines that.
//
//kubego:added 0.4.0
package k8sportforward

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/internal/helper"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
	"kubego/module_utils/retry"
)

// Module is k8s_port_forward.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_port_forward", Group: "k8s",
	Rules: ansible.Rules{RequiredIf: []ansible.RequiredIf{{Option: "state", Value: "present", Requires: []string{"port"}}}},
}, run)

type options struct {
	// The target's namespace.
	Namespace string `opt:"namespace,required"`
	// A Service, workload or pod, as in `service/web`, `deployment/web` or `web-0`.
	Target string `opt:"target,required"`
	// A TCP port's number or name: the Service's own, or else the pod's. Required unless `state` is `absent`.
	Port string `opt:"port"`
	// The port to listen on. A free one when unset or 0.
	LocalPort int `opt:"local_port"`
	// `absent` ends the run's forwards to the target, and their connections: all, or those with the `port` and `local_port` given.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// Seconds for which the task, and later each connection, waits for the target to have a running pod. With 0 they do not wait.
	WaitTimeout int `opt:"wait_timeout" default:"60"`
	kube.Connection
}

type result struct {
	// The port on 127.0.0.1. It is 0 after `state: absent` and in a task that is `skipped`.
	//kubego:sample 41873
	LocalPort int `json:"local_port"`
	// The pod that a connection would reach now.
	//kubego:returned when a port is forwarded
	//kubego:sample db-0
	Pod string `json:"pod,omitempty"`
	// Whether check mode forwards nothing, because no pod is running or `kubego_read_only` is set.
	//kubego:returned when it is true
	Skipped bool `json:"skipped,omitempty"`
}

// answerLimit is how long the forwarding process, which may be starting, has to answer.
const answerLimit = time.Minute

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	target, err := o.check()
	if err != nil {
		return nil, err
	}
	daemons, inRun := helper.DaemonsOfRun()
	if !inRun {
		return nil, errors.New("a forward ends with its run, so the task must run on the controller: " +
			"give it delegate_to: localhost or a local connection, no async, and its name in the collection")
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	group := helper.Digest(client.Config.Host, client.Config.ServerName, target.String())
	if o.State == "absent" {
		return &result{}, o.stop(ctx, task, daemons.In(group))
	}
	if target.IsYetToExist(ctx, client) {
		return &result{Skipped: true}, nil
	}
	if task.CheckMode && client.IsReadOnly() {
		task.Warn("Check mode forwards no port to %s, because kubego_read_only is set.", target)
		return &result{Skipped: true}, nil
	}
	d := destination{client: client, target: target, port: o.Port}
	if !task.CheckMode {
		d.patience = o.patience()
	}
	reached, err := d.probe(ctx, task)
	if task.CheckMode && errors.Is(err, pod.ErrNoneRunning) {
		// No pod comes of an earlier task that would scale or repair the workload.
		task.Warn("Check mode forwards no port to %v.", err)
		return &result{Skipped: true}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot forward a port to %w", err)
	}
	current, err := o.start(ctx, task, daemons, group, helper.Digest(client.Identity(), o.Port, o.LocalPort))
	if err != nil {
		return nil, fmt.Errorf("cannot forward a port to %s: %w", target, err)
	}
	current.warn(task)
	return &result{LocalPort: current.LocalPort, Pod: reached}, nil
}

func (o *options) check() (pod.Target, error) {
	number, err := strconv.Atoi(o.Port)
	switch isNumber := err == nil; {
	case o.Namespace == "":
		return pod.Target{}, errors.New("namespace cannot be empty")
	case isNumber && validation.IsValidPortNum(number) != nil, !isNumber && validation.IsDNS1123Label(o.Port) != nil && (o.Port != "" || o.State != "absent"):
		return pod.Target{}, fmt.Errorf("port must be a number from 1 to 65535 or a port's name, got %q; local_port sets this side", o.Port)
	case o.LocalPort < 0 || o.LocalPort > math.MaxUint16:
		return pod.Target{}, fmt.Errorf("local_port must be from 0 to 65535, got %d", o.LocalPort)
	case o.WaitTimeout < 0:
		return pod.Target{}, errors.New("wait_timeout may not be negative")
	}
	return pod.ParseTarget(o.Namespace, o.Target)
}

func (o *options) patience() time.Duration {
	return time.Duration(min(o.WaitTimeout, math.MaxInt32)) * time.Second
}

// start finds the run's forward of that name, or else starts it.
func (o *options) start(ctx context.Context, task *ansible.Task, daemons helper.Daemons, group, name string) (current status, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	// Another host's task may be stopping the one that is found.
	for attempt := range 3 {
		var daemon helper.Daemon
		if daemon, err = daemons.Start(group, name, func() (helper.Launch, error) { return o.launch(task) }); err != nil {
			return status{}, err
		}
		if err = daemon.Status(ctx, &current); !errors.Is(err, helper.ErrGone) || retry.Sleep(ctx, retry.Backoff(attempt)) != nil {
			break
		}
	}
	return current, err
}

// launch listens here, so that a port that is taken fails the task.
func (o *options) launch(task *ansible.Task) (helper.Launch, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: o.LocalPort})
	if err != nil {
		return helper.Launch{}, fmt.Errorf("%w; leave out local_port to get a free one", err)
	}
	defer listener.Close()
	file, err := listener.File()
	return helper.Launch{Command: Command.Name, File: file, Input: input{*o, task.CheckMode, task.VaultedFiles()}}, err
}

func (o *options) stop(ctx context.Context, task *ansible.Task, daemons []helper.Daemon) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	for _, daemon := range daemons {
		var current status
		err := daemon.Status(ctx, &current)
		if err == nil && (o.Port == "" || o.Port == current.Port) && (o.LocalPort == 0 || o.LocalPort == current.LocalPort) {
			err = daemon.Stop(ctx, &current)
			current.warn(task)
		}
		if err != nil && !errors.Is(err, helper.ErrGone) {
			return fmt.Errorf("cannot end the forward to %s: %w", o.Target, err)
		}
	}
	return nil
}
