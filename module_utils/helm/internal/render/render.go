package render

import (
	"bytes"
	"maps"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/client-go/rest"

	"kubego/module_utils/helm/internal/manifests"
)

// environment is what a rendering depends on beside the chart and its values.
type environment struct {
	release      chartutil.ReleaseOptions
	capabilities *chartutil.Capabilities
	// cluster answers lookup.
	cluster *rest.Config
	// clockBack is how far in the past the function now is.
	clockBack time.Duration
	// showPasswords prints passwords in place of their salted hashes.
	showPasswords bool
	// probe, if set, replaces .Capabilities.APIVersions.
	probe apiProbe
}

// renderFiles runs the templates, and returns their output by file name.
func (d *Desired) renderFiles(env environment) (map[string]string, error) {
	c, err := d.Chart()
	if err != nil {
		return nil, err
	}
	values := d.Values
	if env.clockBack != 0 {
		values = rewriteTemplates(c, values, func(source string) string { return turnClockBack(source, env.clockBack) })
	}
	if env.showPasswords {
		values = rewriteTemplates(c, values, showPasswords)
	}
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return nil, err
	}
	// The schema is checked when the values are deployed.
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(c, values, env.release, env.capabilities, true)
	if err != nil {
		return nil, err
	}
	if env.probe != nil {
		scope["Capabilities"] = probedCapabilities{env.capabilities, env.probe}
	}
	return engine.RenderWithClient(c, scope, env.cluster)
}

// render returns the manifest and hooks as a record would hold them.
func (d *Desired) render(env environment) (string, []*release.Hook, error) {
	files, err := d.renderFiles(env)
	if err != nil {
		return "", nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return "", nil, err
	}
	output := &bytes.Buffer{}
	for _, document := range documents {
		output.WriteString(manifests.Document(document.Name, document.Content))
	}
	patches := d.Patches.NewPass(env.release.Namespace)
	if postRenderer := patches.Before(d.PostRenderer); postRenderer != nil {
		if output, err = postRenderer.Run(output); err != nil {
			return "", nil, err
		}
	}
	hooks, err = patches.Hooks(hooks)
	return output.String(), hooks, err
}
