package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// PodSelector returns an object's spec.selector as a list request spells it, or "" if it has none.
// In the older kinds that field is a plain map.
func PodSelector(object *Object) (_ string, err error) {
	var selector metav1.LabelSelector
	if selector.MatchLabels, _, err = unstructured.NestedStringMap(object.Object, "spec", "selector"); err != nil {
		fields, _, _ := unstructured.NestedMap(object.Object, "spec", "selector")
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector); err != nil {
			return "", err
		}
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil {
		return "", err
	}
	return parsed.String(), nil
}
