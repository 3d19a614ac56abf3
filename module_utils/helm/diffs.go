package helm

import (
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
)

// reportRelease lists the release, which went from one revision to another, and then what became of its objects. Either revision may be nil.
func (s session) reportRelease(before, after *release.Release) {
	difference := ansible.Diff{BeforeHeader: s.Title(), AfterHeader: s.Title(), Before: outline(before), After: outline(after)}
	change := s.Change(ansible.Updated)
	switch {
	case after == nil:
		change.Action = ansible.Deleted
	case before == nil:
		change.Action, change.Notes = ansible.Created, []string{"chart " + chartName(after)}
	default:
		change.Fields = diff.Fields(difference)
	}
	s.Task.AddChange(change)
	if s.ReportChanges() == 0 {
		s.Task.AddDiff(difference)
	}
	s.warnOfUnmatchedFields()
}

// explainChange gives the release's change its reason, and the note unless that is empty. It also lists a release that changed with no new
// revision to show for it, as after a repair or atomic's undoing.
func explainChange(target kubeadapter.Target, next plan.Plan, note string) {
	change := target.Change(ansible.Updated)
	if next.Action == plan.Upgrade || next.Action == plan.Repair || next.Action == plan.UpgradeCRDs {
		change.Notes = []string{next.Reason}
	}
	if note != "" {
		change.Notes = append(change.Notes, note)
	}
	if next.Action != plan.None {
		target.Task.AmendChange(change)
	}
}

func outline(revision *release.Release) map[string]any {
	if revision == nil {
		return map[string]any{}
	}
	return map[string]any{"revision": revision.Version, "chart": chartName(revision)}
}
