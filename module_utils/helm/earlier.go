package helm

import (
	"context"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/kube"
)

// This file joins a release to what the other tasks of a --check run would do: see package preview.

// releases is the kind under which a release is noted. No server has it.
var releases = kube.Resource{Group: "helm.sh", Kind: "release", Namespaced: true}

func (s session) releaseRef() kube.Ref { return releases.Ref(s.Namespace, s.Name) }

// revisionRef is the name under which a new revision of the release is noted.
func (s session) revisionRef() kube.Ref {
	return kube.Resource{Group: "helm.sh", Kind: "revision", Namespaced: true}.Ref(s.Namespace, s.Name)
}

// readHistory finds none for a release that an earlier task would have uninstalled.
func (s session) readHistory() (records.History, error) {
	if s.earlier.Deletes(s.releaseRef()) {
		return nil, nil
	}
	return s.store.Read()
}

// refOf is RefOf, and also knows the kinds that earlier tasks would have added.
func (s session) refOf(ctx context.Context, object *kube.Object) kube.Ref {
	ref, err := s.RefOf(ctx, object)
	if err == nil {
		return ref
	}
	if resource, err := s.earlier.Find(ctx, object.GetAPIVersion(), object.GetKind()); err == nil {
		return resource.Ref(ref.Namespace, ref.Name)
	}
	return ref
}

func (s session) noteRemoved(ctx context.Context, object *kube.Object) {
	if !s.Task.KeepsNotes() || manifests.IsKept(object) {
		return
	}
	if ref := s.refOf(ctx, object); !s.Spares(ref) {
		s.earlier.NoteDeleted(ref)
	}
}

func (s session) noteUninstalled(ctx context.Context, last *release.Release) {
	s.earlier.NoteDeleted(s.releaseRef())
	objects, _ := manifests.Parse(last.Manifest) // one that does not parse is never stored
	for _, object := range objects {
		s.noteRemoved(ctx, object)
	}
}

// expectCRDs shows templates the APIs that a real run would have by now: those of the chart's crds/, and of earlier tasks.
func (s session) expectCRDs(operation *kubeadapter.Operation, own chartCRDs) (err error) {
	var coming []string
	for _, resource := range append(own.served(), s.earlier.Kinds()...) {
		coming = append(coming, resource.APIVersion(), resource.APIVersion()+"/"+resource.Kind)
	}
	if !s.Task.CheckMode || len(coming)+len(s.Coming) == 0 {
		return nil
	}
	if operation.Config.Capabilities, err = s.Capabilities(true, true); err != nil {
		return err
	}
	operation.Config.Capabilities.APIVersions = append(operation.Config.Capabilities.APIVersions, coming...)
	return nil
}
