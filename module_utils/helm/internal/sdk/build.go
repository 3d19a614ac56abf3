package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
)

// Build turns a manifest into objects to write. It skips validation: on any server that checks fields
// itself, the SDK downloads the OpenAPI schemas only to learn that.
func (o *Operation) Build(reader io.Reader, _ bool) (resources helmkube.ResourceList, err error) {
	defer func() { o.deleteFailure = err }()
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	// What does not parse is for the SDK to report.
	objects, unparsed := manifests.Parse(string(text))
	o.cluster.Redactor.AddObjects(objects...)
	if o.cluster.Task.CheckMode && unparsed == nil {
		text = nil
		for _, object := range slices.DeleteFunc(objects, o.unserved) {
			data, err := json.Marshal(object.Object)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "---\n%s\n", data)
		}
	}
	return o.helmClient.Build(bytes.NewReader(text), false)
}

// unserved lets check mode go on without a CRD that this chart, or an earlier task, would have installed.
func (o *Operation) unserved(object *kube.Object) bool {
	kind := object.GroupVersionKind()
	if _, err := o.cluster.mapper.RESTMapping(kind.GroupKind()); !meta.IsNoMatchError(err) || kind.Kind == "" || manifests.IsBuiltIn(kind) {
		return false
	}
	if !slices.Contains(o.options.ComingKinds, kind.GroupKind()) {
		o.cluster.Task.Warn("The cluster does not serve %s of %s. A real run fails unless an earlier task adds its CRD.", kind.Kind, kind.GroupVersion())
	}
	return true
}
