// Package fingerprint hashes what a revision was made from, for the labels on its record. Those stay
// in users' clusters: a change to the bytes that are hashed here upgrades every release.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
)

// Chart covers a chart with its values and subcharts, but not its packaging: a folder and its archive have the same digest.
func Chart(c *chart.Chart) string {
	settings := []any{c.Values}
	for _, dependency := range c.Metadata.Dependencies {
		settings = append(settings, dependency.Condition, dependency.Tags, dependency.ImportValues)
	}
	var subcharts []string
	for _, subchart := range c.Dependencies() {
		subcharts = append(subcharts, Chart(subchart))
	}
	slices.Sort(subcharts)
	return hash(append([]string{OwnFiles(c), hash(settings)}, subcharts...))
}

// OwnFiles covers a chart without its values and subcharts, so it can also be taken of the chart in a record.
func OwnFiles(c *chart.Chart) string {
	files := map[string][]byte{}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		// A lock file holds the time at which it was made.
		if file.Name != "requirements.lock" {
			files[file.Name] = file.Data
		}
	}
	// The SDK rewrites a dependency's other fields as it prepares a chart, and not alike in all versions.
	var dependencies []string
	for _, dependency := range c.Metadata.Dependencies {
		dependencies = append(dependencies, dependency.Name, dependency.Version, dependency.Alias)
	}
	return hash([]any{metadataOf(c.Metadata), dependencies, files, string(c.Schema)})
}

// metadata fixes the names and order in which Chart.yaml is hashed, whatever the SDK's own struct becomes.
type metadata struct {
	Name        string            `json:"name,omitempty"`
	Home        string            `json:"home,omitempty"`
	Sources     []string          `json:"sources,omitempty"`
	Version     string            `json:"version,omitempty"`
	Description string            `json:"description,omitempty"`
	Keywords    []string          `json:"keywords,omitempty"`
	Maintainers []*maintainer     `json:"maintainers,omitempty"`
	Icon        string            `json:"icon,omitempty"`
	APIVersion  string            `json:"apiVersion,omitempty"`
	Condition   string            `json:"condition,omitempty"`
	Tags        string            `json:"tags,omitempty"`
	AppVersion  string            `json:"appVersion,omitempty"`
	Deprecated  bool              `json:"deprecated,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	KubeVersion string            `json:"kubeVersion,omitempty"`
	Type        string            `json:"type,omitempty"`
}

type maintainer struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	URL   string `json:"url,omitempty"`
}

func metadataOf(m *chart.Metadata) metadata {
	maintainers := make([]*maintainer, len(m.Maintainers))
	for i, entry := range m.Maintainers {
		if entry != nil {
			maintainers[i] = &maintainer{Name: entry.Name, Email: entry.Email, URL: entry.URL}
		}
	}
	return metadata{
		Name: m.Name, Home: m.Home, Sources: m.Sources, Version: m.Version, Description: m.Description, Keywords: m.Keywords,
		Maintainers: maintainers, Icon: m.Icon, APIVersion: m.APIVersion, Condition: m.Condition, Tags: m.Tags,
		AppVersion: m.AppVersion, Deprecated: m.Deprecated, Annotations: m.Annotations, KubeVersion: m.KubeVersion, Type: m.Type,
	}
}

func hash(value any) string {
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode(value) // all of it came from JSON or YAML
	return hex.EncodeToString(digest.Sum(nil)[:20])
}
