package helm

import (
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
)

// The SDK's actions get no context and no atomic flag. On a signal they would return while their work goes on
// in the background. Instead our transport and waits fail, and the SDK records that as any other failure.

// install runs `helm install`.
func (e executor) install(ctx context.Context) error {
	d := e.options
	c, err := e.desired.Chart()
	if err != nil {
		return err
	}
	options := kubeadapter.Options{Kind: kubeadapter.Install}
	if options.AwaitEnd, err = e.Waiter(d.Timeout); err != nil {
		return err
	}
	createNamespace, err := e.checkNamespace(ctx)
	if err != nil {
		return err
	}
	operation := e.newOperation(ctx, options)
	install := action.NewInstall(operation.Config)
	install.ReleaseName, install.Namespace = e.Name, e.Namespace
	install.Wait, install.WaitForJobs, install.Timeout, install.DisableHooks = d.waits(), d.WaitForJobs, d.Timeout, d.NoHooks
	install.SkipSchemaValidation, install.TakeOwnership, install.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, e.patches.Before(e.desired.PostRenderer)
	install.SkipCRDs, install.Force, install.Replace, install.CreateNamespace = !d.installsCRDs(), d.Force, len(e.history) > 0, createNamespace
	if _, err = install.Run(c, e.desired.Values); isMissingNamespace(err, e.Namespace) {
		err = fmt.Errorf("%w; set create_namespace", err)
	}
	return operation.WithCause(err)
}

// checkNamespace reports whether the install must create the namespace.
func (e executor) checkNamespace(ctx context.Context) (create bool, err error) {
	// With check_mode on a task or play alone, what earlier tasks would have created is not known.
	mayBeComing := e.Task.CheckMode && !e.Task.InPreview()
	if !e.options.CreateNamespace && !mayBeComing {
		return false, nil
	}
	ref := kube.Namespaces.Ref("", e.Namespace)
	live, err := e.Client.GetIfExists(ctx, ref)
	switch {
	case apierrors.IsForbidden(err):
		return false, nil // Helm would fail for a user whose rights end at the namespace, although it exists
	case err != nil, live != nil:
		return false, err
	case e.options.CreateNamespace:
		return true, nil
	}
	e.Task.Warn("Namespace %s does not exist. Unless an earlier task creates it, the real run fails; set create_namespace.", e.Namespace)
	assumed := map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": e.Namespace}}
	_, err = e.Client.Create(preview.Opaque(ctx), ref, assumed, kube.WriteOptions{})
	return false, err
}

func isMissingNamespace(err error, namespace string) bool {
	refused, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(refused) {
		return false
	}
	details := refused.Status().Details
	return details != nil && details.Kind == "namespaces" && details.Name == namespace
}

// upgrade runs `helm upgrade`.
func (e executor) upgrade(ctx context.Context) error {
	d := e.options
	c, err := e.desired.Chart()
	if err != nil {
		return err
	}
	// What moved from templates/ to crds/ stays. A file that does not parse moved nothing, and an upgrade does not need it.
	crds, _ := readCRDs(e.desired)
	for _, crd := range crds {
		ref, _ := e.RefOf(ctx, crd)
		e.Spared = append(e.Spared, ref)
	}
	if !d.UpgradeCRDs && !d.SkipCRDs {
		e.warnOfStaleCRDs(ctx, crds)
	}
	operation := e.newOperation(ctx, kubeadapter.Options{Kind: kubeadapter.Upgrade, LastWasApplied: e.lastWasApplied()})
	upgrade := action.NewUpgrade(operation.Config)
	upgrade.Namespace = e.Namespace
	upgrade.Wait, upgrade.WaitForJobs, upgrade.Timeout, upgrade.DisableHooks = d.waits(), d.WaitForJobs, d.Timeout, d.NoHooks
	upgrade.SkipSchemaValidation, upgrade.TakeOwnership, upgrade.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, e.patches.Before(e.desired.PostRenderer)
	upgrade.Force, upgrade.ResetValues = d.Force, true
	e.store.LimitHistory(*d.MaxHistory)
	if d.serverSide == nil {
		e.store.RecordPatches()
	}
	_, err = upgrade.Run(e.Name, c, e.desired.Values)
	return operation.WithCause(err)
}

// newOperation prepares an install or upgrade, whose record gets the labels that let the next run skip comparisons.
func (e executor) newOperation(ctx context.Context, options kubeadapter.Options) *kubeadapter.Operation {
	recorder := render.NewRecorder(e.uses)
	options.ThreeWay, options.ServerSide, options.Criteria, options.WrapLookups = e.options.RepairDrift, e.options.serverSide, e.criteria, recorder.Wrap
	operation := e.NewOperation(e.store, options)
	// The SDK asks for these one after the other.
	e.CacheReads(kubeadapter.Reads{Version: true, APIs: true})
	source := e.desired.Source()
	e.store.BeforeCreate(func(revision *release.Release) error {
		if err := e.patches.Finish(revision); err != nil {
			return err
		}
		events := []release.HookEvent{release.HookPreUpgrade, release.HookPostUpgrade}
		if options.Kind == kubeadapter.Install {
			events = []release.HookEvent{release.HookPreInstall, release.HookPostInstall}
		}
		if err := operation.RefuseProtectedHooks(revision, e.options.NoHooks, events...); err != nil {
			return err
		}
		labels := e.options.relabelled(revision.Labels)
		labels[fingerprint.ChartLabel] = source.Label(revision.Version)
		delete(labels, fingerprint.AnswersLabel)
		if answers, complete := recorder.Answers(operation.Config.Capabilities); complete && e.uses.Cluster() {
			labels[fingerprint.AnswersLabel] = answers.Label(revision.Version)
		}
		revision.Labels = labels
		e.Mask.AddNew(revision, e.history.Base())
		e.noteRandomParts(ctx, revision, operation)
		// The namespace and crds/ are listed before the release.
		e.ReportChanges()
		return nil
	})
	return operation
}
