package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/kube"
)

// The SDK's actions get no context and no atomic flag. On a signal they would return while their work goes on
// in the background. Instead our transport and waits fail, and the SDK records that as any other failure.

// install runs `helm install`, and in check mode returns what that would store.
func (e executor) install(ctx context.Context) (*release.Release, error) {
	d := e.options
	c, err := e.desired.Chart()
	if err != nil {
		return nil, err
	}
	createNamespace := false
	if d.CreateNamespace {
		// Helm would fail for a user whose rights end at the namespace, although it exists.
		_, err := e.Client.Get(ctx, kube.Namespaces.Ref("", e.Namespace))
		createNamespace = apierrors.IsNotFound(err)
		if err != nil && !createNamespace && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	if createNamespace {
		e.Task.AddChange(kube.Namespaces.Ref("", e.Namespace).Change(ansible.Created))
	}
	var crds chartCRDs
	if d.installsCRDs() && (e.Task.CheckMode || e.Task.ShowsChanges()) {
		if crds, err = readCRDs(e.desired); err != nil {
			return nil, err
		}
		crds.addDiffs(ctx, e.Target)
	}
	operation := e.newOperation(kubeadapter.Install, crds.served())
	if err := e.expectCRDs(operation, crds); err != nil {
		return nil, err
	}
	install := action.NewInstall(operation.Config)
	install.ReleaseName, install.Namespace, install.DryRunOption = e.Name, e.Namespace, dryRunOption(e.Task)
	install.Wait, install.WaitForJobs, install.Timeout, install.DisableHooks = d.waits(), d.WaitForJobs, d.Timeout, d.NoHooks
	install.SkipSchemaValidation, install.TakeOwnership, install.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, e.desired.PostRenderer
	install.SkipCRDs, install.Force, install.Replace, install.CreateNamespace = !d.installsCRDs(), d.Force, len(e.history) > 0, createNamespace
	installed, err := install.Run(c, e.desired.Values)
	if isMissingNamespace(err, e.Namespace) {
		err = fmt.Errorf("%w; set create_namespace", err)
	}
	return installed, operation.WithCause(err)
}

func isMissingNamespace(err error, namespace string) bool {
	refused, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(refused) {
		return false
	}
	details := refused.Status().Details
	return details != nil && details.Kind == "namespaces" && details.Name == namespace
}

// upgrade runs `helm upgrade`, and in check mode returns what that would store.
func (e executor) upgrade(ctx context.Context) (*release.Release, error) {
	d := e.options
	c, err := e.desired.Chart()
	if err != nil {
		return nil, err
	}
	// What moved from templates/ to crds/ stays. A file that does not parse moved nothing, and an upgrade does not need it.
	crds, _ := readCRDs(e.desired)
	for _, crd := range crds {
		e.Spared = append(e.Spared, e.refOf(ctx, crd))
	}
	if !d.UpgradeCRDs && !d.SkipCRDs {
		e.warnOfStaleCRDs(ctx, crds)
	}
	operation := e.newOperation(kubeadapter.Upgrade, nil)
	if err := e.expectCRDs(operation, nil); err != nil {
		return nil, err
	}
	upgrade := action.NewUpgrade(operation.Config)
	upgrade.Namespace, upgrade.DryRunOption = e.Namespace, dryRunOption(e.Task)
	upgrade.Wait, upgrade.WaitForJobs, upgrade.Timeout, upgrade.DisableHooks = d.waits(), d.WaitForJobs, d.Timeout, d.NoHooks
	upgrade.SkipSchemaValidation, upgrade.TakeOwnership, upgrade.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, e.desired.PostRenderer
	upgrade.Force, upgrade.ResetValues = d.Force, true
	e.store.LimitHistory(*d.MaxHistory)
	upgraded, err := upgrade.Run(e.Name, c, e.desired.Values)
	return upgraded, operation.WithCause(err)
}

// newOperation prepares an install or upgrade, whose record gets the labels that let the next run skip comparisons.
func (e executor) newOperation(kind kubeadapter.Kind, comingKinds []kube.Resource) *kubeadapter.Operation {
	recorder := render.NewRecorder(e.uses)
	operation := e.NewOperation(e.store, kubeadapter.Options{
		Kind: kind, ThreeWay: e.options.RepairDrift, ServerSide: e.options.serverSide, Criteria: e.criteria,
		ComingKinds: append(comingKinds, e.earlier.Kinds()...), WrapLookups: recorder.Wrap,
	})
	source := e.desired.Source()
	e.store.BeforeCreate(func(revision *release.Release) {
		labels := map[string]string{}
		maps.Copy(labels, revision.Labels)
		labels[fingerprint.ChartLabel] = source.Label(revision.Version)
		delete(labels, fingerprint.AnswersLabel)
		if answers, complete := recorder.Answers(operation.Config.Capabilities); complete && e.uses.Cluster() {
			labels[fingerprint.AnswersLabel] = answers.Label(revision.Version)
		}
		revision.Labels = labels
	})
	return operation
}

func dryRunOption(task *ansible.Task) string {
	if task.CheckMode {
		return "server"
	}
	return "none"
}
