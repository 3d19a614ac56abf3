package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	helmkube "helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/leaves"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// Release is the options that name a release and its cluster.
type Release struct {
	// The release's name.
	ReleaseName string `opt:"release_name,required" aliases:"name"`
	// The namespace that holds it.
	ReleaseNamespace string `opt:"release_namespace,required" aliases:"namespace"`
	Connection
}

// session is one task's work on one release.
type session struct {
	// ctx is a field because the SDK passes none to the code that it calls back.
	ctx             context.Context
	task            *ansible.Task
	client          *kube.Client
	clients         *clients
	config          *action.Configuration
	cluster         *cluster
	records         *records
	name, namespace string
	secrecy         discretion
}

// with runs work in a session, and keeps what that has learnt of values out of its messages.
func (r Release) with(ctx context.Context, task *ansible.Task, work func(*session) error) (err error) {
	if err := chartutil.ValidateReleaseName(r.ReleaseName); err != nil {
		return fmt.Errorf("release name %q: %w", r.ReleaseName, err)
	}
	s := &session{ctx: ctx, task: task, name: r.ReleaseName}
	if s.client, err = r.connect(task); err != nil {
		return err
	}
	s.namespace = cmp.Or(r.ReleaseNamespace, s.client.Namespace)
	if err := s.open(); err != nil {
		return err
	}
	s.secrecy.allow(s.name, s.namespace)
	defer func() {
		if s.secrecy.apply(task); err != nil {
			err = &failure{fmt.Errorf("release %s/%s: %w", s.namespace, s.name, err), s.details(err)}
		}
	}()
	return work(s)
}

func (s *session) open() (err error) {
	s.records = &records{}
	// Once a write to the release's records has begun, a signal must not keep its outcome from being recorded.
	storage, err := newClients(transport{s.task, s.client, func() context.Context {
		if s.records.written {
			return ansible.Outlast(s.ctx, recordGrace)
		}
		return s.ctx
	}})
	if err != nil {
		return err
	}
	if s.clients, err = newClients(transport{s.task, s.client, func() context.Context { return s.ctx }}); err != nil {
		return err
	}
	s.config = &action.Configuration{}
	driver, err := s.storageDriver()
	if err == nil {
		err = s.config.Init(storage, s.namespace, driver, s.log)
	}
	if err != nil {
		return fmt.Errorf("HELM_DRIVER: %w", err)
	}
	s.records.Driver, s.config.Releases.Driver = s.config.Releases.Driver, s.records
	sdk := helmkube.New(s.clients)
	sdk.Namespace, sdk.Log = s.namespace, s.log
	s.cluster = &cluster{Interface: sdk, sdk: sdk, s: s}
	s.config.RESTClientGetter, s.config.KubeClient = s.clients, s.cluster
	return nil
}

// recordGrace leaves time, before the module must stop, to mark a revision whose request hangs as failed.
const recordGrace = 5 * time.Second

// log passes on the failures that the SDK only logs. It goes by the format, which holds no data.
func (s *session) log(format string, args ...any) {
	if slices.ContainsFunc(args, func(arg any) bool { err, _ := arg.(error); return apierrors.IsNotFound(err) }) {
		return
	}
	for _, prefix := range []string{"Failed to delete %q", "Unable to get obj", "uninstall: Failed to store", "warning: Failed to update release"} {
		if strings.HasPrefix(format, prefix) {
			s.task.Warn(format, args...)
		}
	}
}

// failure carries the result's keys past the SDK, which turns most errors into text.
type failure struct {
	error
	fields map[string]any
}

func (f *failure) Unwrap() error { return f.error }

func (f *failure) ResultFields() map[string]any { return f.fields }

func (s *session) details(err error) map[string]any {
	fields := map[string]any{}
	var refused apierrors.APIStatus
	if errors.As(err, &refused) && refused.Status().Reason != "" {
		fields["reason"] = http.StatusText(int(refused.Status().Code))
	}
	if unready, ok := errors.AsType[*wait.Error](s.cluster.waitFailure); ok {
		fields["diagnostics"] = leaves.Map(asStored(unready.ResultFields())["diagnostics"], func(at leaves.Path, leaf any) any {
			if words, ok := leaf.(string); ok && slices.Contains([]string{"reason", "message", "events"}, at.Key()) {
				return s.task.Scrub(words)
			}
			return leaf
		})
	}
	return fields
}
