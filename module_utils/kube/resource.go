package kube

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is any Kubernetes object.
type Object = unstructured.Unstructured

// Resource is a kind as the server serves it.
type Resource struct {
	Group, Version, Kind, Plural, Singular string
	Namespaced                             bool
	ShortNames, Categories, Verbs          []string
	Subresources                           []string
	// Preferred marks the group's preferred version. Only Discover knows it.
	Preferred bool
}

// Built-in kinds that need no look-up.
var (
	Pods            = Resource{Version: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
	Nodes           = Resource{Version: "v1", Kind: "Node", Plural: "nodes"}
	Namespaces      = Resource{Version: "v1", Kind: "Namespace", Plural: "namespaces"}
	ConfigMaps      = Resource{Version: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}
	Secrets         = Resource{Version: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true}
	ServiceAccounts = Resource{Version: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts", Namespaced: true}
	ReplicaSets     = Resource{Group: "apps", Version: "v1", Kind: "ReplicaSet", Plural: "replicasets", Namespaced: true}
)

// APIVersion returns the group and version as an object spells them.
func (r Resource) APIVersion() string {
	return schema.GroupVersion{Group: r.Group, Version: r.Version}.String()
}

// Is reports whether the resource is the given kind of the given group, in any version.
func (r Resource) Is(group, kind string) bool { return r.Group == group && r.Kind == kind }

// Ref names an object, or with no name a collection. A cluster-wide kind has no namespace.
func (r Resource) Ref(namespace, name string) Ref {
	if !r.Namespaced {
		namespace = ""
	}
	return Ref{Resource: r, Namespace: namespace, Name: name}
}

// RefOf names an object of this resource.
func (r Resource) RefOf(object *Object) Ref { return r.Ref(object.GetNamespace(), object.GetName()) }

// Ref is the address of an object or a collection.
type Ref struct {
	Resource
	Namespace, Name string
	// Subresource is a part of the object, such as scale or log.
	Subresource string
}

// Sub addresses a subresource.
func (r Ref) Sub(subresource string) Ref {
	r.Subresource = subresource
	return r
}

// String is how messages name the object: "Deployment shop/web".
func (r Ref) String() string {
	switch {
	case r.Name == "" && r.Namespace == "":
		return r.Kind
	case r.Name == "":
		return r.Kind + " in namespace " + r.Namespace
	case r.Namespace == "":
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Path returns the escaped URL path, or an error for a name that would address something else.
func (r Ref) Path() (string, error) {
	var segments []string
	if r.Namespace != "" {
		segments = []string{"namespaces", r.Namespace}
	}
	path := groupVersionPath(r.APIVersion())
	for _, segment := range append(segments, r.Plural, r.Name, r.Subresource) {
		if segment == "." || segment == ".." || strings.ContainsAny(segment, "/%") {
			return "", fmt.Errorf("%q is not a valid name: it may not be . or .., nor hold / or %%", segment)
		}
		if segment != "" {
			path += "/" + url.PathEscape(segment)
		}
	}
	return path, nil
}

func groupVersionPath(apiVersion string) string {
	group, version, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		return "/api/" + url.PathEscape(apiVersion)
	}
	return "/apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
}

// match returns the resources that answer to name in the most exact way that any does.
func match(resources []Resource, name string) []Resource {
	lower := strings.ToLower(name)
	for _, answers := range []func(Resource) bool{
		func(r Resource) bool { return r.Kind == name },
		func(r Resource) bool {
			return r.Plural == lower || strings.ToLower(r.Kind) == lower || r.Singular == lower
		},
		func(r Resource) bool { return slices.Contains(r.ShortNames, lower) },
	} {
		var found []Resource
		for _, resource := range resources {
			if answers(resource) {
				found = append(found, resource)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Named picks the resource that a kind, plural, singular or short name means.
func Named(resources []Resource, name string) (Resource, bool) {
	if found := match(resources, name); found != nil {
		return found[0], true
	}
	return Resource{}, false
}
