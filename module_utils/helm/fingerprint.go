package helm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/internal/leaves"
)

// stampLabel, on a revision's record, makes up for the subcharts that the record does not hold.
const stampLabel = "kubego.core/chart"

// stamp is what a revision was made from, and its record does not say.
type stamp struct {
	// digest is the chart's. Manner covers whether a post-renderer ran, and which numbers were integers:
	// a million renders as 1000000 from set_values and as 1e+06 from a file.
	digest, manner string
}

func (w *wish) stamp() stamp {
	integers := leaves.Map(w.values, func(_ leaves.Path, leaf any) any {
		if integer, ok := leaf.(int64); ok {
			return integer
		}
		return nil
	})
	return stamp{w.digest, hash([]any{w.postRenderer != nil, integers})[:8]}
}

// label names the revision, because helm copies labels to the revisions that it makes later.
func (s stamp) label(revision int) string {
	return fmt.Sprintf("%d.%s.%s", revision, s.digest, s.manner)
}

func stampOf(revision *release.Release) (found stamp, ok bool) {
	parts := strings.Split(revision.Labels[stampLabel], ".")
	if len(parts) != 3 || parts[0] != strconv.Itoa(revision.Version) {
		return stamp{}, false
	}
	return stamp{parts[1], parts[2]}, true
}

// digestOf covers content and not packaging: a folder and its archive have the same one.
func digestOf(c *chart.Chart) string {
	settings := []any{c.Values}
	for _, dependency := range c.Metadata.Dependencies {
		settings = append(settings, dependency.Condition, dependency.Tags, dependency.ImportValues)
	}
	parts := []string{ownDigest(c), hash(settings)}
	for _, subchart := range c.Dependencies() {
		parts = append(parts, digestOf(subchart))
	}
	slices.Sort(parts[2:])
	return hash(parts)
}

// ownDigest covers what a record holds of a chart, less its values.
func ownDigest(c *chart.Chart) string {
	files := map[string][]byte{}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		// A lock changes with the hour at which it was made.
		if file.Name != "requirements.lock" {
			files[file.Name] = file.Data
		}
	}
	metadata := *c.Metadata
	metadata.Dependencies = nil
	// The SDK rewrites a dependency's other fields as it prepares a chart, and not alike in all versions.
	var dependencies []string
	for _, dependency := range c.Metadata.Dependencies {
		dependencies = append(dependencies, dependency.Name, dependency.Version, dependency.Alias)
	}
	return hash([]any{metadata, dependencies, files, string(c.Schema)})
}

// lockedVersions is all that a record says of which subcharts it was made from.
func lockedVersions(c *chart.Chart) (versions []string) {
	if c.Lock != nil {
		for _, dependency := range c.Lock.Dependencies {
			versions = append(versions, dependency.Name, dependency.Version)
		}
	}
	return versions
}

func hash(value any) string {
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode(value) // all of it came from JSON or YAML
	return hex.EncodeToString(digest.Sum(nil)[:20])
}

var templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// rewriteTemplates passes to change each text that may be run as a template. Through tpl, that includes files and values.
func rewriteTemplates(c *chart.Chart, values map[string]any, change func(string) string) map[string]any {
	inValues := func(values map[string]any) map[string]any {
		changed, _ := leaves.Map(values, func(_ leaves.Path, leaf any) any {
			if words, ok := leaf.(string); ok && strings.Contains(words, "{{") {
				return change(words)
			}
			return leaf
		}).(map[string]any)
		return changed
	}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		if source := string(file.Data); strings.Contains(source, "{{") {
			file.Data = []byte(change(source))
		}
	}
	c.Values = inValues(c.Values)
	for _, subchart := range c.Dependencies() {
		rewriteTemplates(subchart, nil, change)
	}
	return inValues(values)
}

// needs is what a chart may ask of the cluster while it renders. A word in a comment counts too, which costs only time.
type needs struct{ lookup, version, apis bool }

var (
	lookupCall   = regexp.MustCompile(`lookup[\s)]`)
	capabilities = regexp.MustCompile(`Capabilities(\.KubeVersion|\.HelmVersion)?`)
)

func needsOf(c *chart.Chart, values map[string]any) (n needs) {
	rewriteTemplates(c, values, func(source string) string {
		n.lookup = n.lookup || lookupCall.MatchString(source)
		for _, use := range capabilities.FindAllStringSubmatch(source, -1) {
			n.version, n.apis = true, n.apis || use[1] == ""
		}
		return source
	})
	return n
}
