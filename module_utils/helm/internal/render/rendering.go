package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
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

// find returns the zero value, with a nil Object, if there is none.
func (r rendering) find(id objectID) renderedObject {
	if i := slices.IndexFunc(r, func(o renderedObject) bool { return o.id == id }); i >= 0 {
		return r[i]
	}
	return renderedObject{}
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
	for _, object := range r {
		theirs := other.find(object.id)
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
	return slices.DeleteFunc(slices.Clone(r), func(o renderedObject) bool { return touches(parts, o.id) })
}

func touches(parts []part, id objectID) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.objectID == id })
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
	data := map[string]string{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		for key := range nested.Map(object.Object, field) {
			data[key] = nested.Get[string](object.Object, field, key)
			if field == "stringData" {
				data[key] = base64.StdEncoding.EncodeToString([]byte(data[key]))
			}
		}
	}
	return data
}
