package render

import (
	"cmp"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// rendering is a manifest and its hooks without comments and layout.
type rendering []renderedObject

type renderedObject struct {
	*kube.Object
	id objectID
	// hook is nil for an object of the manifest.
	hook *release.Hook
}

// objectID matches a rendered object with a live one. Where either has no namespace, it holds the release's.
type objectID struct{ kind, namespace, name string }

func idOf(object *kube.Object, releaseNamespace string) objectID {
	return objectID{manifests.GroupKind(object), cmp.Or(object.GetNamespace(), releaseNamespace), object.GetName()}
}

// part is an object, or with key one entry of a Secret's or ConfigMap's data.
type part struct {
	objectID
	key string
}

func (p part) String() string {
	if p.key != "" {
		return fmt.Sprintf("the key %s of %s %s", p.key, p.kind, p.name)
	}
	return p.kind + " " + p.name
}

// parseRendering sorts the objects by kind, since versions of Helm differ in that order.
func parseRendering(manifest string, hooks []*release.Hook, namespace string) (r rendering, err error) {
	for _, hook := range append([]*release.Hook{nil}, hooks...) {
		if hook != nil {
			manifest = hook.Manifest
		}
		objects, err := manifests.Parse(manifest)
		if err != nil {
			return nil, fmt.Errorf("the manifest is not valid YAML: %w", err)
		}
		for _, object := range objects {
			r = append(r, renderedObject{object, idOf(object, namespace), hook})
		}
	}
	slices.SortStableFunc(r, func(a, b renderedObject) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
	return r, nil
}

// byID has the first object with each id. Any other id gives the zero value, whose Object is nil.
func (r rendering) byID() map[objectID]renderedObject {
	index := make(map[objectID]renderedObject, len(r))
	for _, object := range slices.Backward(r) {
		index[object.id] = object
	}
	return index
}

// inOrder is the form for comparing whole renderings. It lets names be random.
func (r rendering) inOrder() any {
	list := make([]any, len(r))
	for i, object := range r {
		list[i] = object.Object.Object
	}
	return list
}

// byName is the form for comparing renderings that hold different objects.
func (r rendering) byName() any {
	named := map[string]any{}
	for _, object := range r {
		named[fmt.Sprint(object.id)] = object.Object.Object
	}
	return named
}

// missingFrom lists the objects and keys that other lacks.
func (r rendering) missingFrom(other rendering) (missing []part) {
	others := other.byID()
	for _, object := range r {
		theirs := others[object.id]
		if theirs.Object == nil {
			missing = append(missing, part{objectID: object.id})
			continue
		}
		kept := dataOf(theirs.Object)
		for key := range dataOf(object.Object) {
			if _, has := kept[key]; !has {
				missing = append(missing, part{object.id, key})
			}
		}
	}
	return missing
}

// without leaves out the objects that the parts belong to.
func (r rendering) without(parts []part) rendering {
	touched := objectsOf(parts)
	return slices.DeleteFunc(slices.Clone(r), func(o renderedObject) bool { return touched.Has(o.id) })
}

func objectsOf(parts []part) sets.Set[objectID] {
	ids := sets.New[objectID]()
	for _, p := range parts {
		ids.Insert(p.objectID)
	}
	return ids
}

// runsOn reports whether the object is a hook for one of the events.
func (o renderedObject) runsOn(events ...release.HookEvent) bool {
	return o.hook != nil && slices.ContainsFunc(o.hook.Events, func(event release.HookEvent) bool { return slices.Contains(events, event) })
}

func (o renderedObject) runsOnlyOnInstall() bool {
	return o.hook != nil && !slices.ContainsFunc(o.hook.Events, func(event release.HookEvent) bool {
		return event != release.HookPreInstall && event != release.HookPostInstall
	})
}

// dataOf is a Secret's or ConfigMap's data as the server holds it. It is nil for any other kind, and for no object.
func dataOf(object *kube.Object) map[string]string {
	if object == nil || !slices.Contains([]string{"Secret", "ConfigMap"}, manifests.GroupKind(object)) {
		return nil
	}
	data, stored := map[string]string{}, reconcile.AsStored(object)
	for _, field := range []string{"data", "binaryData"} {
		for key := range nested.Map(stored, field) {
			data[key] = nested.Get[string](stored, field, key)
		}
	}
	return data
}
