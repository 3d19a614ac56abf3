package helm

import (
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
		leave := live != nil && (newer != "" || !chartChanges && onlyDropsFields(live, upgrade.desired))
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

// newerVersion returns a later version of the chart that one of the revisions has, or "".
func (o *observation) newerVersion(c *chart.Chart) string {
	wanted, err := semver.NewVersion(c.Metadata.Version)
	for _, revision := range o.history {
		had, unparsed := semver.NewVersion(revision.Chart.Metadata.Version)
		if err == nil && unparsed == nil && revision.Chart.Name() == c.Name() && had.GreaterThan(wanted) {
			return had.Original()
		}
	}
	return ""
}

// onlyDropsFields reports whether the desired CRD's schemas lack some of the live one's fields, and add none.
func onlyDropsFields(live, desired *kube.Object) bool {
	has, wants := schemaFields(live), schemaFields(desired)
	return len(wants) < len(has) && !slices.ContainsFunc(slices.Collect(maps.Keys(wants)), func(field string) bool { return !has[field] })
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
