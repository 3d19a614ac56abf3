package drift

import "kubego/module_utils/kube"

// Owner returns the release that a live object belongs to, as "namespace/name", or "" for none.
func Owner(live *kube.Object) string {
	annotations := live.GetAnnotations()
	if owner := annotations[releaseNamespaceAnnotation] + "/" + annotations[releaseNameAnnotation]; owner != "/" {
		return owner
	}
	return ""
}
