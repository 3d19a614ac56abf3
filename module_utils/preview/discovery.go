package preview

import (
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/version"

	"kubego/internal/nested"
)

type tree = map[string]any

var customVerbs = []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"}

// discover answers for the list of all groups, and for the kinds of one version, with the kinds whose CRDs dry runs have written.
func (o *operation) discover() ([]byte, error) {
	data, err := o.send(o.ctx, o.Request)
	var changed []*entry
	if o.Group == "" && o.Path == "/apis" || o.version != "" && strings.Contains(o.Group, ".") {
		changed = slices.SortedFunc(maps.Values(o.entriesIn(kinds, o.Group)), func(a, b *entry) int { return a.compare(b.name) })
	}
	if len(changed) == 0 || err != nil && !apierrors.IsNotFound(err) {
		return data, err
	}
	if err != nil {
		data = encode(tree{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": o.apiVersion()})
	}
	answer, failure := decode(data)
	if failure != nil {
		return data, nil //nolint:nilerr // the caller reads the answer too
	}
	for _, kind := range changed {
		switch {
		case o.version != "":
			editVersion(answer.Object, kind, o.version)
		case answer.GetKind() == "APIGroupDiscoveryList":
			editAggregated(answer.Object, kind)
		default:
			editGroups(answer.Object, kind)
		}
	}
	if o.version != "" && len(nested.Maps(answer.Object, "resources")) == 0 {
		return nil, apierrors.NewNotFound(o.groupResource(), o.apiVersion())
	}
	return encode(answer.Object), nil
}

// served is a custom kind at one version.
type served struct {
	version      string
	names        tree
	scope        string
	subresources []string
}

func servedBy(kind *entry) (all []served) {
	if !kind.exists() {
		return nil
	}
	spec := nested.Map(kind.object().Object, "spec")
	for _, at := range nested.Maps(spec, "versions") {
		if at["served"] == true {
			subresources := slices.Sorted(maps.Keys(nested.Map(at, "subresources")))
			all = append(all, served{nested.Get[string](at, "name"), nested.Map(spec, "names"), nested.Get[string](spec, "scope"), subresources})
		}
	}
	return all
}

// remove takes the matching dictionaries out of one of parent's lists.
func remove(parent tree, list string, matches func(tree) bool) {
	parent[list] = slices.DeleteFunc(nested.Get[[]any](parent, list), func(item any) bool { return matches(nested.Map(item)) })
}

func add(parent tree, list string, item tree) {
	parent[list] = append(nested.Get[[]any](parent, list), item)
}

// find returns the dictionary in one of parent's lists that has the value at a path. It adds one if need be.
func find(parent tree, list, value string, path ...string) tree {
	for _, item := range nested.Maps(parent, list) {
		if nested.Get[string](item, path...) == value {
			return item
		}
	}
	item := nested.With(nil, value, path...)
	add(parent, list, item)
	return item
}

// preferNewest sorts a group's versions as the server does.
func preferNewest(group tree) {
	slices.SortStableFunc(nested.Get[[]any](group, "versions"), func(a, b any) int {
		return version.CompareKubeAwareVersionStrings(nested.Get[string](b, "version"), nested.Get[string](a, "version"))
	})
}

func editVersion(list tree, kind *entry, wanted string) {
	remove(list, "resources", func(r tree) bool { return strings.Split(nested.Get[string](r, "name"), "/")[0] == kind.Name })
	for _, at := range servedBy(kind) {
		if at.version != wanted {
			continue
		}
		listed := tree{
			"name": kind.Name, "kind": at.names["kind"], "singularName": at.names["singular"], "shortNames": at.names["shortNames"],
			"categories": at.names["categories"], "namespaced": at.scope == "Namespaced", "verbs": customVerbs,
		}
		add(list, "resources", listed)
		for _, subresource := range at.subresources {
			add(list, "resources", nested.With(listed, kind.Name+"/"+subresource, "name"))
		}
	}
}

func editAggregated(all tree, kind *entry) {
	group := find(all, "items", kind.Namespace, "metadata", "name")
	for _, at := range nested.Maps(group, "versions") {
		remove(at, "resources", func(r tree) bool { return r["resource"] == kind.Name })
	}
	for _, at := range servedBy(kind) {
		answers := tree{"group": kind.Namespace, "version": at.version, "kind": at.names["kind"]}
		listed := tree{
			"resource": kind.Name, "responseKind": answers, "singularResource": at.names["singular"], "shortNames": at.names["shortNames"],
			"categories": at.names["categories"], "scope": at.scope, "verbs": customVerbs,
		}
		for _, subresource := range at.subresources {
			add(listed, "subresources", tree{"subresource": subresource, "responseKind": answers, "verbs": []string{"get", "patch", "update"}})
		}
		add(find(group, "versions", at.version, "version"), "resources", listed)
	}
	remove(group, "versions", func(at tree) bool { return at["freshness"] != "Stale" && len(nested.Maps(at, "resources")) == 0 })
	preferNewest(group)
	remove(all, "items", func(g tree) bool { return len(nested.Maps(g, "versions")) == 0 })
}

// editGroups is for the list of a server before 1.30, which names no kinds. So it can only add.
func editGroups(all tree, kind *entry) {
	for _, at := range servedBy(kind) {
		group := find(all, "groups", kind.Namespace, "name")
		listed := find(group, "versions", at.version, "version")
		listed["groupVersion"] = kind.Namespace + "/" + at.version
		preferNewest(group)
		group["preferredVersion"] = nested.Maps(group, "versions")[0]
	}
}
