package k8s

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"kubego/module_utils/kube"
)

const (
	// servedTimeout bounds the wait for a CRD that a later document needs.
	servedTimeout = time.Minute
	// finalTimeout bounds the wait for the others at the end of the task. A cluster with several API
	// servers holds a new CRD back for five seconds.
	finalTimeout = 10 * time.Second
)

// crd is the kind that a CustomResourceDefinition declares.
type crd struct {
	*kube.CRD
	// served has the API versions that have been waited for.
	served []string
	mu     sync.Mutex
}

// crdIn returns nil for an object that is not a CRD.
func crdIn(object *kube.Object) *crd {
	if declared := kube.ReadCRD(object); declared != nil {
		return &crd{CRD: declared}
	}
	return nil
}

func crdsIn(steps []*step) (crds []*crd) {
	for _, s := range steps {
		if declared := crdIn(s.object); declared != nil {
			crds = append(crds, declared)
		}
	}
	return crds
}

// keys are what kindKey gives for an object of this kind.
func (c *crd) keys() []string {
	return []string{strings.ToLower(c.Kind) + "." + c.Group, c.Plural + "." + c.Group}
}

func (c *crd) declares(object *kube.Object) bool {
	_, served := c.Schemas[object.GetAPIVersion()]
	return served && slices.Contains(c.keys(), kindKey(object))
}

// declaring returns the CRD of an object's kind, or nil.
func declaring(crds []*crd, object *kube.Object) *crd {
	if i := slices.IndexFunc(crds, func(c *crd) bool { return c.declares(object) }); i >= 0 {
		return crds[i]
	}
	return nil
}

// awaitServed asks the server only once for all the objects of an API version.
func (c *crd) awaitServed(ctx context.Context, client *kube.Client, apiVersion string, timeout time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.served, apiVersion) {
		return nil
	}
	err := client.AwaitServed(ctx, apiVersion, c.Plural, timeout)
	if err == nil {
		c.served = append(c.served, apiVersion)
	}
	return err
}

// awaitChangedCRDs lets the next task, which starts within milliseconds, use the CRDs of this one.
func (w *writer) awaitChangedCRDs(ctx context.Context) {
	deadline := time.Now().Add(finalTimeout)
	for _, changed := range w.changedCRDs {
		if len(changed.Served) == 0 {
			continue
		}
		if err := changed.awaitServed(ctx, w.client, changed.Served[0].APIVersion(), time.Until(deadline)); err != nil {
			w.task.Warn("CustomResourceDefinition %s.%s is not served yet; its status.conditions say why.", changed.Plural, changed.Group)
		}
	}
	w.changedCRDs = nil
}
