package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// withoutDowngrades leaves out, with a warning, the updates that would set a CRD back. Its objects would lose the newer fields.
func (o *observation) withoutDowngrades(s session, upgrades []crdUpgrade, prepared *chart.Chart) []crdUpgrade {
	// The whole history counts, since the older chart is the deployed one from the second run on.
	newer := o.newerVersion(prepared)
	// A history may be pruned, or another release's. Then only a change of chart vouches for a schema that shrinks.
	base := o.history.Base()
	chartChanges := base != nil && !o.desired.SameContent(base, prepared)
	var left []string
	upgrades = slices.DeleteFunc(upgrades, func(upgrade crdUpgrade) bool {
		live := upgrade.preview.Before
		leave := live != nil && (newer != "" && !hasMoreFields(upgrade.desired, live) || !chartChanges && hasMoreFields(live, upgrade.desired))
		if leave {
			left = append(left, live.GetName())
		}
		return leave
	})
	if len(left) > 0 {
		why := "the chart's CRDs only lack fields that the cluster's have"
		if newer != "" {
			why = fmt.Sprintf("the chart is older than version %s, which the release has had", newer)
		}
		o.crdNote = fmt.Sprintf("%s, so upgrade_crds leaves these CRDs as they are: %s", why, strings.Join(left, ", "))
		s.Task.Warn("Release %s/%s: %s. To set them back, and lose the newer fields of their objects, apply them with the k8s module.",
			s.Namespace, s.Name, o.crdNote)
	}
	return upgrades
}

// newerVersion returns a later version of the chart, or of one of its subcharts, that one of the revisions has, or "".
func (o *observation) newerVersion(c *chart.Chart) string {
	wanted := versionsIn(c)
	for _, revision := range o.history {
		had := versionsIn(revision.Chart)
		for _, name := range slices.Sorted(maps.Keys(had)) {
			if wanted[name] != nil && had[name].GreaterThan(wanted[name]) {
				return had[name].Original() + " of " + name
			}
		}
	}
	return ""
}

// versionsIn returns, by name, the versions of a chart and of those subcharts that it pins. A record holds no more of them.
func versionsIn(c *chart.Chart) map[string]*semver.Version {
	pinned := slices.Concat(c.Metadata.Dependencies, cmp.Or(c.Lock, &chart.Lock{}).Dependencies, []*chart.Dependency{{Name: c.Name(), Version: c.Metadata.Version}})
	versions := map[string]*semver.Version{}
	for _, dependency := range pinned {
		if version, err := semver.NewVersion(dependency.Version); err == nil {
			versions[dependency.Name] = version
		}
	}
	return versions
}

// hasMoreFields reports whether one CRD's schemas have all the fields of another's, and more.
func hasMoreFields(crd, other *kube.Object) bool {
	has, others := schemaFields(crd), schemaFields(other)
	return len(others) < len(has) && !slices.ContainsFunc(slices.Collect(maps.Keys(others)), func(field string) bool { return !has[field] })
}

// schemaFields returns the path of every field that a CRD declares, each starting with its version.
func schemaFields(crd *kube.Object) map[string]bool {
	fields := map[string]bool{}
	var walk func(path string, schema map[string]any)
	walk = func(path string, schema map[string]any) {
		fields[path] = true
		for name := range nested.Map(schema, "properties") {
			walk(path+"."+name, nested.Map(schema, "properties", name))
		}
		for _, inner := range []string{"items", "additionalProperties"} {
			if item := nested.Map(schema, inner); item != nil {
				walk(path, item)
			}
		}
	}
	for _, version := range nested.Maps(crd.Object, "spec", "versions") {
		walk(nested.Get[string](version, "name"), nested.Map(version, "schema", "openAPIV3Schema"))
	}
	return fields
}
