package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/client-go/rest"

	"kubego/module_utils/helm/internal/likeness"
	"kubego/module_utils/kube"
)

const (
	// maxSamples makes it unlikely that random texts agree on a character by chance.
	maxSamples = 8
	// clockStep changes every part of a date.
	clockStep = 400*24*time.Hour + 7*time.Hour + 11*time.Minute + 13*time.Second
)

// rendersTheSame renders the chart as it was rendered for the deployed revision. If that differs, more
// renderings, at other times of the clock, show which parts vary by themselves.
func (s *session) rendersTheSame(past history, w *wish, asked needs, sameSubcharts bool) (bool, error) {
	caps, err := s.capabilities(asked)
	if err != nil {
		return false, err
	}
	deployed, options := past[0], past.renderedAs()
	stored, err := essence(deployed.Manifest, deployed.Hooks, sameSubcharts)
	if err != nil {
		return false, err
	}
	sample := func(cluster *rest.Config, turn int) (any, error) {
		var back time.Duration
		if turn > 0 {
			back = time.Since(deployed.Info.LastDeployed.Time) + time.Duration(turn-1)*clockStep
		}
		manifest, hooks, err := s.render(w, options, caps, cluster, back)
		if err != nil {
			return nil, err
		}
		return essence(manifest, hooks, sameSubcharts)
	}
	// explains reports whether chance and the clock alone could have given each of the renderings.
	explains := func(cluster *rest.Config, samples []any, renderings ...any) bool {
		for s.ctx.Err() == nil {
			if len(samples) > 0 && !slices.ContainsFunc(renderings, func(rendering any) bool { return !likeness.Fits(rendering, samples) }) {
				return true
			} else if len(samples) == maxSamples {
				break
			}
			next, err := sample(cluster, len(samples))
			if err != nil {
				break // it differs now, and does not render at another time
			}
			samples = append(samples, next)
		}
		return false
	}
	original := options
	current, err := sample(s.clients.config, 0)
	if err != nil && options.IsInstall {
		// A chart may refuse to install over the objects that it looks up, which are now its own.
		options.IsInstall, options.IsUpgrade = false, true
		current, err = sample(s.clients.config, 0)
	}
	if err != nil || explains(s.clients.config, []any{current}, stored) {
		return err == nil, err
	}
	// Today's rendering must fit too, or what a chart adds once its objects exist would never be deployed.
	options = original
	before := s.beforeItsObjects(past)
	return asked.lookup && before != nil && explains(before, nil, stored, current), s.ctx.Err()
}

// renderedAs finds what templates saw in .Release when the newest revision's manifest was made.
func (h history) renderedAs() chartutil.ReleaseOptions {
	revision, installed := h[0].Version, false
	for _, r := range h {
		if r.Version == revision {
			installed = r.Info.FirstDeployed.Equal(r.Info.LastDeployed)
			_, _ = fmt.Sscanf(r.Info.Description, "Rollback to %d", &revision) // most revisions are no rollback
		}
	}
	// An install over an uninstalled release is rendered as revision 1 too.
	if installed {
		revision = 1
	}
	return chartutil.ReleaseOptions{Name: h[0].Name, Namespace: h[0].Namespace, Revision: revision, IsInstall: revision == 1, IsUpgrade: revision != 1}
}

// capabilities asks the cluster for no more than is needed.
func (s *session) capabilities(asked needs) (*chartutil.Capabilities, error) {
	caps := chartutil.DefaultCapabilities.Copy()
	if asked.version {
		version, err := s.clients.discovery.ServerVersion()
		if err != nil {
			return nil, err
		}
		caps.KubeVersion = chartutil.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor}
	}
	var err error
	if asked.apis {
		caps.APIVersions, err = action.GetVersionSet(s.clients.discovery)
	}
	return caps, err
}

func (s *session) render(w *wish, options chartutil.ReleaseOptions, caps *chartutil.Capabilities, cluster *rest.Config, back time.Duration) (string, []*release.Hook, error) {
	c, err := w.inputs()
	if err != nil {
		return "", nil, err
	}
	values := w.values
	if back != 0 {
		values = rewriteTemplates(c, values, func(source string) string { return turnClockBack(source, back) })
	}
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return "", nil, err
	}
	// These values passed the schema when they were deployed.
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(c, values, options, caps, true)
	if err != nil {
		return "", nil, err
	}
	files, err := engine.RenderWithClient(c, scope, cluster)
	if err != nil {
		return "", nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return "", nil, err
	}
	manifest := &bytes.Buffer{}
	for _, document := range documents {
		manifest.WriteString(sourced(document.Name, document.Content))
	}
	if w.postRenderer != nil {
		if manifest, err = w.postRenderer.Run(manifest); err != nil {
			return "", nil, err
		}
	}
	return manifest.String(), hooks, nil
}

var actionWord = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[.$\\w]+")

// turnClockBack edits the source, because the SDK's engine takes no functions from outside.
func turnClockBack(source string, back time.Duration) string {
	return templateAction.ReplaceAllStringFunc(source, func(action string) string {
		return actionWord.ReplaceAllStringFunc(action, func(word string) string {
			if word == "now" || strings.HasPrefix(word, "now.") {
				return fmt.Sprintf("(dateModify `%s` now)%s", -back, word[len("now"):])
			}
			return word
		})
	})
}

// essence drops comments and layout, and the order of kinds, in which versions of Helm differ.
// Where the chart is known to be the same, it drops hooks that no upgrade would bring to run: those
// often look up what they made themselves.
func essence(manifest string, hooks []*release.Hook, sameSubcharts bool) (any, error) {
	hooks = slices.DeleteFunc(slices.Clone(hooks), func(hook *release.Hook) bool {
		return sameSubcharts && !slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool {
			return event != release.HookPreInstall && event != release.HookPostInstall
		})
	})
	var parts []any
	for _, text := range []string{manifest, hookManifest(hooks)} {
		objects, err := parseManifest(text)
		if err != nil {
			return nil, fmt.Errorf("the manifest is not valid YAML: %w", err)
		}
		slices.SortStableFunc(objects, func(a, b *kube.Object) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
		parts = append(parts, contents(objects))
	}
	return parts, nil
}

func contents(objects []*kube.Object) []any {
	list := make([]any, len(objects))
	for i, object := range objects {
		list[i] = object.Object
	}
	return list
}
