package helm

import (
	"cmp"
	"context"
	"reflect"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/sdk"
	"kubego/module_utils/kube"
)

// addDiffs adds a diff for each object that differs between two revisions, either of which may be nil.
func addDiffs(ctx context.Context, target sdk.Target, before, after *release.Release) {
	if !target.Task.DiffMode {
		return
	}
	before, after = cmp.Or(before, &release.Release{}), cmp.Or(after, &release.Release{})
	shown := addObjectDiffs(ctx, target, before.Manifest, after.Manifest, "")
	if after.Chart != nil {
		shown += addObjectDiffs(ctx, target, manifests.OfHooks(before.Hooks), manifests.OfHooks(after.Hooks), " (hook)")
	}
	if shown == 0 {
		name := "release " + target.Namespace + "/" + target.Name
		target.Task.AddDiff(ansible.Diff{BeforeHeader: name, AfterHeader: name, Before: outline(before), After: outline(after)})
	}
}

func outline(revision *release.Release) map[string]any {
	if revision.Chart == nil {
		return map[string]any{}
	}
	return map[string]any{"revision": revision.Version, "chart": chartName(revision)}
}

func addObjectDiffs(ctx context.Context, target sdk.Target, before, after, suffix string) (shown int) {
	type key struct{ group, name string }
	type pair struct{ before, after *kube.Object }
	var order []key
	pairs := map[key]*pair{}
	collect := func(manifest string, place func(*pair, *kube.Object)) {
		// A manifest that does not parse is never stored.
		objects, _ := manifests.Parse(manifest)
		for _, object := range objects {
			ref, _ := target.RefOf(ctx, object)
			id := key{ref.Group, ref.String()}
			if pairs[id] == nil {
				order, pairs[id] = append(order, id), &pair{&kube.Object{}, &kube.Object{}}
			}
			place(pairs[id], object)
		}
	}
	collect(after, func(p *pair, object *kube.Object) { p.after = object })
	collect(before, func(p *pair, object *kube.Object) { p.before = object })
	for _, id := range order {
		p := pairs[id]
		if stays := p.after.Object == nil && manifests.IsKept(p.before); !stays && !reflect.DeepEqual(p.before, p.after) {
			target.Task.AddDiff(diff.Objects(id.name+suffix, p.before.Object, p.after.Object, nil))
			shown++
		}
	}
	return shown
}
