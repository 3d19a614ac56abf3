package kubeadapter

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/action"
	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Kind is which of the SDK's actions an operation serves.
type Kind int

// The kinds of operation.
const (
	Install Kind = iota
	Upgrade
	Rollback
	Uninstall
)

// ServerSide has an operation write the release's objects by server-side apply.
type ServerSide struct{ ForceConflicts bool }

// Options say how one operation writes and waits.
type Options struct {
	Kind Kind
	// ThreeWay compares custom resources with their live state too, as Helm does only for built-in kinds.
	ThreeWay bool
	// ServerSide is nil for patches.
	ServerSide *ServerSide
	// LastWasApplied says that the manifest which the operation starts from was written last, by server-side apply.
	LastWasApplied bool
	// AlsoApplied are the other manifests of which the live objects may hold parts.
	AlsoApplied []string
	// Hooks are those of an operation that makes no revision.
	Hooks    []*release.Hook
	Criteria Criteria
	// AwaitEnd, if set, awaits the end of an object that is being deleted, which is then created anew.
	AwaitEnd *wait.Waiter
	// WrapLookups, if set, wraps the transport through which templates call lookup.
	WrapLookups func(http.RoundTripper) http.RoundTripper
}

// Operation is the SDK's Kubernetes client for one install, upgrade, rollback or uninstall. The SDK renders, orders the hooks and keeps
// the records, and this writes every object through reconcile. In check mode the SDK does the same, and the writes are dry runs.
type Operation struct {
	// Config is for the SDK's action.
	Config *action.Configuration

	cluster    *Cluster
	store      *records.Store
	options    Options
	reconciler *reconcile.Reconciler

	isHook map[*resource.Info]bool
	// lastBuilt is the manifest that the SDK may next ask the owners of.
	lastBuilt helmkube.ResourceList
	// deleted has the live object for each info that was deleted, and existed has each info of crds/ that was there already.
	deleted, existed sync.Map
	// hookRan says that a hook's Job or Pod, which may do anything, has come before.
	hookRan bool
	// waited says that the release's objects have been awaited.
	waited bool
	// waitFailure is the first wait that failed.
	waitFailure error
	// deleteFailure is why objects could not be built or deleted, which the SDK's uninstall only logs.
	deleteFailure error
}

// NewOperation prepares one of the SDK's actions.
func (c *Cluster) NewOperation(store *records.Store, options Options) *Operation {
	o := &Operation{
		cluster: c, store: store, options: options, isHook: map[*resource.Info]bool{},
		reconciler: reconcile.New(c.Client, reconcile.Options{FieldManager: FieldManager, Waiter: options.AwaitEnd, Ignored: c.Ignored}),
	}
	forTemplates := *c.Getter
	forTemplates.config = c.Config()
	forTemplates.config.Wrap(options.WrapLookups)
	o.Config = &action.Configuration{RESTClientGetter: &forTemplates, KubeClient: o, Releases: storage.Init(store), Log: c.log}
	return o
}

func (o *Operation) hooks() []*release.Hook {
	if revision := o.store.Attempt(); revision != nil && o.options.Hooks == nil {
		return revision.Hooks
	}
	return o.options.Hooks
}

// WithCause puts the wait that failed back into the chain of an action's error. The SDK keeps only its text.
func (o *Operation) WithCause(err error) error {
	if err == nil || o.waitFailure == nil {
		return err
	}
	return causedError{err, o.waitFailure}
}

type causedError struct {
	error
	cause error
}

func (e causedError) Unwrap() []error { return []error{e.error, e.cause} }

// DeleteFailure is the cause behind an uninstall's bare "failed to delete release".
func (o *Operation) DeleteFailure() error { return o.deleteFailure }

// IsReachable sends no request: reading the history has shown it.
func (o *Operation) IsReachable() error { return nil }

// WaitAndGetCompletedPodPhase is part of the SDK's interface, and none of its actions calls it.
func (o *Operation) WaitAndGetCompletedPodPhase(string, time.Duration) (corev1.PodPhase, error) {
	return corev1.PodUnknown, errors.ErrUnsupported
}
