package reconcile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
)

// maxAnnotationBytes is the API server's limit on an object's annotations together.
const maxAnnotationBytes = 256 << 10

// explainTooLarge adds the way out when the last-applied annotation is what takes an object past that limit.
func explainTooLarge(desired *kube.Object, err error) error {
	refused, ok := errors.AsType[*kube.APIError](err)
	if !ok || refused.Status().Details == nil || !slices.ContainsFunc(refused.Status().Details.Causes, func(cause metav1.StatusCause) bool {
		return cause.Type == metav1.CauseTypeTooLong && cause.Field == "metadata.annotations"
	}) {
		return err
	}
	if own, _ := json.Marshal(desired.GetAnnotations()); len(own) > maxAnnotationBytes {
		return err
	}
	return fmt.Errorf("%w; apply keeps a copy of the object in an annotation, and this one is too large for that: "+
		"add server_side_apply: {field_manager: ansible}, which needs no copy", err)
}
