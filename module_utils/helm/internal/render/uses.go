package render

import (
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// Uses is what a chart may ask of the cluster while it renders. It is read from the templates' text, so a word
// in a comment counts too, which costs only time.
type Uses struct {
	// Lookup is the function. The others are the parts of .Capabilities.
	Lookup, KubeVersion, HelmVersion, APIs bool
	// LookupAPIs are the API versions that the chart spells out for lookup.
	LookupAPIs []string
	// APINames are the names that the chart spells out for .APIVersions.Has. With OtherAPIs, it may ask for any name.
	APINames  []string
	OtherAPIs bool
	// ListsAPIs says that the list is read in some other way than by its method Has.
	ListsAPIs bool
}

// Cluster reports whether the rendering may depend on more than the chart and its values.
func (u Uses) Cluster() bool { return u.Lookup || u.KubeVersion || u.HelmVersion || u.APIs }

var (
	lookupCall      = regexp.MustCompile(`lookup(?:\s+"((?:\w[\w.-]*/)?v\w+)"|[\s)])`)
	capabilitiesUse = regexp.MustCompile(`Capabilities(\.KubeVersion|\.HelmVersion|\.APIVersions\.Has\s+"([\w./-]+)"|\.APIVersions)?`)
)

// UsesOf reads a chart with its subcharts, and values, which tpl may run as templates.
func UsesOf(c *chart.Chart, values map[string]any) (uses Uses) {
	rewriteTemplates(c, values, func(source string) string {
		for _, match := range lookupCall.FindAllStringSubmatch(source, -1) {
			uses.Lookup = true
			if apiVersion := match[1]; apiVersion != "" {
				uses.LookupAPIs = append(uses.LookupAPIs, apiVersion)
			}
		}
		uses.ListsAPIs = uses.ListsAPIs || strings.Count(source, ".APIVersions") > strings.Count(source, ".APIVersions.Has")
		for _, match := range capabilitiesUse.FindAllStringSubmatch(source, -1) {
			switch part, name := match[1], match[2]; {
			case part == ".KubeVersion":
				uses.KubeVersion = true
			case part == ".HelmVersion":
				uses.HelmVersion = true
			case name != "":
				uses.APIs, uses.APINames = true, append(uses.APINames, name)
			case part == ".APIVersions":
				uses.APIs, uses.OtherAPIs = true, true
			default:
				uses.KubeVersion, uses.HelmVersion, uses.APIs, uses.OtherAPIs = true, true, true, true
			}
		}
		return source
	})
	return uses
}
