package helm

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/drift"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// dryRun sends the objects of a predicted revision to the server. The SDK's own dry run only renders them.
type dryRun struct {
	executor
	reconciler *reconcile.Reconciler
	// previous has the objects of the revision before, by objectKey.
	previous map[string]*kube.Object
	// created is what the release itself would create: its namespace, CRDs, hooks and objects.
	created []kube.Ref
	// changedKinds are those whose CRD the release would create or change.
	changedKinds map[string]bool
	// hookRunsFirst says that a hook's Job or Pod, which may do anything, comes before the objects.
	hookRunsFirst bool
}

// trial is the dry run of one object.
type trial struct {
	object *kube.Object
	isHook bool
	ref    kube.Ref
	isNew  bool
	err    error
}

// askServer returns the first refusal that a real run would meet too. Without one, it tells later tasks of the revision.
func (e executor) askServer(ctx context.Context, how plan.Action, base, revision *release.Release) error {
	d := &dryRun{
		executor: e, previous: map[string]*kube.Object{}, changedKinds: map[string]bool{},
		reconciler: reconcile.New(e.Client, reconcile.Options{FieldManager: kubeadapter.FieldManager, Force: e.options.Force}),
	}
	var dropped []*kube.Object
	if base != nil && how != plan.Install {
		dropped, _ = manifests.Parse(base.Manifest) // one that does not parse is never stored
	}
	for _, object := range dropped {
		d.previous[objectKey(e.refOf(ctx, object))] = object
	}
	trials, err := d.trials(how, revision)
	if err != nil {
		return err
	}
	prerequisites, err := d.prerequisites(ctx, how)
	if err != nil {
		return err
	}
	parallel.Each(len(trials), parallel.Requests, func(i int) bool {
		trials[i].err = d.try(ctx, trials[i])
		return true
	})
	for _, kind := range e.Coming {
		d.changedKinds[kind.Kind+"."+kind.Group] = true
	}
	all := slices.Concat(prerequisites, trials)
	for _, t := range all {
		if t.isNew {
			d.created = append(d.created, t.ref)
		}
		if crd := kube.ReadCRD(t.object); crd != nil && !reflect.DeepEqual(t.object, d.previous[objectKey(t.ref)]) {
			d.changedKinds[crd.Kind+"."+crd.Group] = true
		}
	}
	for _, t := range trials {
		if err := d.judge(t); err != nil {
			return err
		}
	}
	d.note(ctx, all)
	return nil
}

func objectKey(ref kube.Ref) string { return ref.Group + " " + ref.String() }

// trials lists the revision's objects, and the hooks that the action would run.
func (d *dryRun) trials(how plan.Action, revision *release.Release) (trials []*trial, err error) {
	before, after := release.HookPreUpgrade, release.HookPostUpgrade
	if how == plan.Install {
		before, after = release.HookPreInstall, release.HookPostInstall
	}
	if how == plan.Rollback {
		before, after = release.HookPreRollback, release.HookPostRollback
	}
	for _, hook := range revision.Hooks {
		first := slices.Contains(hook.Events, before)
		if d.options.NoHooks || !first && !slices.Contains(hook.Events, after) {
			continue
		}
		d.hookRunsFirst = d.hookRunsFirst || first && (hook.Kind == "Job" || hook.Kind == "Pod")
		objects, err := manifests.Parse(hook.Manifest)
		if err != nil {
			return nil, fmt.Errorf("hook %s: %w", hook.Path, err)
		}
		d.Redactor.AddObjects(objects...)
		for _, object := range objects {
			trials = append(trials, &trial{object: object, isHook: true})
		}
	}
	objects, err := manifests.Parse(revision.Manifest)
	for _, object := range objects {
		trials = append(trials, &trial{object: object})
	}
	return trials, err
}

// prerequisites lists what an install creates before all else: the namespace, and the CRDs in crds/.
func (d *dryRun) prerequisites(ctx context.Context, how plan.Action) (trials []*trial, err error) {
	if how != plan.Install {
		return nil, nil
	}
	var objects []*kube.Object
	if d.options.installsCRDs() {
		if objects, err = readCRDs(d.desired); err != nil {
			return nil, err
		}
	}
	namespace := kube.Namespaces.Ref("", d.Namespace)
	if d.options.CreateNamespace {
		objects = append(objects, preview.Stub(namespace))
	} else if d.isMissing(ctx, namespace) && !d.earlier.Creates(namespace) {
		// The release's record goes there before any object is written, so not even the chart can create it.
		if d.Task.KeepsNotes() {
			return nil, fmt.Errorf("namespaces %q not found; set create_namespace", d.Namespace)
		}
		// With check_mode on a task or play alone, what earlier tasks would have created is not known.
		d.Task.Warn("Namespace %s does not exist. Unless an earlier task creates it, the real run fails; set create_namespace.", d.Namespace)
		objects = append(objects, preview.Stub(namespace))
	}
	for _, object := range objects {
		if ref := d.refOf(ctx, object); d.isMissing(ctx, ref) {
			trials = append(trials, &trial{object: object, ref: ref, isNew: true})
		}
	}
	return trials, nil
}

func (d *dryRun) isMissing(ctx context.Context, ref kube.Ref) bool {
	live, err := d.Client.GetIfExists(ctx, ref)
	return live == nil && err == nil || d.earlier.Deletes(ref)
}

// try fills in the trial, and returns the server's refusal.
func (d *dryRun) try(ctx context.Context, t *trial) error {
	t.ref = d.refOf(ctx, t.object)
	if _, err := d.RefOf(ctx, t.object); err != nil {
		t.isNew = true
		return err
	}
	// OpenShift ignores dryRun for a ProjectRequest, which Present therefore does not send.
	if t.ref.Name == "" || t.ref.IsProjectRequest() {
		_, err := d.reconciler.Present(ctx, t.ref, t.object)
		return err
	}
	live, err := d.Client.GetIfExists(ctx, t.ref)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", t.ref, err)
	}
	t.isNew = live == nil || d.earlier.Deletes(t.ref)
	previous := d.previous[objectKey(t.ref)]
	serverSide := d.options.serverSide
	// A replacement or an apply may be refused for an object that the manifest leaves as it was.
	sendsAll := d.options.Force || serverSide != nil
	switch {
	case live != nil && t.isNew:
		d.Task.Warn("An earlier task would delete objects of release %s/%s, so the server could not validate creating them again.", d.Namespace, d.Name)
		return nil
	case live != nil && (t.isHook || reflect.DeepEqual(previous, t.object) && !sendsAll):
		// Helm deletes a hook before it creates it again, which no dry run can show.
		return nil
	}
	desired := drift.WithReleaseMetadata(d.Target, t.object)
	switch {
	case d.options.Force:
		_, err = d.reconciler.Replace(ctx, t.ref, desired)
	case serverSide != nil && !t.isHook:
		_, err = d.reconciler.Having(t.ref, live).Apply(ctx, t.ref, previous, desired, serverSide.ForceConflicts)
	default:
		_, err = d.reconciler.Merge(ctx, t.ref, previous, desired)
	}
	return err
}

// judge makes a warning of a refusal that says nothing of the real run.
func (d *dryRun) judge(t *trial) error {
	if t.err == nil || d.earlier.Excuses(t.ref, t.err) {
		return nil
	}
	unvalidated := func(format string, args ...any) error {
		d.Task.Warn("The server could not validate all of release %s/%s, because %s.", d.Namespace, d.Name, fmt.Sprintf(format, args...))
		return nil
	}
	kind, code, message := manifests.GroupKind(t.object), kube.StatusCode(t.err), t.err.Error()
	unknownKind := kube.IsUnknownKind(t.err)
	needed := slices.IndexFunc(d.created, func(ref kube.Ref) bool { return preview.Misses(t.err, t.ref.Namespace, ref) })
	switch {
	case d.changedKinds[kind] && (unknownKind || code != 0):
		return unvalidated("its CRD for %s must come first", kind)
	case unknownKind:
		return nil // the SDK's Build has failed or warned
	case needed >= 0:
		return unvalidated("its %s must come first", d.created[needed])
	case code == http.StatusForbidden && strings.Contains(message, `" cannot `):
		return unvalidated("a dry run needs the rights of a real write, which this user lacks")
	case code == http.StatusBadRequest && strings.Contains(message, "does not support dry run"):
		return unvalidated("an admission webhook does not support dry runs")
	case d.hookRunsFirst && code != 0 && (strings.Contains(message, " not found") || reconcile.IsImmutable(t.err)):
		return unvalidated("a hook runs first. Unless that clears the way, the real run fails: %s", message)
	}
	return t.err
}

// note tells later tasks what the revision would create and delete. Hooks are left out, since most delete themselves.
func (d *dryRun) note(ctx context.Context, trials []*trial) {
	if len(d.history) == 0 || !d.history.Installed() {
		d.earlier.NoteCreated(d.releaseRef(), nil)
	}
	d.earlier.NoteCreated(d.revisionRef(), nil)
	for _, t := range trials {
		if t.isHook {
			continue
		}
		delete(d.previous, objectKey(t.ref))
		if t.isNew {
			d.earlier.NoteCreated(t.ref, t.object)
		}
	}
	for _, dropped := range d.previous {
		d.noteRemoved(ctx, dropped)
	}
}
