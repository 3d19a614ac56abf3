package helm

import (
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
	if s.Earlier.Deletes(s.releaseRef()) {
		s.store.Forget()
		return nil, nil
	}
	return s.store.Read()
}

// noteRevision tells later tasks of the revision that this one would make.
func (e executor) noteRevision() {
	if !e.history.Installed() {
		e.Earlier.NoteCreated(e.releaseRef(), nil)
	}
	e.Earlier.NoteCreated(e.revisionRef(), nil)
}
