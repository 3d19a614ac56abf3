package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/retry"
)

// maxDiscoveryLag bounds the wait for the list of all kinds, once the kind itself is served.
const maxDiscoveryLag = 10 * time.Second

// NotServedError says that a CRD's kind did not come to be served in time.
type NotServedError struct {
	APIVersion, Plural string
	Timeout            time.Duration
}

func (e *NotServedError) Error() string {
	group, _, _ := strings.Cut(e.APIVersion, "/")
	return fmt.Sprintf("CustomResourceDefinition %s.%s is not served after %s; its status.conditions say why", e.Plural, group, e.Timeout)
}

// AwaitServed waits until a CRD's kind is served at an API version, and returns a *NotServedError
// if the timeout comes first. It asks at least twice, even with no time left.
//
// It then waits for the kind to reach the list of all kinds, which Helm goes by and which may lag.
// If that takes ten seconds, or the rest of the timeout, it returns nil: Find knows the kind.
// The client's cached discovery is dropped. A caller with a cache of its own must reset that.
func (c *Client) AwaitServed(ctx context.Context, apiVersion, plural string, timeout time.Duration) error {
	defer c.ForgetKinds()
	deadline := time.Now().Add(timeout)
	served, err := poll(ctx, timeout, func() (bool, error) {
		resources, err := c.fetchGroupVersion(ctx, apiVersion)
		return hasResource(resources, apiVersion, plural), err
	})
	if err != nil {
		return fmt.Errorf("cannot look up %s in %s: %w", plural, apiVersion, err)
	}
	if !served {
		return &NotServedError{APIVersion: apiVersion, Plural: plural, Timeout: timeout}
	}
	_, err = poll(ctx, min(maxDiscoveryLag, time.Until(deadline)), func() (bool, error) {
		groups, err := c.fetchGroups(ctx)
		return groups.lists(apiVersion, plural), err
	})
	if err != nil {
		return fmt.Errorf("cannot look up %s: %w", plural, err)
	}
	return nil
}

// poll repeats check until it succeeds, fails or has had its time.
func poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(timeout)
	for attempt := 0; ; attempt++ {
		done, err := check()
		if done || err != nil || attempt > 0 && time.Now().After(deadline) {
			return done, err
		}
		if err := retry.Sleep(ctx, retry.Backoff(min(attempt, 3))/4); err != nil {
			return false, err
		}
	}
}

// lists reports whether a client that starts from this list would find the resource. Without
// aggregated discovery the list names only group versions.
func (g groupList) lists(apiVersion, plural string) bool {
	var aggregated Discovery
	aggregated.addAggregated(g)
	return hasResource(aggregated.Resources, apiVersion, plural) || slices.ContainsFunc(g.Groups, func(group metav1.APIGroup) bool {
		return slices.ContainsFunc(group.Versions, func(version metav1.GroupVersionForDiscovery) bool { return version.GroupVersion == apiVersion })
	})
}

func hasResource(resources []Resource, apiVersion, plural string) bool {
	return slices.ContainsFunc(resources, func(r Resource) bool { return r.APIVersion() == apiVersion && r.Plural == plural })
}
