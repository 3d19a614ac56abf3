package helm

import (
	"errors"
	"io"
	"strings"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"kubego/module_utils/kube"
)

const crdKind = "CustomResourceDefinition.apiextensions.k8s.io"

// parseManifest reads a manifest as the SDK does when it applies one, with each list replaced by its items.
func parseManifest(manifest string) (objects []*kube.Object, err error) {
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
	if items, isList := content["items"].([]any); isList || object.GetKind() == "List" {
		for _, item := range items {
			inner, _ := item.(map[string]any)
			objects = appendFlat(objects, inner)
		}
	} else if len(content) > 0 {
		objects = append(objects, object)
	}
	return objects
}

func hookManifest(hooks []*release.Hook) string {
	var manifest strings.Builder
	for _, hook := range hooks {
		manifest.WriteString(sourced(hook.Path, hook.Manifest))
	}
	return manifest.String()
}

func groupKind(object *kube.Object) string { return object.GroupVersionKind().GroupKind().String() }

// isBuiltIn includes the versions that Kubernetes has removed.
func isBuiltIn(kind schema.GroupVersionKind) bool { return scheme.Scheme.IsGroupRegistered(kind.Group) }

func isKept(object *kube.Object) bool {
	return strings.EqualFold(strings.TrimSpace(field[string](object, "metadata", "annotations", helmkube.ResourcePolicyAnno)), helmkube.KeepPolicy)
}

// refOf says where an object of the release lives. For an unknown kind it still gives a name for messages.
func (s *session) refOf(object *kube.Object) (kube.Ref, error) {
	resource, err := s.client.Find(s.ctx, object.GetAPIVersion(), object.GetKind())
	if err != nil {
		resource = kube.Resource{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespaced: true}
	}
	if object.GetNamespace() != "" {
		return resource.RefOf(object), err
	}
	return resource.Ref(s.namespace, object.GetName()), err
}
