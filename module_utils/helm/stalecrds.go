package helm

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// maxNamedCRDs bounds the CRDs that a warning names.
const maxNamedCRDs = 5

// warnOfStaleCRDs only reads, since many who upgrade a release may not write CRDs. What cannot be read
// is passed over: the upgrade does not need it.
func (s session) warnOfStaleCRDs(ctx context.Context, crds chartCRDs) {
	stale := make([]string, len(crds))
	parallel.Each(len(crds), parallel.Requests, func(i int) bool {
		ref, live, err := s.readLive(ctx, crds[i])
		switch {
		case err != nil, !ref.IsCRD():
		case live == nil:
			stale[i] = ref.Name + " is missing"
		case !s.BelongsToAnother(live) && specsDiffer(crds[i], live):
			stale[i] = ref.Name + " differs"
		}
		return true
	})
	stale = slices.DeleteFunc(stale, func(finding string) bool { return finding == "" })
	if more := len(stale) - maxNamedCRDs; more > 0 {
		stale = append(stale[:maxNamedCRDs], fmt.Sprintf("and %d more", more))
	}
	if len(stale) > 0 {
		s.Task.Warn("Release %s/%s: an upgrade leaves the chart's crds/ alone, and the cluster's are stale: %s. "+
			"Set upgrade_crds to apply them, or skip_crds if they are managed elsewhere.", s.Namespace, s.Name, strings.Join(stale, ", "))
	}
}

// specsDiffer compares two CRDs as the server would store them. It leaves out their conversion, which controllers fill in.
func specsDiffer(a, b *kube.Object) bool {
	var specs [2]apiextensions.CustomResourceDefinitionSpec
	for i, crd := range []*kube.Object{a, b} {
		text, err := json.Marshal(crd.Object["spec"])
		if err != nil || json.Unmarshal(text, &specs[i]) != nil {
			return true
		}
		apiextensions.SetDefaults_CustomResourceDefinitionSpec(&specs[i])
		specs[i].Conversion = nil
	}
	return !equality.Semantic.DeepEqual(specs[0], specs[1])
}
