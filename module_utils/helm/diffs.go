package helm

import (
	"cmp"
	"reflect"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// showChanges adds a diff for each object that differs between two revisions, either of which may be nil.
func (s *session) showChanges(before, after *release.Release) {
	if !s.task.DiffMode {
		return
	}
	before, after = cmp.Or(before, &release.Release{}), cmp.Or(after, &release.Release{})
	shown := s.showObjects(before.Manifest, after.Manifest, "")
	if after.Chart != nil {
		shown += s.showObjects(hookManifest(before.Hooks), hookManifest(after.Hooks), " (hook)")
	}
	if shown == 0 {
		name := "release " + s.namespace + "/" + s.name
		s.task.AddDiff(ansible.Diff{BeforeHeader: name, AfterHeader: name, Before: outline(before), After: outline(after)})
	}
}

func outline(revision *release.Release) map[string]any {
	if revision.Chart == nil {
		return map[string]any{}
	}
	return map[string]any{"revision": revision.Version, "chart": chartName(revision)}
}

func (s *session) showObjects(before, after, suffix string) (shown int) {
	type key struct{ group, name string }
	type pair struct{ before, after *kube.Object }
	var order []key
	pairs := map[key]*pair{}
	collect := func(manifest string, place func(*pair, *kube.Object)) {
		// A manifest that does not parse is never stored.
		objects, _ := parseManifest(manifest)
		for _, object := range objects {
			ref, _ := s.refOf(object)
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
		if stays := p.after.Object == nil && isKept(p.before); !stays && !reflect.DeepEqual(p.before, p.after) {
			s.task.AddDiff(diff.Objects(id.name+suffix, p.before.Object, p.after.Object, nil))
			shown++
		}
	}
	return shown
}
