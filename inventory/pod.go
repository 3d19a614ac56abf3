package inventory

import (
	"slices"
	"strings"
)

// pod, like the other kinds here, holds only what hosts need: decoding is most of the work.
type pod struct {
	Metadata *metadata `json:"metadata"`
	Spec     struct {
		NodeName       string `json:"nodeName"`
		InitContainers []struct {
			Name          string `json:"name"`
			RestartPolicy string `json:"restartPolicy"`
		} `json:"initContainers"`
	} `json:"spec"`
	Status struct {
		Phase          string      `json:"phase"`
		HostIP         string      `json:"hostIP"`
		PodIP          string      `json:"podIP"`
		Containers     []container `json:"containerStatuses"`
		InitContainers []container `json:"initContainerStatuses"`
	} `json:"status"`
}

type container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	Ready bool   `json:"ready"`
	State struct {
		Running    *struct{} `json:"running"`
		Terminated *struct{} `json:"terminated"`
	} `json:"state"`
}

func (c container) state() string {
	switch {
	case c.State.Running != nil:
		return "Running"
	case c.State.Terminated != nil:
		return "Terminated"
	}
	return "Waiting"
}

func (p pod) hosts() (hosts []*host) {
	m := p.Metadata
	kind, workload := m.workload()
	for _, c := range append(p.Status.Containers, p.sidecars()...) {
		h := m.newHost(m.Name+"_"+c.Name, "pod", "pod_")
		for name, value := range map[string]string{
			"pod_name": m.Name, "pod_node_name": p.Spec.NodeName, "pod_host_ip": p.Status.HostIP, "pod_ip": p.Status.PodIP, "pod_phase": p.Status.Phase,
			"container_name": c.Name, "container_image": c.Image, "container_state": c.state(),
			"ansible_kubectl_pod": m.Name, "ansible_kubectl_container": c.Name, "ansible_kubectl_namespace": m.Namespace,
		} {
			h.vars[name] = literal(value)
		}
		h.vars["container_ready"] = c.Ready
		if p.Spec.NodeName != "" {
			h.addGroup("node", p.Spec.NodeName)
		}
		if workload != "" {
			h.vars["workload_kind"], h.vars["workload_name"] = literal(kind), literal(workload)
			h.addGroup("workload", m.Namespace, strings.ToLower(kind), workload)
		}
		hosts = append(hosts, h)
	}
	return hosts
}

// sidecars are the init containers that run as long as the pod does.
func (p pod) sidecars() (found []container) {
	for _, spec := range p.Spec.InitContainers {
		i := slices.IndexFunc(p.Status.InitContainers, func(c container) bool { return c.Name == spec.Name })
		if i >= 0 && spec.RestartPolicy == "Always" {
			found = append(found, p.Status.InitContainers[i])
		}
	}
	return found
}

// workload names a pod's controller. A Deployment names its ReplicaSets after itself and the hash
// that it labels the pods with, so the ReplicaSets need not be listed.
func (m *metadata) workload() (kind, name string) {
	for _, owner := range m.Owners {
		// A static pod's owner is its node.
		if !owner.Controller || owner.Kind == "Node" {
			continue
		}
		if deployment, ok := strings.CutSuffix(owner.Name, "-"+m.Labels["pod-template-hash"]); ok && owner.Kind == "ReplicaSet" {
			return "Deployment", deployment
		}
		return owner.Kind, owner.Name
	}
	return "", ""
}
