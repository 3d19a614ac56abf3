package kubeadapter

import (
	"errors"
	"net/http"
	"sync"

	"helm.sh/helm/v3/pkg/action"
	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/storage"

	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/kube"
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

// Options say how one operation writes and waits.
type Options struct {
	Kind Kind
	// ThreeWay compares custom resources with their live state too, as Helm does only for built-in kinds.
	ThreeWay bool
	// ServerSide is nil for the SDK's own patches.
	ServerSide *ServerSide
	Criteria   Criteria
	// ComingKinds are those that the chart's crds/ would have added, were this not check mode.
	ComingKinds []kube.Resource
	// WrapLookups, if set, wraps the transport through which templates call lookup.
	WrapLookups func(http.RoundTripper) http.RoundTripper
}

// Operation is the SDK's Kubernetes client for one install, upgrade, rollback or uninstall.
type Operation struct {
	helmkube.Interface
	// Config is for the SDK's action.
	Config *action.Configuration

	cluster    *Cluster
	store      *records.Store
	options    Options
	helmClient *helmkube.Client
	// waitFailure is the first wait that failed.
	waitFailure error
	// deleteFailure is why objects could not be built or deleted, which the SDK's uninstall only logs.
	deleteFailure error
}

// NewOperation prepares one of the SDK's actions.
func (c *Cluster) NewOperation(store *records.Store, options Options) *Operation {
	if options.ServerSide != nil && options.Kind == Upgrade {
		options.ServerSide.upgraded = &sync.Map{}
	}
	helmClient := helmkube.New(c.Getter)
	helmClient.Namespace, helmClient.Log = c.Namespace, c.log
	o := &Operation{Interface: helmClient, cluster: c, store: store, options: options, helmClient: helmClient}
	forTemplates := *c.Getter
	forTemplates.config = c.Config()
	forTemplates.config.Wrap(options.WrapLookups)
	o.Config = &action.Configuration{RESTClientGetter: &forTemplates, KubeClient: o, Releases: storage.Init(store), Log: c.log}
	return o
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

// Create creates objects. Unlike the SDK it accepts none, which is what Build leaves of a hook whose kind is gone.
func (o *Operation) Create(resources helmkube.ResourceList) (*helmkube.Result, error) {
	if len(resources) == 0 {
		return &helmkube.Result{}, nil
	}
	if o.appliesAll(resources) {
		return o.applyInOrder(nil, resources)
	}
	return o.helmClient.Create(resources)
}

// Delete deletes objects, and does not wait. Like Create, it accepts none.
func (o *Operation) Delete(resources helmkube.ResourceList) (*helmkube.Result, []error) {
	if len(resources) == 0 {
		return &helmkube.Result{}, nil
	}
	result, errs := o.helmClient.Delete(resources)
	o.deleteFailure = errors.Join(errs...)
	return result, errs
}
