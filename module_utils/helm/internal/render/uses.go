package render

import (
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// Uses is what a chart may ask of the cluster while it renders. It is read from the templates' text, so a word
// in a comment counts too, which costs only time.
type Uses struct {
	// Lookup is the function, Version is any part of .Capabilities, and APIs is its list of API versions.
	Lookup, Version, APIs bool
	// ListsAPIs says that the list is read in some other way than by its method Has.
	ListsAPIs bool
}

// Cluster reports whether the rendering may depend on the cluster at all.
func (u Uses) Cluster() bool { return u.Lookup || u.Version }

var (
	lookupCall      = regexp.MustCompile(`lookup[\s)]`)
	capabilitiesUse = regexp.MustCompile(`Capabilities(\.KubeVersion|\.HelmVersion)?`)
)

// UsesOf reads a chart with its subcharts, and values, which tpl may run as templates.
func UsesOf(c *chart.Chart, values map[string]any) (uses Uses) {
	rewriteTemplates(c, values, func(source string) string {
		uses.Lookup = uses.Lookup || lookupCall.MatchString(source)
		for _, use := range capabilitiesUse.FindAllStringSubmatch(source, -1) {
			uses.Version, uses.APIs = true, uses.APIs || use[1] == ""
		}
		uses.ListsAPIs = uses.ListsAPIs || strings.Count(source, ".APIVersions") > strings.Count(source, ".APIVersions.Has")
		return source
	})
	return uses
}
