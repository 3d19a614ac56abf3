package preview

import (
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Admission plugins name the object that they miss only in their message, each in its own way.
var missingObject = regexp.MustCompile(`(\w+)[\w.]* "([^"]+)" not found|no (\w+) with name (\S+) `)

const rbac = "rbac.authorization.k8s.io"

// prerequisites are the kinds without whose objects admission refuses others, each with whether it has namespaces.
var prerequisites = map[resource]bool{
	serviceAccounts: true, secrets: true, configMaps: true, {rbac, "roles"}: true, {rbac, "clusterroles"}: false,
	{"scheduling.k8s.io", "priorityclasses"}: false, {"node.k8s.io", "runtimeclasses"}: false,
	{"storage.k8s.io", "storageclasses"}: false, {"networking.k8s.io", "ingressclasses"}: false,
}

// excuse reports whether the refusal of a dry run says nothing of the real run, with the warning for that.
func (o *operation) excuse(err error) (warning string, excused bool) {
	// A real run makes a dry run to have the server's word, such as before it deletes an object to create it anew.
	if !o.Task.CheckMode {
		return "", false
	}
	if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "does not support dry run") {
		return "An admission webhook does not support dry runs, so the server could not validate the objects that it sees.", true
	}
	if !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return "", false
	}
	match := missingObject.FindStringSubmatch(err.Error())
	if match == nil {
		return "", false
	}
	missedKind := strings.ToLower(match[1] + match[3])
	for kind, namespaced := range prerequisites {
		needed := name{Name: match[2] + match[4]}
		if namespaced {
			needed.Namespace = o.Namespace
		}
		// The server reports a binding's missing role under the binding's own resource.
		if !strings.HasPrefix(kind.Plural, missedKind) && (kind.Group != rbac || !strings.HasSuffix(missedKind, "rolebindings")) {
			continue
		}
		if e := o.entry(kind, needed); e.exists() && e.New {
			return lacks(e.Kind + " " + needed.String()), true
		}
	}
	return "", false
}
