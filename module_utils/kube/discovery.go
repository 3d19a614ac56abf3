package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/module_utils/parallel"
)

// Discovery is everything that a cluster serves.
type Discovery struct {
	Resources []Resource
	// Unavailable lists the group versions that are registered but do not answer.
	Unavailable []string
}

// discoveryCache remembers discovery for one task.
type discoveryCache struct {
	mu       sync.Mutex
	versions map[string]*versionLookup
	all      *Discovery
}

func newDiscoveryCache() *discoveryCache {
	return &discoveryCache{versions: map[string]*versionLookup{}}
}

// versionLookup has a lock of its own, so that several API versions can be asked for side by side.
type versionLookup struct {
	mu        sync.Mutex
	known     bool
	resources []Resource
}

// ForgetKinds drops what the client knows of the served kinds, after a write that changes them.
func (c *Client) ForgetKinds() {
	c.discoveryCache.mu.Lock()
	defer c.discoveryCache.mu.Unlock()
	clear(c.discoveryCache.versions)
	c.discoveryCache.all = nil
	c.schemas.Forget()
}

func (c *Client) groupVersion(ctx context.Context, apiVersion string) (_ []Resource, err error) {
	c.discoveryCache.mu.Lock()
	lookup := cmp.Or(c.discoveryCache.versions[apiVersion], &versionLookup{})
	c.discoveryCache.versions[apiVersion] = lookup
	c.discoveryCache.mu.Unlock()
	lookup.mu.Lock()
	defer lookup.mu.Unlock()
	if !lookup.known {
		lookup.resources, err = c.fetchGroupVersion(ctx, apiVersion)
		lookup.known = err == nil
	}
	return lookup.resources, err
}

func (c *Client) fetchGroupVersion(ctx context.Context, apiVersion string) ([]Resource, error) {
	var list metav1.APIResourceList
	data, err := c.describeVersion(ctx, apiVersion)
	if err == nil {
		err = c.decode(data, &list)
	}
	// Every cluster has v1, so its absence means that this is not one.
	if StatusCode(err) == http.StatusNotFound && apiVersion != "v1" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if list.GroupVersion == "" {
		return nil, fmt.Errorf("%s does not answer as a Kubernetes API server", c.server.Redacted())
	}
	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	subresources := map[string][]string{}
	for _, entry := range list.APIResources {
		if parent, name, ok := strings.Cut(entry.Name, "/"); ok {
			subresources[parent] = append(subresources[parent], name)
		}
	}
	var resources []Resource
	for _, entry := range list.APIResources {
		if !strings.Contains(entry.Name, "/") {
			resources = append(resources, Resource{
				Group: groupVersion.Group, Version: groupVersion.Version, Kind: entry.Kind, Plural: entry.Name, Singular: entry.SingularName,
				Namespaced: entry.Namespaced, ShortNames: entry.ShortNames, Categories: entry.Categories, Verbs: entry.Verbs,
				Subresources: subresources[entry.Name],
			})
		}
	}
	return resources, err
}

// groupList is the answer of /apis: Items from a server with aggregated discovery, else Groups.
type groupList struct {
	Groups []metav1.APIGroup
	Items  []struct {
		Metadata struct{ Name string }
		Versions []struct {
			Version, Freshness string
			Resources          []struct {
				Resource, Scope, SingularResource string
				ResponseKind                      struct{ Kind string }
				Verbs, ShortNames, Categories     []string
				Subresources                      []struct{ Subresource string }
			}
		}
	}
}

func (c *Client) fetchGroups(ctx context.Context) (groups groupList, err error) {
	accept := "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
	err = c.getJSON(ctx, Request{Path: "/apis", Accept: accept}, &groups)
	return groups, err
}

// Discover lists every kind. An aggregated API that is down is noted, and is not an error.
func (c *Client) Discover(ctx context.Context) (*Discovery, error) {
	core, err := c.groupVersion(ctx, "v1")
	if err != nil {
		return nil, err
	}
	c.discoveryCache.mu.Lock()
	defer c.discoveryCache.mu.Unlock()
	if c.discoveryCache.all != nil {
		return c.discoveryCache.all, nil
	}
	groups, err := c.fetchGroups(ctx)
	if err != nil {
		return nil, err
	}
	all := &Discovery{}
	all.add(core, true)
	all.addAggregated(groups)
	c.addOneByOne(ctx, all, groups.Groups)
	c.discoveryCache.all = all
	return all, nil
}

func (d *Discovery) add(resources []Resource, preferred bool) {
	for _, resource := range resources {
		resource.Preferred = preferred
		d.Resources = append(d.Resources, resource)
	}
}

func (d *Discovery) addAggregated(groups groupList) {
	for _, group := range groups.Items {
		for i, version := range group.Versions {
			if version.Freshness == "Stale" {
				d.Unavailable = append(d.Unavailable, group.Metadata.Name+"/"+version.Version)
				continue
			}
			for _, entry := range version.Resources {
				resource := Resource{
					Group: group.Metadata.Name, Version: version.Version, Kind: entry.ResponseKind.Kind, Plural: entry.Resource,
					Singular: entry.SingularResource, Namespaced: entry.Scope == "Namespaced", ShortNames: entry.ShortNames,
					Categories: entry.Categories, Verbs: entry.Verbs, Preferred: i == 0,
				}
				for _, sub := range entry.Subresources {
					resource.Subresources = append(resource.Subresources, sub.Subresource)
				}
				if resource.Kind != "" {
					d.Resources = append(d.Resources, resource)
				}
			}
		}
	}
}

// addOneByOne asks each group version for its kinds. Kubernetes before 1.30 has no aggregated discovery v2.
func (c *Client) addOneByOne(ctx context.Context, all *Discovery, groups []metav1.APIGroup) {
	var versions []string
	preferred := map[string]bool{}
	for _, group := range groups {
		preferred[group.PreferredVersion.GroupVersion] = true
		for _, version := range group.Versions {
			versions = append(versions, version.GroupVersion)
		}
	}
	found, failures := make([][]Resource, len(versions)), make([]error, len(versions))
	parallel.Each(len(versions), parallel.Requests, func(i int) bool {
		found[i], failures[i] = c.fetchGroupVersion(ctx, versions[i])
		return true
	})
	for i, version := range versions {
		if failures[i] != nil {
			all.Unavailable = append(all.Unavailable, version)
		}
		all.add(found[i], preferred[version])
	}
}

func (c *Client) getJSON(ctx context.Context, request Request, target any) error {
	data, err := c.Do(ctx, request)
	if err != nil {
		return err
	}
	return c.decode(data, target)
}

func (c *Client) decode(data []byte, target any) error {
	if err := json.Unmarshal(data, target); err != nil {
		return fmt.Errorf("%s does not answer as a Kubernetes API server: %w", c.server.Redacted(), err)
	}
	return nil
}
