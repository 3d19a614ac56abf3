// Package transport runs a command in a container or forwards a port to a pod, over a WebSocket or SPDY. It knows nothing of files.
package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/kube"
)

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// Container is one container of a pod: an init or ephemeral one too.
type Container struct {
	Client *kube.Client
	Pod    kube.Ref
	// Name may be empty if the pod has one container.
	Name string
}

func (c Container) String() string {
	if c.Name == "" {
		return c.Pod.String()
	}
	return fmt.Sprintf("container %s of %s", c.Name, c.Pod)
}

// DefaultContainer returns the container that a pod's annotation names, or else its first. It is guessed if
// there is no such annotation and more than one container.
func DefaultContainer(pod *corev1.Pod) (name string, guessed bool) {
	if name := pod.Annotations[defaultContainerAnnotation]; slices.Contains(containerNames(pod), name) {
		return name, false
	}
	if len(pod.Spec.Containers) == 0 {
		return "", false
	}
	return pod.Spec.Containers[0].Name, len(pod.Spec.Containers) > 1
}

// podLifetime is too short a time for a pod to be replaced by one that runs.
const podLifetime = time.Second

// Choose gives a container with no name the pod's DefaultContainer. For a user who may not read the pod, it
// leaves the choice to the server.
func (c *Container) Choose(ctx context.Context) (guessed bool, err error) {
	if c.Name != "" {
		return false, nil
	}
	pod, err := c.readContainerNames(ctx)
	if kube.StatusCode(err) == http.StatusForbidden {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%s: %w", c.Pod, err)
	}
	c.Name, guessed = DefaultContainer(pod)
	return guessed, nil
}

// readContainerNames returns only what DefaultContainer needs. To decode a whole corev1.Pod would add milliseconds to every command.
func (c Container) readContainerNames(ctx context.Context) (*corev1.Pod, error) {
	path, err := c.Pod.Path()
	if err != nil {
		return nil, err
	}
	data, err := c.Client.DoShared(ctx, kube.Request{Path: path}, podLifetime)
	if err != nil {
		return nil, err
	}
	var found struct {
		Metadata struct{ Annotations map[string]string }
		Spec     struct{ Containers, InitContainers, EphemeralContainers []struct{ Name string } }
	}
	err = json.Unmarshal(data, &found)
	pod := &corev1.Pod{}
	pod.Annotations = found.Metadata.Annotations
	for _, one := range found.Spec.Containers {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: one.Name})
	}
	// DefaultContainer does not tell these two kinds apart.
	for _, one := range slices.Concat(found.Spec.InitContainers, found.Spec.EphemeralContainers) {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Name: one.Name})
	}
	return pod, err
}

// ReadPod gets a pod.
func ReadPod(ctx context.Context, client *kube.Client, ref kube.Ref) (*corev1.Pod, error) {
	path, err := ref.Path()
	if err != nil {
		return nil, err
	}
	data, err := client.Do(ctx, kube.Request{Path: path})
	if err != nil {
		return nil, err
	}
	var pod corev1.Pod
	return &pod, json.Unmarshal(data, &pod)
}

func containerNames(pod *corev1.Pod) (names []string) {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		names = append(names, container.Name)
	}
	for _, container := range pod.Spec.EphemeralContainers {
		names = append(names, container.Name)
	}
	return names
}

// Statuses returns the status of each of a pod's containers, init and ephemeral ones too.
func Statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses, pod.Status.EphemeralContainerStatuses)
}

// StatusOf returns a container's status, or nil if the pod reports none.
func StatusOf(pod *corev1.Pod, container string) *corev1.ContainerStatus {
	for _, status := range Statuses(pod) {
		if status.Name == container {
			return &status
		}
	}
	return nil
}

// whyNotRunning says why the container can run nothing, or returns nil if the pod shows no reason.
// The server's own words for these are vague, such as "container not found" for one that is starting.
func (c Container) whyNotRunning(ctx context.Context) error {
	pod, err := ReadPod(ctx, c.Client, c.Pod)
	if err != nil {
		return nil //nolint:nilerr // the caller has the server's refusal to report
	}
	fallback, _ := DefaultContainer(pod)
	name := cmp.Or(c.Name, fallback)
	if names := containerNames(pod); !slices.Contains(names, name) {
		return fmt.Errorf("there is no such container; the pod has %s", strings.Join(names, ", "))
	}
	if pod.Spec.NodeName == "" {
		return errors.New("it is not running: the pod is not scheduled to a node")
	}
	switch status := StatusOf(pod, name); {
	case status == nil:
		return fmt.Errorf("it is not running: the pod is %s", pod.Status.Phase)
	case status.State.Waiting != nil:
		return fmt.Errorf("it is not running: it is waiting (%s)", status.State.Waiting.Reason)
	case status.State.Terminated != nil:
		return fmt.Errorf("it is not running: it ended with exit code %d (%s)", status.State.Terminated.ExitCode, status.State.Terminated.Reason)
	}
	return nil
}
