package render

import (
	"errors"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
)

// Outage finds out whether the next revision's rendering would depend on an API that is down.
// It renders only while one is.
func (d *Desired) Outage(cluster *kubeadapter.Cluster, history records.History, prepared *chart.Chart, uses Uses) (plan.Outage, error) {
	if !uses.APIs {
		return plan.Outage{}, nil
	}
	down, err := cluster.UnavailableAPIs()
	if err != nil || len(down) == 0 {
		return plan.Outage{}, err
	}
	env := environment{cluster: cluster.Config(), release: chartutil.ReleaseOptions{
		Name: cluster.Name, Namespace: cluster.Namespace, Revision: history.Next(), IsInstall: !history.Installed(), IsUpgrade: history.Installed(),
	}}
	if env.capabilities, err = cluster.Capabilities(true, true); err != nil {
		return plan.Outage{}, err
	}
	return d.outageOf(down, env, prepared, uses), nil
}

func (d *Desired) outageOf(down []string, env environment, prepared *chart.Chart, uses Uses) plan.Outage {
	var asked []string
	for _, api := range down {
		if d.asksFor(api+"/*", env) || uses.ListsAPIs && mentions(prepared, d.Values, `"`+api+"/") {
			return plan.Outage{API: api, KindsNeeded: true}
		}
		if uses.ListsAPIs || d.asksFor(api, env) {
			asked = append(asked, api)
		}
	}
	return plan.Outage{API: strings.Join(asked, ", ")}
}

// asksFor reports whether a rendering calls .Capabilities.APIVersions.Has with a name that matches the pattern.
// Any other failure is left for the real rendering to report.
func (d *Desired) asksFor(pattern string, env environment) bool {
	env.probe = append(apiProbe{pattern}, env.capabilities.APIVersions...)
	_, err := d.renderFiles(env)
	// The SDK's engine keeps only the text of an error.
	return err != nil && strings.Contains(err.Error(), errProbed.Error())
}

// apiProbe is a pattern followed by the served APIs. It is a list, so that templates can still range over it or copy it.
type apiProbe []string

var errProbed = errors.New("the chart asks for the probed API")

// Has stops the rendering at a name that matches the pattern.
func (p apiProbe) Has(name string) (bool, error) {
	if matches, _ := path.Match(p[0], name); matches {
		return false, errProbed
	}
	return slices.Contains(p[1:], name), nil
}

type probedCapabilities struct {
	*chartutil.Capabilities
	APIVersions apiProbe
}

func mentions(c *chart.Chart, values map[string]any, words string) (found bool) {
	rewriteTemplates(c, values, func(source string) string {
		found = found || strings.Contains(source, words)
		return source
	})
	return found
}
