package helm

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/review"
)

// ItemReport is what became of one of many releases. It has no values, since Ansible prints all of a failed result.
type ItemReport struct {
	// The release's name.
	Name string `json:"name"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// `ok`, `changed`, `failed` or `skipped`.
	Outcome itemOutcome `json:"outcome"`
	// Whether anything was written, which may be so after a failure too.
	Changed bool `json:"changed"`
	// Why the task changed it, such as `the values differ`.
	//kubego:returned when changed
	ChangeReason string `json:"change_reason,omitempty"`
	// The number of its newest revision, as text.
	//kubego:returned when it is ok or changed, and has a revision
	Revision string `json:"revision,omitempty"`
	// That revision's chart and version, joined by a hyphen.
	//kubego:returned with `revision`
	Chart string `json:"chart,omitempty"`
	// The objects that `repair_drift` found edited or deleted.
	//kubego:returned when there are any
	Drifted []string `json:"drifted,omitempty"`
	// The names of the CRDs that `upgrade_crds` created or updated.
	//kubego:returned when there are any
	UpgradedCRDs []string `json:"upgraded_crds,omitempty"`
	// Why it failed, or was skipped.
	//kubego:returned when failed or skipped
	Msg string `json:"msg,omitempty"`
	// What kept its objects from being ready, as `helm` returns it.
	//kubego:returned when a wait failed
	Diagnostics any `json:"diagnostics,omitempty"`
}

type itemOutcome string

const (
	itemOK      itemOutcome = "ok"
	itemChanged itemOutcome = "changed"
	itemFailed  itemOutcome = "failed"
	itemSkipped itemOutcome = "skipped"
)

// member is one release of a batch. Its task is a part of the batch's, so it has its own changes, masks and progress.
type member struct {
	*request
	// done is closed once the rest is set.
	done   chan struct{}
	report Report
	// err is masked.
	err         error
	diagnostics any
	// skipped says why it did not run.
	skipped string
	// kept says that prune_set has left it installed, and in the set.
	kept bool
	// needs are set for a release that is deployed.
	needs []*member
	// ready is awaitReady, which runs once for all dependents.
	ready func() error
}

// addMembers checks each release's options. The order in which it makes the parts is that of the plan.
func (b *batch) addMembers(listed []string) error {
	var errs []error
	namespaces := map[string]*ansible.Task{}
	for _, id := range slices.Concat(b.deploys, b.removals) {
		namespace, name, _ := strings.Cut(id, "/")
		if namespaces[namespace] == nil {
			namespaces[namespace] = b.task.Part("namespace " + namespace)
		}
		r := Release{ReleaseName: name, ReleaseNamespace: namespace, Connection: b.Connection, namespaceTask: namespaces[namespace]}
		var part *ansible.Task
		options := b.Options
		if i := slices.Index(listed, id); i >= 0 {
			part, options = b.task.ItemPart("release "+id, "releases", i), b.Items[i].Options
		} else {
			part, options.ReleaseState, r.onlyInSet = b.task.Part("release "+id), "absent", b.set.ID
		}
		r.client = b.client.For(part)
		wanted, err := r.newRequest(part, options)
		if err != nil {
			errs = append(errs, fmt.Errorf("release %s: %w", id, err))
			continue
		}
		if b.set != nil {
			wanted.deployment.set = b.set.ID
		}
		b.members[id] = &member{request: wanted, done: make(chan struct{})}
	}
	return errors.Join(errs...)
}

func (m *member) run(ctx context.Context) {
	if ctx.Err() != nil {
		m.skipped = "the task was interrupted"
		return
	}
	// The other releases must get to finish, or their revisions would stay pending.
	defer func() {
		if cause := recover(); cause != nil {
			m.fail(fmt.Errorf("release %s/%s: internal error, please report it: %v\n%s", m.ReleaseNamespace, m.ReleaseName, cause, debug.Stack()))
		}
	}()
	report, err := m.runAfterNeeds(ctx)
	m.report = *report
	// The SDK may have dropped a refusal.
	if check := review.Of(m.task); check != nil && err == nil {
		err = check.Failure()
	}
	switch refused := reconcile.IsProtectedError(err) || errors.Is(err, kubeadapter.ErrShared); {
	case refused && m.onlyInSet != "" && !m.task.Changed():
		m.keep(strings.TrimPrefix(err.Error(), fmt.Sprintf("release %s/%s: ", m.ReleaseNamespace, m.ReleaseName)))
	case err != nil:
		m.fail(err)
	}
}

func (m *member) keep(reason string) {
	m.kept = true
	m.task.Warn("Release %s/%s is not pruned: %s.", m.ReleaseNamespace, m.ReleaseName, reason)
}

func (m *member) fail(err error) {
	m.err = errors.New(m.task.Scrub(err.Error()))
	if detailed, ok := errors.AsType[ansible.Detailed](err); ok {
		m.diagnostics = detailed.ResultFields()["diagnostics"]
	}
}

func (m *member) succeeded() bool { return m.err == nil && m.skipped == "" }

func (m *member) result() ItemReport {
	out := ItemReport{
		Name: m.ReleaseName, Namespace: m.ReleaseNamespace, Outcome: itemOK, Changed: m.task.Changed(),
		ChangeReason: m.report.ChangeReason, Drifted: m.report.Drifted, UpgradedCRDs: m.report.UpgradedCRDs, Diagnostics: m.diagnostics,
	}
	switch {
	case m.err != nil:
		out.Outcome, out.Msg = itemFailed, m.err.Error()
	case m.skipped != "":
		out.Outcome, out.Msg = itemSkipped, m.skipped
	case out.Changed:
		out.Outcome = itemChanged
	}
	if status := m.report.Status; status != nil {
		out.Revision, out.Chart = status.Revision, status.Chart
	}
	return out
}
