package helm

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/module_utils/diff"
)

// foreseeCRDs shows those of crds/ that are new, and in check mode lets the templates count on them.
func (s *session) foreseeCRDs(w *wish) error {
	c, err := w.prepared()
	if err != nil {
		return err
	}
	var served []string
	for _, file := range c.CRDObjects() {
		objects, err := parseManifest(string(file.File.Data))
		if err != nil {
			return fmt.Errorf("%s: %w", file.Filename, err)
		}
		for _, crd := range objects {
			kind := schema.GroupKind{Group: field[string](crd, "spec", "group"), Kind: field[string](crd, "spec", "names", "kind")}
			s.cluster.coming = append(s.cluster.coming, kind)
			for _, version := range field[[]any](crd, "spec", "versions") {
				details, _ := version.(map[string]any)
				served = append(served, fmt.Sprint(kind.Group, "/", details["name"]), fmt.Sprint(kind.Group, "/", details["name"], "/", kind.Kind))
			}
			if ref, err := s.refOf(crd); err == nil && s.task.DiffMode {
				if _, err := s.client.Get(s.ctx, ref); apierrors.IsNotFound(err) {
					s.task.AddDiff(diff.Objects(ref.String(), nil, crd.Object, nil))
				}
			}
		}
	}
	if s.task.CheckMode && served != nil {
		if s.config.Capabilities, err = s.capabilities(needs{version: true, apis: true}); err == nil {
			s.config.Capabilities.APIVersions = append(s.config.Capabilities.APIVersions, served...)
		}
	}
	return err
}
