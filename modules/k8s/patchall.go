package k8s

import (
	"context"
	"errors"
	"fmt"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

func (o *options) checkPatchAll() error {
	switch {
	case !o.PatchAll:
	case o.State != statePatched:
		return errors.New("patch_all needs state: patched")
	case o.Force || o.Apply:
		return errors.New("patch_all cannot go with force, or with apply, on the server too: they would remove from each match what the definition omits")
	}
	return nil
}

// expandToMatches puts a step for each matching object in place of each of patch_all's definitions.
func (l *loader) expandToMatches(ctx context.Context, definitions []*step) (steps []*step, err error) {
	if l.selector.Empty() && isMentioned(l.task, "label_selectors") {
		return nil, errors.New("label_selectors is empty, so patch_all would patch every object; if that is meant, leave the option out")
	}
	for _, s := range definitions {
		if name := s.object.GetName() + s.object.GetGenerateName(); name != "" {
			return nil, fmt.Errorf("patch_all chooses objects by label_selectors, but the task also names %s %s; remove one of the two", s.object.GetKind(), name)
		}
		names, err := l.matchingNames(ctx, s.object)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			steps = append(steps, &step{object: &kube.Object{Object: nested.With(s.object.Object, name, "metadata", "name")}, vaulted: s.vaulted})
		}
	}
	return steps, nil
}

func (l *loader) matchingNames(ctx context.Context, definition *kube.Object) (names []string, err error) {
	resource, err := l.client.Find(ctx, definition.GetAPIVersion(), definition.GetKind())
	if err != nil {
		return nil, err
	}
	if resource.Namespaced && definition.GetNamespace() == "" && isMentioned(l.task, "namespace") {
		return nil, errors.New("namespace is empty, so patch_all would patch the objects in the context's; if that is meant, leave the option out")
	}
	collection := l.refFor(resource, definition)
	objects, err := l.client.ListToWrite(ctx, collection, kube.Selector{Labels: l.options.LabelSelectors, MetadataOnly: true})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", collection, err)
	}
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	return names, nil
}
