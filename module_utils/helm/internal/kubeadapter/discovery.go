package kubeadapter

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
)

// steadyDiscovery is the discovery from which .Capabilities.APIVersions is made.
type steadyDiscovery struct {
	discovery.CachedDiscoveryInterface
}

// Invalidate does nothing, so that the SDK renders with the APIs that the task has planned for.
// AwaitServed still drops the cache, after a CRD is created.
func (steadyDiscovery) Invalidate() {}

// ServerGroupsAndResources also lists the API versions that are registered but down, which aggregated
// discovery leaves out. Otherwise an outage would remove what a chart renders only where they exist.
func (d steadyDiscovery) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	groups, resources, err := d.CachedDiscoveryInterface.ServerGroupsAndResources()
	down, _ := discovery.GroupDiscoveryFailedErrorGroups(err)
	for api := range down {
		groups = append(groups, &metav1.APIGroup{Name: api.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: api.String(), Version: api.Version}}})
	}
	return groups, resources, err
}

// UnavailableAPIs lists the API versions that are registered but down. Their kinds are unknown.
func (c *Cluster) UnavailableAPIs() (names []string, err error) {
	_, _, err = c.discovery.ServerGroupsAndResources()
	down, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, fmt.Errorf("cannot list the cluster's APIs: %w", err)
	}
	for api := range down {
		names = append(names, api.String())
	}
	slices.Sort(names)
	return names, nil
}
