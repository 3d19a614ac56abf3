// Package pod chooses pods, runs commands in them, and copies files and forwards ports to them, for the
// modules and the connection plugin alike. The streams are in internal/transport, and the copies, which
// run shell scripts over those streams, in internal/filesync.
package pod

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/internal/shellwords"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod/internal/transport"
)

// Container is one container of a pod: an init or ephemeral one too.
type Container struct {
	Client *kube.Client
	Pod    kube.Ref
	// Name may be empty if the pod has one container.
	Name string
}

// Command is a program to run, and its streams.
type Command = transport.Command

// Capture collects output, and refuses more than its limit.
type Capture = transport.Capture

func (c Container) String() string { return transport.Container(c).String() }

// Choose gives a container with no name the pod's Default. For a user who may not read the pod, it
// leaves the choice to the server.
func (c *Container) Choose(ctx context.Context) (guessed bool, err error) {
	return (*transport.Container)(c).Choose(ctx)
}

// Exec runs a command, at most once, and returns its exit code. When ctx ends the stream is closed,
// but Kubernetes has no way to stop the program.
func (c Container) Exec(ctx context.Context, command Command) (int, error) {
	return transport.Container(c).Exec(ctx, command)
}

// Tunnel leads to a pod, for one TCP connection.
type Tunnel = transport.Tunnel

// OpenTunnel reaches the pod's node, and makes no connection to the pod yet.
func OpenTunnel(ctx context.Context, client *kube.Client, pod kube.Ref) (Tunnel, error) {
	return transport.OpenTunnel(ctx, client, pod)
}

// NotStarted reports whether an error of Exec came before the program could run.
func NotStarted(err error) bool { return transport.NotStarted(err) }

// Default returns the container that a pod's annotation names, or else its first. It is guessed if
// there is no such annotation and more than one container.
func Default(pod *corev1.Pod) (name string, guessed bool) { return transport.DefaultContainer(pod) }

// Statuses returns the status of each of a pod's containers, init and ephemeral ones too.
func Statuses(pod *corev1.Pod) []corev1.ContainerStatus { return transport.Statuses(pod) }

// StatusOf returns a container's status, or nil if the pod reports none.
func StatusOf(pod *corev1.Pod, container string) *corev1.ContainerStatus {
	return transport.StatusOf(pod, container)
}

// Read gets a pod.
func Read(ctx context.Context, client *kube.Client, ref kube.Ref) (*corev1.Pod, error) {
	return transport.ReadPod(ctx, client, ref)
}

// Split cuts a command line into words, minding quotes and backslashes as Python's shlex does.
// Nothing is expanded. Its errors do not quote the line, which may hold a secret.
func Split(line string) ([]string, error) { return shellwords.Split(line) }
