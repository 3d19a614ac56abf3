package applyset

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/configstamp"
	"kubego/module_utils/kube"
)

// action is what pruning does with an object that has the set's label and is not listed.
type action int

const (
	// keep leaves the object, with a warning.
	keep action = iota
	// ignore leaves an object that is no member: a controller copied the label from its owner.
	ignore
	prune
)

const helmReleaseAnnotation = "meta.helm.sh/release-name"

// membership is what decide knows of the set as a whole.
type membership struct {
	// labelled has the record and every object with the set's label, and unlisted those of them that the run leaves out.
	labelled, unlisted sets.Set[types.UID]
	// managers are the field managers under which the task writes.
	managers []string
	operator operator
}

// decide says what to do with an unlisted object, and for keep, why.
func (m membership) decide(object *kube.Object) (_ action, reason string) {
	owners, written := object.GetOwnerReferences(), m.wroteLabel(object)
	if written {
		owners = slices.DeleteFunc(owners, m.operator.injected)
	}
	controller := metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: owners})
	foreign := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool { return !m.labelled.Has(owner.UID) })
	switch release := object.GetAnnotations()[helmReleaseAnnotation]; {
	case len(owners) > 0 && !written && (controller != nil || foreign < 0):
		return ignore, ""
	case keepMark(object) != "":
		return keep, "it is marked " + keepMark(object)
	case m.operator.otherOwner(object) != "":
		return keep, fmt.Sprintf("its owner, %s, is not in the set", m.operator.otherOwner(object))
	case foreign >= 0:
		return keep, fmt.Sprintf("its owner, %s %s, is not in the set", owners[foreign].Kind, owners[foreign].Name)
	case controller != nil && !m.unlisted.Has(controller.UID):
		return keep, fmt.Sprintf("%s %s controls it", controller.Kind, controller.Name)
	case release != "":
		return keep, "it belongs to the Helm release " + release
	case object.GetLabels()[idLabel] != "":
		return keep, "it is the record of another set"
	}
	return prune, ""
}

// wroteLabel reports whether the server records the task's field manager as a writer of the member label.
func (m membership) wroteLabel(object *kube.Object) bool {
	return slices.ContainsFunc(nested.Maps(object.Object, "metadata", "managedFields"), func(entry map[string]any) bool {
		return slices.Contains(m.managers, nested.Get[string](entry, "manager")) &&
			nested.Map(entry, "fieldsV1", "f:metadata", "f:labels", "f:"+MemberLabel) != nil
	})
}

// contents is what a namespace holds, or the objects of a CRD.
type contents struct {
	objects []found
	// kinds were listed, so an owner of such a kind that is not among the objects is gone.
	kinds sets.Set[schema.GroupKind]
}

// found is an object and where it was read.
type found struct {
	ref    kube.Ref
	object *kube.Object
}

// firstSurvivor returns an object that only the deletion of its namespace or CRD would destroy, or nil.
// The others go anyway: the run deletes them, or the garbage collector does once all their owners have gone.
func (c contents) firstSurvivor(setID string, deleted sets.Set[types.UID]) *found {
	present, going := sets.New[types.UID](), deleted.Clone()
	for _, item := range c.objects {
		present.Insert(item.object.GetUID())
	}
	ownerStays := func(owner metav1.OwnerReference) bool {
		gone := !present.Has(owner.UID) && c.kinds.Has(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
		return !gone && !going.Has(owner.UID)
	}
	survivors := c.objects
	// Each pass follows the owner references one level further down.
	for {
		var rest []found
		for _, item := range survivors {
			owners := item.object.GetOwnerReferences()
			collected := len(owners) > 0 && !slices.ContainsFunc(owners, ownerStays)
			if collected || going.Has(item.object.GetUID()) || item.object.GetDeletionTimestamp() != nil || madeByKubernetes(item, setID) {
				going.Insert(item.object.GetUID())
			} else {
				rest = append(rest, item)
			}
		}
		switch len(rest) {
		case 0:
			return nil
		case len(survivors):
			return &rest[0]
		}
		survivors = rest
	}
}

// madeByKubernetes reports an object that Kubernetes makes without giving it an owner: what comes with a
// namespace, and the Endpoints of a member Service, which get the Service's labels. One that is marked to be kept is the user's.
func madeByKubernetes(item found, setID string) bool {
	if keepMark(item.object) != "" {
		return false
	}
	set := item.object.GetLabels()[MemberLabel]
	if item.ref.Is("", "Endpoints") {
		return set == setID
	}
	return set == "" && ComesWithNamespace(item.ref)
}

// ComesWithNamespace reports the two objects that Kubernetes makes in every namespace, and the key of restart_on_config.
func ComesWithNamespace(ref kube.Ref) bool {
	return configstamp.IsKey(ref) || ref.Is("", "ConfigMap") && ref.Name == "kube-root-ca.crt" || ref.Is("", "ServiceAccount") && ref.Name == "default"
}
