package helm

import (
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/records"
)

// ApplyMethod says how a new revision's objects are written.
type ApplyMethod int

// The methods, after `helm upgrade --server-side` with false, true and auto.
const (
	ClientSide ApplyMethod = iota
	ServerSide
	AsRecorded
)

// chooseApplyMethod returns nil for the client's side. AsRecorded follows the first of the revisions.
func (s session) chooseApplyMethod(d Deployment, history records.History) (*kubeadapter.ServerSide, error) {
	onServer := d.ApplyMethod == ServerSide
	if d.ApplyMethod == AsRecorded && history.Installed() && !d.Force {
		var err error
		if onServer, err = s.store.AppliedServerSide(history[0]); err != nil {
			return nil, err
		}
	}
	if !onServer {
		return nil, nil
	}
	s.store.RecordServerSide()
	// To repair drift is to take back the fields that others have edited.
	return &kubeadapter.ServerSide{ForceConflicts: d.ForceConflicts || d.Overwrite || d.RepairDrift}, nil
}

// lastWasApplied is false after a patch, which leaves the fields' owners as an older manifest's apply set them.
func (e executor) lastWasApplied() bool {
	if e.options.serverSide == nil || e.history[0].Info.Status != release.StatusDeployed {
		return false
	}
	applied, err := e.store.AppliedServerSide(e.history[0])
	return applied && err == nil
}
