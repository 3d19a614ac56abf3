package helm

import (
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/internal/leaves"
)

func (w *wish) stamp() fingerprint.Source {
	return fingerprint.NewSource(w.digest, w.values, w.postRenderer != nil)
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
