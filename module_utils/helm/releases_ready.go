package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// errNeedsFirst ends a release's run before its first write, so that its needs can be awaited.
var errNeedsFirst = errors.New("its needs must be awaited first")

// runAfterNeeds runs a release. A need that this task has deployed is ready by now. One that it has left as it was may not be, and
// is awaited only if the release has something to write, so that a run with nothing to do waits for nothing.
func (m *member) runAfterNeeds(ctx context.Context) (*Report, error) {
	unchecked := slices.DeleteFunc(slices.Clone(m.needs), func(need *member) bool {
		return need.task.CheckMode || !need.deployment.waits() || need.report.madeRevision
	})
	m.deployment.needsFirst = len(unchecked) > 0
	report, err := m.request.run(ctx)
	if !errors.Is(err, errNeedsFirst) {
		return report, err
	}
	for _, need := range unchecked {
		if err := need.ready(); err != nil {
			return &Report{}, fmt.Errorf("release %s/%s needs one that is not ready: %w", m.ReleaseNamespace, m.ReleaseName, scrubbed{err, need.task})
		}
	}
	// What was read before a wait is too old to act on.
	m.deployment.needsFirst = false
	return m.request.run(ctx)
}

// scrubbed is another release's error, whose values only that release's task knows.
type scrubbed struct {
	cause error
	task  *ansible.Task
}

func (s scrubbed) Error() string { return s.task.Scrub(s.cause.Error()) }

func (s scrubbed) Unwrap() error { return s.cause }

// awaitReady waits for the objects of a release that has got no revision.
func (m *member) awaitReady(ctx context.Context) error {
	d := m.deployment
	return m.withSession(ctx, m.task, func(s session) error {
		if err := s.setPace(d.Pace); err != nil {
			return err
		}
		criteria, err := s.NewCriteria(d.WaitFor, d.WaitStrategy)
		if err != nil {
			return err
		}
		targets, err := s.liveTargets(ctx, kubeadapter.Readiness(d.WaitForJobs))
		if err != nil {
			return err
		}
		return s.Await(criteria.Apply(targets), d.Timeout)
	})
}

// liveTargets leaves out an object that is gone, as a finished Job may be, since no wait brings it back.
func (s session) liveTargets(ctx context.Context, rule wait.Rule) (targets []*wait.Target, err error) {
	history, err := s.store.Read()
	if err != nil {
		return nil, err
	} else if !history.Installed() {
		return nil, errors.New("it has just been uninstalled")
	}
	objects, err := manifests.Parse(history[0].Manifest)
	if err != nil {
		return nil, err
	}
	refs := make([]kube.Ref, len(objects))
	for i, object := range objects {
		if refs[i], err = s.RefOf(ctx, object); err != nil {
			return nil, err
		}
	}
	s.ReadAll(refs)
	for _, ref := range refs {
		live, err := s.Live(ref)
		if err != nil {
			return nil, err
		} else if live != nil && !s.BelongsToAnother(live) {
			targets = append(targets, &wait.Target{Ref: ref, Object: live, Rule: rule})
		}
	}
	return targets, nil
}
