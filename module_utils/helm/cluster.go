package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

const pollInterval = 2 * time.Second

// cluster is the SDK's Kubernetes client with our waits, which watch, explain a failure before a
// rollback or a hook's clean-up removes the evidence, and end on a signal.
type cluster struct {
	helmkube.Interface
	sdk *helmkube.Client
	s   *session
	// threeWay compares custom resources with their live state too, as Helm does only for built-in kinds.
	threeWay bool
	wanted   criteria
	// coming holds the kinds that the chart's crds/ would have added, were this not check mode.
	coming []schema.GroupKind
	// waitFailure is the first wait that failed, and swallowed the latest error that an uninstall would not pass on.
	waitFailure, swallowed error
}

// IsReachable is known by then, from reading the history.
func (c *cluster) IsReachable() error { return nil }

// Build skips validation: on any server that checks fields itself, the SDK downloads the OpenAPI
// schemas only to learn that.
func (c *cluster) Build(reader io.Reader, _ bool) (resources helmkube.ResourceList, err error) {
	defer func() { c.swallowed = err }()
	manifest, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	// What does not parse is for the SDK to report.
	objects, unparsed := parseManifest(string(manifest))
	for _, object := range objects {
		c.s.secrecy.see(object)
	}
	if c.s.task.CheckMode && unparsed == nil {
		manifest = nil
		for _, object := range slices.DeleteFunc(objects, c.unserved) {
			data, err := json.Marshal(object.Object)
			if err != nil {
				return nil, err
			}
			manifest = fmt.Appendf(manifest, "---\n%s\n", data)
		}
	}
	return c.sdk.Build(bytes.NewReader(manifest), false)
}

// unserved lets check mode go on without a CRD that this chart, or an earlier task, would have installed.
func (c *cluster) unserved(object *kube.Object) bool {
	kind := object.GroupVersionKind()
	if _, err := c.s.clients.mapper.RESTMapping(kind.GroupKind()); !meta.IsNoMatchError(err) || kind.Kind == "" || isBuiltIn(kind) {
		return false
	}
	if !slices.Contains(c.coming, kind.GroupKind()) {
		c.s.task.Warn("The cluster does not serve %s of %s. A real run fails unless an earlier task adds its CRD.", kind.Kind, kind.GroupVersion())
	}
	return true
}

func (c *cluster) Update(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	if c.threeWay {
		return c.UpdateThreeWayMerge(original, target, force)
	}
	return c.uninterrupted(c.sdk.Update(original, target, force))
}

func (c *cluster) UpdateThreeWayMerge(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	return c.uninterrupted(c.sdk.UpdateThreeWayMerge(original, target, force))
}

// uninterrupted fails an update that a signal cut short: the SDK overlooks the deletions that fail.
func (c *cluster) uninterrupted(result *helmkube.Result, err error) (*helmkube.Result, error) {
	return result, cmp.Or(err, c.s.ctx.Err())
}

func (c *cluster) Delete(resources helmkube.ResourceList) (*helmkube.Result, []error) {
	result, errs := c.sdk.Delete(resources)
	c.swallowed = errors.Join(errs...)
	return result, errs
}

func (c *cluster) Wait(resources helmkube.ResourceList, timeout time.Duration) error {
	return c.awaitReady(resources, false, timeout)
}

func (c *cluster) WaitWithJobs(resources helmkube.ResourceList, timeout time.Duration) error {
	return c.awaitReady(resources, true, timeout)
}

func (c *cluster) awaitReady(resources helmkube.ResourceList, jobs bool, timeout time.Duration) error {
	targets := targetsOf(resources, readiness(jobs))
	// A wait that comes before the revision is stored is for crds/.
	if c.s.records.attempt != nil {
		targets = c.wanted.refine(targets)
	}
	if err := c.await(targets, timeout); err != nil {
		return err
	}
	return c.s.awaitDiscovery(targets)
}

func (c *cluster) WaitForDelete(resources helmkube.ResourceList, timeout time.Duration) error {
	targets := targetsOf(resources, nil)
	for _, target := range targets {
		target.Object = nil // it is the manifest's, which has no UID to compare
	}
	return c.await(targets, timeout)
}

// WatchUntilReady waits for a hook.
func (c *cluster) WatchUntilReady(resources helmkube.ResourceList, timeout time.Duration) error {
	for _, target := range targetsOf(resources, hookFinished) {
		err := c.waiter(timeout).Await(c.s.ctx, target)
		// A hook that cleans up after itself may be gone before it is seen to finish. Helm counts that as success.
		if vanished := target.Verdict.State == wait.Failed && hookFinished(target.Object).State != wait.Failed; err != nil && !vanished {
			return c.note(fmt.Errorf("hook %s: %w", target.Ref, err))
		}
	}
	return nil
}

func (c *cluster) waiter(timeout time.Duration) *wait.Waiter {
	return &wait.Waiter{Client: c.s.client, Timeout: timeout, Sleep: pollInterval}
}

func (c *cluster) await(targets []*wait.Target, timeout time.Duration) error {
	if len(targets) == 0 {
		return nil
	}
	return c.note(c.waiter(timeout).Await(c.s.ctx, targets...))
}

func (c *cluster) note(err error) error {
	if c.waitFailure == nil {
		c.waitFailure = err
	}
	return err
}

func targetsOf(resources helmkube.ResourceList, rule wait.Rule) (targets []*wait.Target) {
	for _, info := range resources {
		kind := info.Mapping.GroupVersionKind
		resource := kube.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: info.Mapping.Resource.Resource, Namespaced: info.Namespaced()}
		object, _ := info.Object.(*kube.Object)
		targets = append(targets, &wait.Target{Ref: resource.Ref(info.Namespace, info.Name), Object: object, Rule: rule})
	}
	return targets
}
