package transport

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// decodeContainers returns a pod with only what DefaultContainer needs, and the ID and status of each container that
// runs. It returns nil if the data is no pod. To decode a whole corev1.Pod would add milliseconds to every command.
func decodeContainers(data []byte) *corev1.Pod {
	type container struct {
		Name, ContainerID string
		State             struct{ Running *struct{} }
	}
	var found struct {
		Metadata struct{ Annotations map[string]string }
		Spec     struct{ Containers, InitContainers, EphemeralContainers []container }
		Status   struct{ ContainerStatuses, InitContainerStatuses, EphemeralContainerStatuses []container }
	}
	if json.Unmarshal(data, &found) != nil || len(found.Spec.Containers) == 0 {
		return nil
	}
	pod := &corev1.Pod{}
	pod.Annotations = found.Metadata.Annotations
	for _, one := range found.Spec.Containers {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: one.Name})
	}
	// The callers do not tell the other kinds of container apart.
	for _, one := range slices.Concat(found.Spec.InitContainers, found.Spec.EphemeralContainers) {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Name: one.Name})
	}
	for _, one := range slices.Concat(found.Status.ContainerStatuses, found.Status.InitContainerStatuses, found.Status.EphemeralContainerStatuses) {
		if one.State.Running != nil {
			pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: one.Name, ContainerID: one.ContainerID})
		}
	}
	return pod
}
