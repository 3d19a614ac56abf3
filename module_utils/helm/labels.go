package helm

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/records"
)

func checkLabels(labels map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		faults := append(validation.IsQualifiedName(name), validation.IsValidLabelValue(labels[name])...)
		switch {
		case records.IsReserved(name):
			return fmt.Errorf("labels: %s is reserved for the release's records; choose another name", name)
		case labels[name] == "null":
			return fmt.Errorf("labels: Helm drops a label whose value is null; to remove %s, leave it out", name)
		case len(faults) > 0:
			return fmt.Errorf("labels: %s is not a valid label: %s", name, faults[0])
		}
	}
	return nil
}

// relabelled returns a record's labels as the task wants them.
func (d Deployment) relabelled(current map[string]string) map[string]string {
	labels := map[string]string{}
	for name, value := range current {
		if d.Labels == nil || records.IsReserved(name) {
			labels[name] = value
		}
	}
	maps.Copy(labels, d.Labels)
	if d.set != "" {
		labels[fingerprint.SetLabel] = d.set
	}
	return labels
}

// warnOfOtherSet tells of a release that two sets may list. Each run then takes it from the other, and either may prune it.
func (d Deployment) warnOfOtherSet(s session, history records.History) {
	if d.set == "" || !history.Installed() {
		return
	}
	if was := history[0].Labels[fingerprint.SetLabel]; was != "" && was != d.set {
		s.Task.Warn("Release %s/%s moves here from another prune_set. If that still lists it, either may prune it; list it in one set only.", s.Namespace, s.Name)
	}
}

// relabel edits the newest record, so that no hook runs and no random value changes.
func (e executor) relabel() error {
	before, after := e.history[0], *e.history[0]
	after.Labels = e.options.relabelled(before.Labels)
	if err := e.store.Relabel(&after); err != nil {
		return fmt.Errorf("cannot write its labels: %w", err)
	}
	e.Task.SetChanged()
	diff.Record(e.Task, e.Change(ansible.Updated), e.outlineDiff(before, &after))
	return nil
}
