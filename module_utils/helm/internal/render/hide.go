package render

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/responsebody"
	"kubego/module_utils/kube"
)

// hidingTransport shows lookup the cluster without some of its objects.
type hidingTransport struct {
	next  http.RoundTripper
	hides func(*kube.Object) bool
}

func (t hidingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return responsebody.Edit(t.next, request, t.withoutHidden)
}

// withoutHidden returns nil for a hidden object.
func (t hidingTransport) withoutHidden(body []byte) []byte {
	answer := &kube.Object{}
	switch {
	case json.Unmarshal(body, &answer.Object) != nil: // lookup reports it
	case answer.GetName() == "" && answer.IsList():
		answer.Object["items"] = slices.DeleteFunc(nested.Get[[]any](answer.Object, "items"), func(item any) bool {
			content, _ := item.(map[string]any)
			// The items of a built-in kind's list do not name their kind.
			object := &kube.Object{Object: content}
			object.SetAPIVersion(answer.GetAPIVersion())
			object.SetKind(strings.TrimSuffix(answer.GetKind(), "List"))
			return t.hides(object)
		})
		body, _ = json.Marshal(answer.Object) // it was decoded from JSON
	case answer.GetName() != "" && t.hides(answer):
		return nil
	}
	return body
}

// withoutAPIsOf returns .Capabilities as they would be without the CRDs and APIServices among the objects.
func withoutAPIsOf(objects rendering, capabilities *chartutil.Capabilities) *chartutil.Capabilities {
	var added []string
	for _, object := range objects {
		if crd := kube.ReadCRD(object.Object); crd != nil {
			for _, resource := range crd.Served {
				added = append(added, resource.APIVersion(), resource.APIVersion()+"/"+resource.Kind)
			}
		} else if object.id.kind == "APIService.apiregistration.k8s.io" {
			version, group, _ := strings.Cut(object.id.name, ".")
			added = append(added, group+"/"+version)
			for _, api := range capabilities.APIVersions {
				if strings.HasPrefix(api, group+"/"+version+"/") {
					added = append(added, api)
				}
			}
		}
	}
	rest := capabilities.Copy()
	rest.APIVersions = slices.DeleteFunc(slices.Clone(rest.APIVersions), func(api string) bool { return slices.Contains(added, api) })
	return rest
}
