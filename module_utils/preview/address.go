package preview

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// resource is a kind, at any version.
type resource struct{ Group, Plural string }

var (
	namespaces      = resource{Plural: "namespaces"}
	crds            = resource{"apiextensions.k8s.io", "customresourcedefinitions"}
	secrets         = resource{Plural: "secrets"}
	configMaps      = resource{Plural: "configmaps"}
	serviceAccounts = resource{Plural: "serviceaccounts"}
	projects        = resource{"project.openshift.io", "projects"}
	projectRequests = resource{projects.Group, "projectrequests"}
)

func (r resource) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.Plural}
}

type name struct{ Namespace, Name string }

func (n name) String() string { return strings.TrimPrefix(n.Namespace+"/"+n.Name, "/") }

// compare gives the order of the server's lists.
func (n name) compare(other name) int { return cmp.Compare(n.String(), other.String()) }

func nameOf(o *object) name { return name{o.GetNamespace(), o.GetName()} }

// address is what a path names. Without Plural it is one of discovery, and without Name a collection's.
type address struct {
	resource
	name
	version, subresource string
}

// parse reports false for a path outside the API's groups, such as /version.
func parse(escaped string) (at address, isAPI bool) {
	parts := strings.Split(strings.Trim(escaped, "/"), "/")
	next := func() (part string) {
		if len(parts) > 0 {
			part, _ = url.PathUnescape(parts[0])
			parts = parts[1:]
		}
		return part
	}
	root := next()
	if root == "apis" {
		at.Group = next()
	}
	at.version = next()
	if len(parts) > 2 && parts[0] == namespaces.Plural && (at.Group != "" || !slices.Contains([]string{"status", "finalize"}, parts[2])) {
		_, at.Namespace = next(), next()
	}
	at.Plural, at.Name, at.subresource = next(), next(), next()
	return at, root == "api" || root == "apis"
}

func (a address) apiVersion() string {
	return schema.GroupVersion{Group: a.Group, Version: a.version}.String()
}

// path leaves out the subresource.
func (a address) path() string {
	root := "/apis"
	if a.Group == "" {
		root = "/api"
	}
	root = path.Join(root, a.apiVersion())
	if a.Namespace != "" {
		root += "/namespaces/" + url.PathEscape(a.Namespace)
	}
	return path.Join(root, a.Plural, url.PathEscape(a.Name))
}

func (a address) collection() address {
	a.Name, a.subresource = "", ""
	return a
}

// IsReview reports a path at which a POST only asks a question, such as who the user is.
func IsReview(escaped string) bool {
	at, _ := parse(escaped)
	return at.Group == "authentication.k8s.io" || at.Group == "authorization.k8s.io"
}
