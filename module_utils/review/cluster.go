package review

import (
	"fmt"
	"slices"
)

// cluster is one that a preview connected to, whether or not it had anything to change there.
type cluster struct {
	// ID is the digest of the address.
	ID string `json:"id"`
	// Authorities has a digest for each key that may sign the server's certificate. Tunnels give many clusters one address.
	Authorities []string `json:"authorities,omitempty"`
}

// Connect notes a cluster for the plan, or returns an error if the plan was not made there. That holds for an exempt task
// too, or a rescue would answer this very error by writing to the wrong cluster.
func (c *Check) Connect(address string, authorities []string) error {
	here := cluster{ID: c.digest(16, "cluster", address)}
	for _, key := range authorities {
		here.Authorities = append(here.Authorities, c.digest(16, "authority", key))
	}
	c.mu.Lock()
	c.clusters = append(c.clusters, here)
	c.mu.Unlock()
	// Lookups and inventories are started without a plan, and only read.
	if c.request.Origin.Call == "" {
		return nil
	}
	if c.unusable != nil || c.request.Plan == nil {
		return c.unusable
	}
	reason := "its preview did not connect to " + address
	for _, planned := range c.request.Plan.Clusters {
		if planned.ID != here.ID {
			continue
		}
		trusted := func(key string) bool { return slices.Contains(planned.Authorities, key) }
		if planned.Authorities == nil || here.Authorities == nil || slices.ContainsFunc(here.Authorities, trusted) {
			return nil
		}
		reason = "its preview found another certificate authority at " + address
	}
	return c.Refuse(&Refusal{fmt.Sprintf("the reviewed plan is for another cluster: %s. Check the kubeconfig and context, or preview this cluster", reason)})
}
