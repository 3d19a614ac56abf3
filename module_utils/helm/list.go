package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/labels"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/redact"
)

// Listed is a release's newest revision, without its values.
type Listed struct {
	// The release's name.
	Name string `json:"name"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// The revision's number, as text.
	Revision string `json:"revision"`
	// When it was deployed.
	Updated string `json:"updated"`
	// Its state, such as `deployed` or `failed`.
	Status string `json:"status"`
	// The chart's name and version, joined by a hyphen.
	Chart string `json:"chart"`
	// The version of the application in the chart.
	AppVersion string `json:"app_version"`
	// The labels of its record, such as those of `helm install --labels`, without Helm's own.
	Labels map[string]string `json:"labels"`
}

var states = []string{"all", "deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling"}

// CheckStates fails for an item of release_state that `helm list` does not take as a flag.
func CheckStates(given []string) error {
	for _, state := range given {
		if !slices.Contains(states, state) {
			return fmt.Errorf("value of release_state must be one or more of: %s, got: %s", strings.Join(states, ", "), state)
		}
	}
	return nil
}

// List returns the releases of a namespace, or of all if that is empty, that are in one of the states and match all selectors.
func (c Connection) List(ctx context.Context, task *ansible.Task, namespace string, states, selectors []string) ([]Listed, error) {
	selector, err := labels.Parse(strings.Join(selectors, ","))
	if err != nil {
		return nil, fmt.Errorf("label_selectors: %w", err)
	}
	client, err := c.connect(task)
	if err != nil {
		return nil, err
	}
	target := kubeadapter.Target{Task: task, Client: client, Namespace: namespace, Redactor: &redact.Redactor{}}
	revisions, err := target.ListRecords(ctx, slices.Equal(states, []string{"superseded"}))
	if err != nil {
		return nil, &failure{fmt.Errorf("cannot list the releases of %s: %w", cmp.Or(namespace, "all namespaces"), err), task}
	}
	slices.SortFunc(revisions, func(a, b *release.Release) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(b.Version, a.Version))
	})
	newest := slices.CompactFunc(revisions, func(a, b *release.Release) bool { return a.Name == b.Name && a.Namespace == b.Namespace })

	listed := []Listed{}
	for _, revision := range newest {
		if revisionIn(records.History{revision}, states) != nil && selector.Matches(labels.Set(revision.Labels)) {
			listed = append(listed, listedOf(revision))
		}
	}
	return listed, nil
}

func listedOf(revision *release.Release) Listed {
	own := map[string]string{}
	maps.Copy(own, revision.Labels)
	for _, name := range driver.GetSystemLabels() {
		delete(own, name)
	}
	s := statusOf(revision, nil)
	return Listed{s.Name, s.Namespace, s.Revision, s.Updated, s.Status, s.Chart, s.AppVersion, own}
}
