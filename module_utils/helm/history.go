package helm

import (
	"context"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
)

// Revision is one entry of a release's history.
type Revision struct {
	// The revision's number.
	Revision int `json:"revision"`
	// When it was deployed, in RFC 3339.
	Updated string `json:"updated"`
	// Its state, such as `deployed`, `superseded` or `failed`.
	Status string `json:"status"`
	// The chart's name and version, joined by a hyphen.
	Chart string `json:"chart"`
	// The version of the application in the chart.
	AppVersion string `json:"app_version"`
	// What made it, such as `Rollback to 2`, or why it failed. The release's values are masked in a failure.
	Description string `json:"description"`
}

// ReadWithHistory is Read, and also returns the revisions, oldest first, whatever the release's state.
func (r Release) ReadWithHistory(ctx context.Context, task *ansible.Task, states []string, allValues bool) (details *Details, revisions []Revision, err error) {
	details, err = r.read(ctx, task, states, allValues, func(s session, history records.History) { revisions = s.describe(history) })
	return details, revisions, err
}

func (s session) describe(history records.History) []Revision {
	// Helm stores a failure's message as it is, and that may quote the old or the new values.
	if slices.ContainsFunc(history, func(r *release.Release) bool { return !records.IsGood(r) }) {
		for _, revision := range history {
			s.redactRevision(revision)
		}
		s.Redactor.Apply(s.Task)
	}
	revisions := []Revision{}
	for _, r := range slices.Backward(history) {
		description := r.Info.Description
		if !records.IsGood(r) {
			description = s.Task.Scrub(description)
		}
		revisions = append(revisions, Revision{
			r.Version, r.Info.LastDeployed.Format(time.RFC3339Nano), r.Info.Status.String(), chartName(r), r.Chart.AppVersion(), description,
		})
	}
	return revisions
}

// redactRevision masks a revision's values, and the Secrets that it renders.
func (s session) redactRevision(revision *release.Release) {
	s.Redactor.AddValues(revision.Config)
	objects, _ := manifests.Parse(revision.Manifest + "\n" + manifests.OfHooks(revision.Hooks)) // one that does not parse is never stored
	s.Redactor.AddObjects(objects...)
}
