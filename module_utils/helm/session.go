package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/mask"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/redact"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/internal/leaves"
	"kubego/module_utils/kube"
	"kubego/module_utils/review"
	"kubego/module_utils/wait"
)

// Release is the options that name a release and its cluster.
type Release struct {
	// The release's name.
	ReleaseName string `opt:"release_name,required" aliases:"name"`
	// The namespace that holds it.
	ReleaseNamespace string `opt:"release_namespace,required" aliases:"namespace"`
	Connection

	// mask is set by Hide.
	mask *mask.Mask
	// The rest is set for one of a task's many releases. See kubeadapter.Target for namespaceTask.
	client        *kube.Client
	namespaceTask *ansible.Task
	// earlier are closed when the releases are done whose dry runs must come before this one's.
	earlier []chan struct{}
	// onlyInSet, unless empty, is the ID of the prune_set that the release must be in to be uninstalled.
	onlyInSet string
}

// session is one task's access to one release: its objects through the cluster, and its records through the store.
type session struct {
	*kubeadapter.Cluster
	store *records.Store
}

// withSession runs work, names the release in its error, and keeps the release's values out of its messages.
func (r Release) withSession(ctx context.Context, task *ansible.Task, work func(session) error) error {
	s, err := r.openSession(ctx, task)
	if err != nil {
		return err
	}
	task.ConcealInProgress(s.Redactor.Apply)
	// This runs after a panic too.
	defer s.Redactor.Apply(task)
	if err := work(s); err != nil {
		return &failure{fmt.Errorf("release %s/%s: %w", s.Namespace, s.Name, err), task}
	}
	return nil
}

func (r Release) openSession(ctx context.Context, task *ansible.Task) (s session, err error) {
	if err := chartutil.ValidateReleaseName(r.ReleaseName); err != nil {
		return s, fmt.Errorf("release name %q: %w", r.ReleaseName, err)
	}
	client := r.client
	if client == nil {
		if client, err = r.connect(task); err != nil {
			return s, err
		}
	}
	target := kubeadapter.Target{Task: task, Client: client, Name: r.ReleaseName, Namespace: cmp.Or(r.ReleaseNamespace, client.Namespace), Redactor: &redact.Redactor{}}
	target.Mask, target.NamespaceTask = cmp.Or(r.mask, &mask.Mask{}), r.namespaceTask
	client.Hide(target.Mask.Fields())
	review.Of(task).ForRelease(target.Mask.Text)
	target.Redactor.Allow(target.Name, target.Namespace)
	if s.Cluster, err = target.Connect(ctx); err != nil {
		return s, err
	}
	s.store, err = target.OpenStore(ctx)
	return s, err
}

// awaitTurn comes before the first write.
func (r Release) awaitTurn() {
	for _, done := range r.earlier {
		<-done
	}
}

// setPace checks the options for waits, before anything is written.
func (s session) setPace(pace Pace) error {
	s.Waits = wait.Options{WaitFailFast: pace.FailFast, LogLines: pace.LogLines}
	_, err := s.Waits.Waiter(s.Task, s.Client)
	return err
}

// showProgress says what is being done to the release, until end is called. A wait within that speaks for itself.
func (s session) showProgress(doing string) (end func()) {
	return s.Task.Progress(0, func(context.Context) string { return fmt.Sprintf("release %s/%s: %s", s.Namespace, s.Name, doing) })
}

// failure adds the result's keys to an error.
type failure struct {
	error
	task *ansible.Task
}

func (f *failure) Unwrap() error { return f.error }

func (f *failure) ResultFields() map[string]any {
	fields := map[string]any{}
	var refused apierrors.APIStatus
	if errors.As(f.error, &refused) && refused.Status().Reason != "" {
		fields["reason"] = http.StatusText(int(refused.Status().Code))
	}
	if unready, ok := errors.AsType[*wait.Error](f.error); ok {
		fields["diagnostics"] = leaves.Map(valuemap.AsStored(unready.ResultFields())["diagnostics"], func(at leaves.Path, leaf any) any {
			if words, ok := leaf.(string); ok && slices.Contains([]string{"reason", "message", "events"}, at.Key()) {
				return f.task.Scrub(words)
			}
			return leaf
		})
	}
	return fields
}
