package helm

import (
	"context"
	"fmt"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/kube"
)

// chartCRDs are the objects in a chart's crds/, which an install creates before it renders.
type chartCRDs []*kube.Object

// readCRDs includes the subcharts that are enabled. Of two objects with one name it keeps the first, as an install does.
func readCRDs(desired *render.Desired) (crds chartCRDs, err error) {
	c, err := desired.Prepared()
	if err != nil {
		return nil, err
	}
	seen := map[[3]string]bool{}
	for _, file := range c.CRDObjects() {
		objects, err := manifests.Parse(string(file.File.Data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		for _, object := range objects {
			if key := [3]string{manifests.GroupKind(object), object.GetNamespace(), object.GetName()}; !seen[key] {
				seen[key], crds = true, append(crds, object)
			}
		}
	}
	return crds, nil
}

// readLive returns nil for an object that the cluster lacks.
func (s session) readLive(ctx context.Context, object *kube.Object) (ref kube.Ref, live *kube.Object, err error) {
	if ref, err = s.RefOf(ctx, object); err == nil {
		live, err = s.Client.GetIfExists(ctx, ref)
	}
	if err != nil {
		return ref, nil, fmt.Errorf("cannot read %s: %w", ref, err)
	}
	return ref, live, nil
}
