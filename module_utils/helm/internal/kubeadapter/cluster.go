// Package kubeadapter connects the Helm SDK to a cluster through kube.Client, and replaces its waits with ours.
package kubeadapter

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/mask"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/redact"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Cluster is a task's connection in the forms that the SDK wants. Discovery stays in memory, and happens when first needed.
type Cluster struct {
	// ctx is a field because the SDK passes none to the code that it calls back.
	ctx context.Context
	*Getter
	Target
	// objects has a func() state for each object at each version. Each is read once, until a wait or a hook has given others time to write.
	objects *sync.Map
	changes *changeList
}

// Target is the release that a task works on.
type Target struct {
	Task            *ansible.Task
	Client          *kube.Client
	Name, Namespace string
	// NamespaceTask, if set, lists what the releases of a namespace share: the namespace itself, and the key of restart_on_config.
	// Of releases that run side by side any may get to make those, and their place in the list must not depend on which.
	NamespaceTask *ansible.Task
	// Redactor learns of the objects that pass through.
	Redactor *redact.Redactor
	// Mask hides values in the objects' diffs.
	Mask *mask.Mask
	// Waits holds wait_fail_fast and log_lines, which apply to every wait and hook.
	Waits wait.Options
	// Recorder, if set, gets the pods and logs of every hook.
	Recorder *podlog.Recorder
	// Spared are the objects that the release must not delete when its manifest drops them.
	Spared []kube.Ref
	// SparesCRDs is for a rollback. Its target may have had a CRD in a subchart's crds/, of which
	// the record holds nothing, and deleting a CRD deletes all objects of its kind.
	SparesCRDs bool
	// RestartOnConfig has each workload stamped as it is written.
	RestartOnConfig bool
	// Ignored are the fields that every write leaves to others.
	Ignored reconcile.Ignored
}

// spares reports whether an object must not be deleted, at any version.
func (t Target) spares(ref kube.Ref) bool {
	return t.SparesCRDs && ref.IsCRD() ||
		slices.ContainsFunc(t.Spared, func(spared kube.Ref) bool { return KeyOf(spared) == KeyOf(ref) })
}

// Connect sends no request. All later ones end with ctx.
func (t Target) Connect(ctx context.Context) (*Cluster, error) {
	getter, err := t.newGetter(func() context.Context { return ctx })
	if err != nil {
		return nil, err
	}
	return &Cluster{ctx: ctx, Getter: getter, Target: t, objects: &sync.Map{}, changes: &changeList{byKey: map[string]*objectChange{}}}, nil
}

// Reconnect is Connect for more work in the same task. It reads all objects anew, and lists its changes together with those so far.
func (c *Cluster) Reconnect(ctx context.Context) (*Cluster, error) {
	next, err := c.Connect(ctx)
	if err == nil {
		next.changes = c.changes
	}
	return next, err
}

// BelongsToAnother reports whether a live object is marked as another release's.
func (t Target) BelongsToAnother(live *kube.Object) bool {
	owner := manifests.ReleaseOf(live)
	return owner != "" && owner != t.Namespace+"/"+t.Name
}

// WithReleaseMetadata returns an object of the manifest as Helm sends it.
func (t Target) WithReleaseMetadata(object *kube.Object) *kube.Object {
	return &kube.Object{Object: valuemap.Overlay(object.Object, map[string]any{"metadata": map[string]any{
		"labels":      map[string]any{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": map[string]any{manifests.ReleaseNameAnnotation: t.Name, manifests.ReleaseNamespaceAnnotation: t.Namespace},
	}})}
}

// OpenStore connects to the release's records.
func (t Target) OpenStore(ctx context.Context) (*records.Store, error) { return t.openStore(ctx, nil) }

// openStore passes the store's requests through narrow, unless that is nil.
func (t Target) openStore(ctx context.Context, narrow func(http.RoundTripper) http.RoundTripper) (*records.Store, error) {
	// A dry run of a record would only send all of the release once more. The store clears its writes with a reviewed plan itself.
	store, err := records.Open(kube.OutsidePlan(preview.Opaque(ctx)), t.Task, t.Namespace, t.Name, func(driverName string, requestContext func() context.Context, wrap func(http.RoundTripper) http.RoundTripper) (driver.Driver, error) {
		getter, err := t.newGetter(requestContext)
		if err != nil {
			return nil, err
		}
		getter.config.Wrap(wrap)
		getter.config.Wrap(narrow)
		config := &action.Configuration{}
		if err := config.Init(getter, t.Namespace, driverName, t.log); err != nil {
			return nil, err
		}
		return config.Releases.Driver, nil
	})
	if err == nil {
		store.Cluster = t.Client.Cluster()
	}
	return store, err
}

// CheckRealRecords is kube.Client.CheckReal for the release's records, whichever of the two kinds holds them.
func (t Target) CheckRealRecords() {
	for _, kind := range []kube.Resource{kube.Secrets, kube.ConfigMaps} {
		t.Client.CheckReal(kind.Ref(t.Namespace, ""), "owner=helm", "name="+t.Name)
	}
}

// Reconciler writes the release's objects under Helm's name.
func (t Target) Reconciler() *reconcile.Reconciler {
	return reconcile.New(t.Client, reconcile.Options{FieldManager: FieldManager, Ignored: t.Ignored})
}

// RefOf says where an object of the release lives. For an unknown kind it still gives a name for messages.
func (t Target) RefOf(ctx context.Context, object *kube.Object) (kube.Ref, error) {
	resource, err := t.Client.Find(ctx, object.GetAPIVersion(), object.GetKind())
	if err != nil {
		resource = kube.Resource{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespaced: true}
	}
	if object.GetNamespace() != "" {
		return resource.RefOf(object), err
	}
	return resource.Ref(t.Namespace, object.GetName()), err
}

// log passes on the failures that the SDK only logs. It goes by the format, which holds no data.
func (t Target) log(format string, args ...any) {
	if slices.ContainsFunc(args, func(arg any) bool { err, _ := arg.(error); return apierrors.IsNotFound(err) }) {
		return
	}
	for _, prefix := range []string{"uninstall: Failed to store", "warning: Failed to update release"} {
		if strings.HasPrefix(format, prefix) {
			t.Task.Warn(format, args...)
		}
	}
}

// Capabilities returns what templates see in .Capabilities. It asks the cluster only for the parts that are wanted.
func (c *Cluster) Capabilities(version, apis bool) (*chartutil.Capabilities, error) {
	caps := chartutil.DefaultCapabilities.Copy()
	if version {
		info, err := c.discovery.ServerVersion()
		if err != nil {
			return nil, err
		}
		caps.KubeVersion = chartutil.KubeVersion{Version: info.GitVersion, Major: info.Major, Minor: info.Minor}
	}
	var err error
	if apis {
		caps.APIVersions, err = action.GetVersionSet(c.discovery)
	}
	return caps, err
}

// servedTimeout is how long a CRD's kind may take to be served once the CRD is established.
const servedTimeout = 10 * time.Second

// AwaitServed waits until discovery lists the kinds of the CRDs among the targets. Templates, the SDK and a repair
// go by that list. If it lags for long, they report the kind that they miss.
func (c *Cluster) AwaitServed(targets []*wait.Target) error {
	for _, target := range targets {
		crd := kube.ReadCRD(target.Object)
		if crd == nil {
			continue
		}
		for _, served := range crd.Served {
			err := c.Client.AwaitServed(c.ctx, served.APIVersion(), served.Plural, servedTimeout)
			if _, late := errors.AsType[*kube.NotServedError](err); err != nil && !late {
				return err
			}
		}
		c.discovery.CachedDiscoveryInterface.Invalidate()
	}
	return nil
}

const pollInterval = 2 * time.Second

// Await waits until the targets meet their rules.
func (c *Cluster) Await(targets []*wait.Target, timeout time.Duration) error {
	if len(targets) == 0 {
		return nil
	}
	// A hook or a controller may write meanwhile.
	if !c.Client.IsDryRun() {
		defer c.objects.Clear()
	}
	waiter, err := c.Waiter(timeout)
	if err != nil {
		return err
	}
	return waiter.Await(c.ctx, targets...)
}

// Waiter returns one with the task's options for waits.
func (t Target) Waiter(timeout time.Duration) (*wait.Waiter, error) {
	waiter, err := t.Waits.Waiter(t.Task, t.Client)
	if err == nil {
		waiter.Timeout, waiter.Sleep, waiter.Recorder = timeout, pollInterval, t.Recorder
	}
	return waiter, err
}
