package helm

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
	"kubego/module_utils/wait"
)

const discoveryLag = 10 * time.Second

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
			kind := kindOf(crd)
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

// awaitDiscovery waits until the server lists the kinds of new CRDs, which comes a little after they are
// established. Templates, the SDK and a repair go by that list. If it lags for long, they are left to complain.
func (s *session) awaitDiscovery(targets []*wait.Target) error {
	crds := slices.DeleteFunc(slices.Clone(targets), func(target *wait.Target) bool { return target.Ref.Kind != "CustomResourceDefinition" })
	if len(crds) == 0 {
		return nil
	}
	defer s.client.ForgetKinds()
	unlisted := func(target *wait.Target) bool {
		return slices.ContainsFunc(field[[]any](target.Object, "spec", "versions"), func(version any) bool {
			details, _ := version.(map[string]any)
			_, err := s.clients.mapper.RESTMapping(kindOf(target.Object), fmt.Sprint(details["name"]))
			return details["served"] == true && meta.IsNoMatchError(err)
		})
	}
	deadline := time.Now().Add(discoveryLag)
	for attempt := 0; ; attempt++ {
		if s.clients.mapper.Reset(); !slices.ContainsFunc(crds, unlisted) || time.Now().After(deadline) {
			return nil
		}
		if err := retry.Sleep(s.ctx, retry.Backoff(attempt)); err != nil {
			return err
		}
	}
}

func kindOf(crd *kube.Object) schema.GroupKind {
	return schema.GroupKind{Group: field[string](crd, "spec", "group"), Kind: field[string](crd, "spec", "names", "kind")}
}
