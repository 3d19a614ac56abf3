package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/releaseset"
	"kubego/module_utils/helm/internal/schedule"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/review"
)

// Releases is the options of a task with many releases.
type Releases struct {
	// The releases, each with the options of `helm` but for the connection. An option that one leaves out is taken from
	// beside the list. One that it gives replaces that whole: `values` are not merged.
	Items []Item `opt:"releases,required,inherits"`
	// How many releases are worked on at once.
	Concurrency int `opt:"concurrency" default:"8"`
	// A name for the listed releases as a set. Those that an earlier run had in the set, and this one lacks, are uninstalled, by the
	// options beside the list. Nothing is if a release failed or the list is empty. The set's record is the Secret `kubego.releases.NAME`.
	PruneSet string `opt:"prune_set"`
	// The namespace of releases that name none, and of the record of `prune_set`. Without it, that record is in the one
	// namespace that all releases are in.
	Namespace string `opt:"release_namespace" aliases:"namespace"`
	Options
	Connection
}

// Item is one release of the list.
type Item struct {
	// The release's name.
	Name string `opt:"release_name,required" aliases:"name"`
	// The namespace that holds it.
	Namespace string `opt:"release_namespace,required" aliases:"namespace"`
	// The releases of the list that must be done before this one starts, each as `name` or `namespace/name`. With their `wait`, they
	// are then ready. They are uninstalled after it.
	Needs []string `opt:"needs"`
	Options
}

// ReleasesReport is what became of many releases.
type ReleasesReport struct {
	// Each listed release, in the order of the list.
	//kubego:returned unless the task failed before any release started
	//kubego:sample [{name: web, namespace: shop, outcome: changed, changed: true, change_reason: the values differ, revision: "2", chart: web-1.2.0}]
	Releases []ItemReport `json:"releases"`
	// The same for each release that `prune_set` uninstalled, or tried to.
	//kubego:returned unless the task failed before any release started
	Pruned []ItemReport `json:"pruned"`
}

// batch is the run of Releases.
type batch struct {
	*Releases
	task   *ansible.Task
	client *kube.Client
	// needs has those of the listed releases, and members has all that have work. Both go by "namespace/name".
	needs   map[string][]string
	members map[string]*member
	// deploys and removals are in the order of the plan. strays are the removals that prune_set adds.
	deploys, removals, strays []string
	// set is nil without prune_set.
	set *releaseset.Set
}

// Converge checks all releases and loads their charts. It then installs and upgrades them, and last uninstalls.
func (r *Releases) Converge(ctx context.Context, task *ansible.Task) (*ReleasesReport, error) {
	b := &batch{Releases: r, task: task, members: map[string]*member{}}
	if err := b.prepare(ctx); err != nil {
		return nil, err
	}
	recordLate, err := b.recordEarly(ctx)
	if err != nil {
		return nil, err
	}
	b.runAll(ctx, b.deploys, b.needs)
	if err = recordLate(); err == nil {
		err = b.remove(ctx)
	}
	return b.report(), errors.Join(b.failure(), err)
}

// prepare does all that may fail before the first write.
func (b *batch) prepare(ctx context.Context) (err error) {
	if b.Concurrency < 1 {
		return fmt.Errorf("concurrency must be at least 1, got %d", b.Concurrency)
	}
	if b.needs, err = resolveNeeds(b.Items); err != nil {
		return err
	}
	var listed []string
	for _, item := range b.Items {
		if listed = append(listed, item.id()); item.isAbsent() {
			b.removals = append(b.removals, item.id())
		}
	}
	if b.deploys, err = schedule.Order(listed, b.needs); err != nil {
		return err
	}
	b.deploys = slices.DeleteFunc(b.deploys, func(id string) bool { return slices.Contains(b.removals, id) })
	if b.client, err = b.connect(b.task); err != nil {
		return err
	}
	if err := b.openSet(ctx); err != nil {
		return err
	}
	if b.removals, err = schedule.Order(b.removals, schedule.Reverse(b.removals, b.needs)); err != nil {
		return err
	}
	if err := b.addMembers(listed); err != nil {
		return err
	}
	if err := b.loadCharts(ctx); err != nil {
		return err
	}
	return b.refuseProtected(ctx)
}

// refuseProtected fails if a release that is listed as absent has a protected object. In its turn, its dependents would be gone.
// Any other failure is left for that turn.
func (b *batch) refuseProtected(ctx context.Context) error {
	listed := slices.DeleteFunc(slices.Clone(b.removals), b.isStray)
	refusals := make([]error, len(listed))
	parallel.Each(len(listed), b.Concurrency, func(i int) bool {
		m := b.members[listed[i]]
		// The release's own client must not look up kinds before the releases ahead of it have run.
		r := m.Release
		r.client = b.client.For(m.task)
		if err := r.checkUninstall(ctx, m.task, m.deployment.Pace); reconcile.IsProtectedError(err) {
			refusals[i] = err
		}
		return true
	})
	return errors.Join(refusals...)
}

// remove uninstalls, dependents first, unless a release has failed: that one may still need what was to go.
func (b *batch) remove(ctx context.Context) error {
	dependents := schedule.Reverse(b.removals, b.needs)
	// Pruning comes last, but for what must go before a listed release.
	isListed := func(id string) bool { return !b.isStray(id) && slices.Contains(b.removals, id) }
	var phases [2][]string
	for _, id := range b.removals {
		if isListed(id) || slices.ContainsFunc(schedule.AllNeeds(id, b.needs), isListed) {
			phases[0] = append(phases[0], id)
		} else {
			phases[1] = append(phases[1], id)
		}
	}
	for _, phase := range phases {
		if b.failure() == nil {
			b.runAll(ctx, phase, dependents)
			continue
		}
		for _, id := range phase {
			b.members[id].skipped = "nothing is uninstalled after a failure"
		}
	}
	return b.forgetRemoved(ctx)
}

// runAll runs each release once those that it comes after are done.
//
// A preview compares releases side by side too, but makes its dry runs in order. Each then sees all earlier ones, so that the
// plan does not depend on timing.
func (b *batch) runAll(ctx context.Context, order []string, after map[string][]string) {
	schedule.Run(order, after, b.Concurrency, b.task.CheckMode, func(id string) {
		m := b.members[id]
		defer close(m.done)
		if b.task.CheckMode {
			for _, earlier := range order[:slices.Index(order, id)] {
				m.earlier = append(m.earlier, b.members[earlier].done)
			}
		}
		for _, other := range after[id] {
			if before := b.members[other]; before.kept && b.isStray(id) {
				m.keep("release " + other + " needs it")
				return
			} else if !before.succeeded() {
				m.skipped = fmt.Sprintf("it comes after release %s, which did not succeed", other)
				return
			}
		}
		for _, other := range schedule.AllNeeds(id, after) {
			review.Of(m.task).Follow(review.Of(b.members[other].task))
		}
		if !m.absent {
			for _, other := range after[id] {
				m.needs = append(m.needs, b.members[other])
			}
		}
		m.ready = sync.OnceValue(func() error { return m.awaitReady(ctx) })
		m.run(ctx)
	})
}

func (b *batch) report() *ReleasesReport {
	report := &ReleasesReport{Releases: []ItemReport{}, Pruned: []ItemReport{}}
	for _, item := range b.Items {
		report.Releases = append(report.Releases, b.members[item.id()].result())
	}
	for _, id := range b.removals {
		if m := b.members[id]; b.isStray(id) && (m.err != nil || m.task.Changed()) {
			report.Pruned = append(report.Pruned, m.result())
		}
	}
	return report
}

// failure has the error of each release that failed, and names those that were skipped.
func (b *batch) failure() error {
	var errs []error
	var skipped []string
	for _, id := range slices.Concat(b.deploys, b.removals) {
		if m := b.members[id]; m.err != nil {
			errs = append(errs, m.err)
		} else if m.skipped != "" {
			skipped = append(skipped, id)
		}
	}
	if skipped != nil {
		errs = append(errs, fmt.Errorf("skipped: %s", joinIDs(skipped)))
	}
	return errors.Join(errs...)
}
