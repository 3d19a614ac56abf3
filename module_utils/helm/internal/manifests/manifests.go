// Package manifests reads the YAML that a chart renders to, and that a record holds.
package manifests

import (
	"errors"
	"io"
	"strings"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// CRDKind is what GroupKind returns for a CustomResourceDefinition.
const CRDKind = "CustomResourceDefinition.apiextensions.k8s.io"

// The annotations by which Helm marks an object as a release's.
const (
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// ReleaseOf returns the "namespace/name" of the release that a live object belongs to, or "".
func ReleaseOf(object *kube.Object) string {
	annotations := object.GetAnnotations()
	if owner := annotations[ReleaseNamespaceAnnotation] + "/" + annotations[ReleaseNameAnnotation]; owner != "/" {
		return owner
	}
	return ""
}

// Parse reads a manifest as the SDK does when it applies one, with each list replaced by its items.
func Parse(manifest string) (objects []*kube.Object, err error) {
	for decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(manifest), 4096); ; {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return objects, err
		}
		var content map[string]any
		if len(document.Raw) > 0 {
			if err := utiljson.Unmarshal(document.Raw, &content); err != nil {
				return objects, err
			}
		}
		objects = appendFlat(objects, content)
	}
}

func appendFlat(objects []*kube.Object, content map[string]any) []*kube.Object {
	object := &kube.Object{Object: content}
	value, hasItems := content["items"]
	if items, isList := value.([]any); isList || hasItems && value == nil || object.GetKind() == "List" {
		for _, item := range items {
			inner, _ := item.(map[string]any)
			// The items of a typed list, such as a RoleList, need not repeat their type.
			if inner != nil && inner["kind"] == nil && inner["apiVersion"] == nil {
				inner["apiVersion"], inner["kind"] = object.GetAPIVersion(), strings.TrimSuffix(object.GetKind(), "List")
			}
			objects = appendFlat(objects, inner)
		}
	} else if len(content) > 0 {
		objects = append(objects, object)
	}
	return objects
}

// OfHooks joins hooks into one manifest.
func OfHooks(hooks []*release.Hook) string {
	var manifest strings.Builder
	for _, hook := range hooks {
		manifest.WriteString(Document(hook.Path, hook.Manifest))
	}
	return manifest.String()
}

// GroupKind names an object's kind as in "Deployment.apps" or "Secret".
func GroupKind(object *kube.Object) string { return object.GroupVersionKind().GroupKind().String() }

// IsBuiltIn reports whether a kind's group is one of Kubernetes' own, also for a version that it has removed.
func IsBuiltIn(kind schema.GroupVersionKind) bool { return scheme.Scheme.IsGroupRegistered(kind.Group) }

// GoType returns a function that makes an empty value of a kind's Go type. As in Helm, only a kind that has one takes a
// strategic merge patch. For any other it returns nil.
func GoType(kind schema.GroupVersionKind) func() any {
	if kind == apiextensions.SchemeGroupVersion.WithKind(kube.CRDs.Kind) {
		return func() any { return &apiextensions.CustomResourceDefinition{} }
	} else if !scheme.Scheme.Recognizes(kind) {
		return nil
	}
	return func() any {
		typed, _ := scheme.Scheme.New(kind)
		return typed
	}
}

// IsKept reports whether Helm leaves an object in the cluster when the release drops it.
func IsKept(object *kube.Object) bool {
	return strings.EqualFold(strings.TrimSpace(nested.Get[string](object.Object, "metadata", "annotations", helmkube.ResourcePolicyAnno)), helmkube.KeepPolicy)
}

// Kept returns a copy of an object with the annotation that IsKept looks for.
func Kept(object *kube.Object) *kube.Object {
	return &kube.Object{Object: nested.With(object.Object, helmkube.KeepPolicy, "metadata", "annotations", helmkube.ResourcePolicyAnno)}
}

// Document is one template's output as a manifest holds it.
func Document(path, content string) string { return "---\n# Source: " + path + "\n" + content + "\n" }

// Contents returns the objects as a JSON list.
func Contents(objects []*kube.Object) []any {
	list := make([]any, len(objects))
	for i, object := range objects {
		list[i] = object.Object
	}
	return list
}
