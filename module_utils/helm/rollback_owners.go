package helm

import (
	"context"
	"fmt"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
)

// checkOwners fails if a rollback's target has an object that is now someone else's, which Helm would take over.
func (e executor) checkOwners(ctx context.Context, target *release.Release) error {
	isCurrent := map[string]bool{}
	for _, revision := range e.history.Applied() {
		refs, err := e.refsOf(ctx, revision)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			isCurrent[kubeadapter.KeyOf(ref)] = e.history.Installed()
		}
	}
	wanted, err := e.refsOf(ctx, target)
	if err != nil {
		return err
	}
	e.ReadAll(wanted)
	for _, ref := range wanted {
		switch live, err := e.Live(ref); {
		case err != nil:
			return err
		case live == nil:
		case e.BelongsToAnother(live):
			return fmt.Errorf("the rollback would overwrite %s, which now belongs to release %s; remove it from that release first", ref, manifests.ReleaseOf(live))
		case manifests.ReleaseOf(live) == "" && !isCurrent[kubeadapter.KeyOf(ref)]:
			return fmt.Errorf("the rollback would overwrite %s, which belongs to no release; delete it, or annotate it with "+
				"meta.helm.sh/release-name=%s and meta.helm.sh/release-namespace=%s", ref, e.Name, e.Namespace)
		}
	}
	return nil
}

// refsOf leaves out the objects of kinds that the cluster lacks, which the operation reports.
func (s session) refsOf(ctx context.Context, revision *release.Release) (refs []kube.Ref, err error) {
	objects, err := manifests.Parse(revision.Manifest)
	if err != nil {
		return nil, fmt.Errorf("the manifest of revision %d: %w", revision.Version, err)
	}
	s.Redactor.AddObjects(objects...)
	for _, object := range objects {
		if ref, err := s.RefOf(ctx, object); err == nil {
			refs = append(refs, ref)
		} else if !kube.IsUnknownKind(err) {
			return nil, fmt.Errorf("cannot read %s: %w", ref, err)
		}
	}
	return refs, nil
}
