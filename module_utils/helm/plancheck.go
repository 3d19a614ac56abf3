package helm

import (
	"context"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/kube"
	"kubego/module_utils/review"
)

// rehearsed runs work. Under a reviewed plan it first runs it as in check mode, so that a refusal of any object or hook
// comes before the first write, and leaves no revision. What the rehearsal puts in the report is dropped.
func rehearsed[Report any](ctx context.Context, s session, report *Report, work func(session) error) error {
	s.CheckRealRecords()
	if check := review.Of(s.Task); !check.Holds() || check.Exempt() || s.Task.CheckMode {
		return work(s)
	}
	saved := *report
	err := s.Client.Rehearse(func(dry *kube.Client) (err error) {
		target, rehearsal := s.Target, session{}
		target.Client, target.NamespaceTask = dry, nil
		if rehearsal.Cluster, err = target.Connect(ctx); err != nil {
			return err
		}
		if rehearsal.store, err = target.OpenStore(ctx); err != nil {
			return err
		}
		return work(rehearsal)
	})
	if *report = saved; err != nil {
		return err
	}
	return work(s)
}

func withRehearsedSession[Report any](ctx context.Context, r Release, task *ansible.Task, report *Report, work func(session) error) error {
	return r.withSession(ctx, task, func(s session) error { return rehearsed(ctx, s, report, work) })
}

// noteRandomParts tells a plan's file which parts of a revision's objects come from chance or the clock.
func (e executor) noteRandomParts(ctx context.Context, revision *release.Release, operation *kubeadapter.Operation) {
	if check := review.Of(e.Task); check.Records() {
		for _, versions := range e.desired.Variants(ctx, revision, operation.Config.Capabilities, e.Config(), check.Varied) {
			check.Samples(versions)
		}
	}
}
