package helm

import (
	"maps"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
)

// reportRelease lists the release, which went from one revision to another, and then what became of its objects. Either revision may be nil.
func (s session) reportRelease(before, after *release.Release) {
	difference := s.outlineDiff(before, after)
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
	// No object shows a change of the release's labels.
	relabelled := before != nil && after != nil && !maps.Equal(records.ChosenLabels(before), records.ChosenLabels(after))
	if s.ReportChanges() == 0 || relabelled {
		s.Task.AddDiff(difference)
	}
	s.warnOfUnmatchedFields()
}

// explainChange gives the release's change its reason, and the note unless that is empty. It also lists a release that changed with no new
// revision to show for it, as after a repair or atomic's undoing.
func explainChange(target kubeadapter.Target, next plan.Plan, note string) {
	change := target.Change(ansible.Updated)
	if next.Action == plan.Upgrade || next.Action == plan.Repair || next.Action == plan.UpgradeCRDs || next.Action == plan.Relabel {
		change.Notes = []string{next.Reason}
	}
	if note != "" {
		change.Notes = append(change.Notes, note)
	}
	if next.Action != plan.None {
		target.Task.AmendChange(change)
	}
}

func (s session) outlineDiff(before, after *release.Release) ansible.Diff {
	return ansible.Diff{BeforeHeader: s.Title(), AfterHeader: s.Title(), Before: outline(before), After: outline(after)}
}

func outline(revision *release.Release) map[string]any {
	if revision == nil {
		return map[string]any{}
	}
	outlined := map[string]any{"revision": revision.Version, "chart": chartName(revision)}
	if labels := records.ChosenLabels(revision); len(labels) > 0 {
		outlined["labels"] = labels
	}
	return outlined
}
