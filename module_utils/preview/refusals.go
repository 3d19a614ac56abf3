package preview

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"kubego/module_utils/kube"
)

// Admission plugins name the object that they miss only in their message, each in its own way.
var missingObject = regexp.MustCompile(`(\w+)[\w.]* "([^"]+)" not found|no (\w+) with name (\S+) `)

// Misses reports whether the server refused to write an object in namespace because it found no needed.
func Misses(err error, namespace string, needed kube.Ref) bool {
	return missedBy(err).is(namespace, nameOf(needed))
}

var terminatingHolder = regexp.MustCompile(`in namespace \S+ because it is being terminated|while custom resource definition is terminating`)

// HolderTerminates reports whether the server refused a create because the object's Namespace or CRD is being deleted.
func HolderTerminates(err error) bool {
	return err != nil && terminatingHolder.MatchString(err.Error())
}

// Holds reports whether holder is the Namespace or the CRD of the object at ref.
func Holds(holder, ref kube.Ref) bool { return slices.Contains(holdersOf(ref), nameOf(holder)) }

// missed is an object as a refusal names it.
type missed struct{ kind, name string }

func missedBy(err error) missed {
	if code := kube.StatusCode(err); code != http.StatusNotFound && code != http.StatusForbidden {
		return missed{}
	}
	match := missingObject.FindStringSubmatch(err.Error())
	if match == nil {
		return missed{}
	}
	return missed{strings.ToLower(match[1] + match[3]), match[2] + match[4]}
}

func (m missed) is(namespace string, n name) bool {
	if m.name != n.Name || n.Namespace != "" && n.Namespace != namespace {
		return false
	}
	kind := strings.ToLower(n.Kind)
	// The server reports a binding's missing role under the binding's own resource.
	isRole := kind == "role" || kind == "clusterrole"
	return slices.Contains([]string{kind, kind + "s", kind + "es"}, m.kind) || isRole && strings.HasSuffix(m.kind, "rolebindings")
}

// Excuses reports whether the server refused the object at ref only for lack of what an earlier task
// would have created. If so, it warns that the object was not validated.
func (r *Run) Excuses(ref kube.Ref, err error) bool {
	needed, found := r.lacking(ref, err)
	if found {
		r.task.Warn("An earlier task would create %s, so the server could not validate the objects that need it.", needed)
	}
	return found
}

func (r *Run) lacking(ref kube.Ref, err error) (name, bool) {
	if kube.IsUnknownKind(err) {
		crd := crdName(ref.Group, ref.Plural)
		return crd, r.creates(crd)
	}
	if HolderTerminates(err) {
		for _, holder := range holdersOf(ref) {
			if r.creates(holder) {
				return holder, true
			}
		}
	}
	if m := missedBy(err); m.name != "" {
		for n := range r.created {
			if m.is(ref.Namespace, n) {
				return n, true
			}
		}
	}
	return name{}, false
}
