package inventory

import "cmp"

type node struct {
	Metadata *metadata `json:"metadata"`
	Spec     struct {
		Unschedulable bool `json:"unschedulable"`
	} `json:"spec"`
	Status struct {
		Addresses []struct {
			Type    string `json:"type"`
			Address string `json:"address"`
		} `json:"addresses"`
		Conditions []struct {
			Type   string `json:"type"`
			Status string `json:"status"`
		} `json:"conditions"`
		Info map[string]any `json:"nodeInfo"`
	} `json:"status"`
}

func (n node) hosts() []*host {
	h := n.Metadata.newHost(n.Metadata.Name, "node", "")
	h.addGroup("nodes")
	addresses, info, ready := map[string]string{}, map[string]string{}, false
	for _, address := range n.Status.Addresses {
		addresses[address.Type] = cmp.Or(addresses[address.Type], address.Address)
	}
	for key, value := range n.Status.Info {
		if text, ok := value.(string); ok {
			info[key] = text
		}
	}
	for _, condition := range n.Status.Conditions {
		ready = ready || condition.Type == "Ready" && condition.Status == "True"
	}
	h.vars["node_addresses"], h.vars["node_info"] = literals(addresses), literals(info)
	h.vars["node_ready"], h.vars["node_unschedulable"] = ready, n.Spec.Unschedulable
	return []*host{h}
}
