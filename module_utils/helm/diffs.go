package helm

import (
	"cmp"
	"context"
	"reflect"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/kube"
)

// addDiffs shows the release, and each object that differs between two revisions, either of which may be nil.
func addDiffs(ctx context.Context, target kubeadapter.Target, before, after *release.Release) {
	if !target.Task.ShowsChanges() {
		return
	}
	before, after = cmp.Or(before, &release.Release{}), cmp.Or(after, &release.Release{})
	objects := differingObjects(ctx, target, before.Manifest, after.Manifest)
	var hooks []objectVersions
	if after.Chart != nil {
		hooks = differingObjects(ctx, target, manifests.OfHooks(before.Hooks), manifests.OfHooks(after.Hooks))
	}
	target.Task.AddChange(releaseChange(target, before, after, hooks))
	for _, object := range objects {
		target.RecordObject(object.ref, "", object.before, object.after, nil)
	}
	for _, hook := range hooks {
		target.Task.AddDiff(diff.Objects(hook.ref.String()+" (hook)", hook.before, hook.after, nil))
	}
	if len(objects)+len(hooks) == 0 {
		name := target.Title()
		target.Task.AddDiff(ansible.Diff{BeforeHeader: name, AfterHeader: name, Before: outline(before), After: outline(after)})
	}
}

// releaseChange only names the hooks. Whether one is created or deleted depends on its events and policy, not on the manifests.
func releaseChange(target kubeadapter.Target, before, after *release.Release, hooks []objectVersions) ansible.Change {
	switch {
	case after.Chart == nil:
		return target.Change(ansible.Deleted)
	case before.Chart == nil:
		change := target.Change(ansible.Created)
		change.Notes = []string{"chart " + chartName(after)}
		return change
	}
	change := target.Change(ansible.Updated)
	change.Fields = diff.Fields(ansible.Diff{Before: outline(before), After: outline(after)})
	for _, hook := range hooks {
		change.Notes = append(change.Notes, "the hook "+hook.ref.String()+" differs")
	}
	return change
}

// explainChange gives the release's change its reason, and the note unless that is empty. It also lists a release that changed with no new
// revision to show for it, as after a repair or atomic's undoing.
func explainChange(target kubeadapter.Target, next plan.Plan, note string) {
	change := target.Change(ansible.Updated)
	if next.Action == plan.Upgrade || next.Action == plan.Repair || next.Action == plan.UpgradeCRDs {
		change.Notes = []string{next.Reason}
	}
	if note != "" {
		change.Notes = append(change.Notes, note)
	}
	if next.Action != plan.None {
		target.Task.AmendChange(change)
	}
}

func outline(revision *release.Release) map[string]any {
	if revision.Chart == nil {
		return map[string]any{}
	}
	return map[string]any{"revision": revision.Version, "chart": chartName(revision)}
}

// objectVersions is an object in two manifests. It is nil in one that lacks it.
type objectVersions struct {
	ref           kube.Ref
	before, after map[string]any
}

func differingObjects(ctx context.Context, target kubeadapter.Target, before, after string) (differing []objectVersions) {
	type key struct{ group, name string }
	var order []key
	all := map[key]*objectVersions{}
	collect := func(manifest string, place func(*objectVersions, map[string]any)) {
		// A manifest that does not parse is never stored.
		objects, _ := manifests.Parse(manifest)
		for _, object := range objects {
			ref, _ := target.RefOf(ctx, object)
			id := key{ref.Group, ref.String()}
			if all[id] == nil {
				order, all[id] = append(order, id), &objectVersions{ref: ref}
			}
			place(all[id], object.Object)
		}
	}
	collect(after, func(v *objectVersions, object map[string]any) { v.after = object })
	collect(before, func(v *objectVersions, object map[string]any) { v.before = object })
	for _, id := range order {
		v := all[id]
		stays := v.after == nil && (manifests.IsKept(&kube.Object{Object: v.before}) || target.Spares(v.ref))
		if !stays && !reflect.DeepEqual(v.before, v.after) {
			differing = append(differing, *v)
		}
	}
	return differing
}
