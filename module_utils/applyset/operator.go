package applyset

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"kubego/module_utils/kube"
)

// Where an owner reference cannot reach, as in another namespace, the Ansible Operator names the owner in these.
const (
	ownerNameAnnotation = "operator-sdk/primary-resource"
	ownerKindAnnotation = "operator-sdk/primary-resource-type"
)

// operator is the custom resource for which an Ansible Operator runs the task. The operator's proxy makes it an
// owner of everything that the task creates, which is no reason to keep a member. The zero value is no operator.
type operator struct {
	metav1.OwnerReference
	Namespace string
	// recordOwners stand in where the task does not know its custom resource, as when it is run by hand.
	recordOwners []metav1.OwnerReference
}

// operatorOf reads the custom resource from the user name, which is how the proxy learns of it too.
func operatorOf(config *rest.Config, record *kube.Object) operator {
	user := config.Username
	if server, err := url.Parse(config.Host); err == nil && server.User != nil {
		user = server.User.Username()
	}
	for _, encoding := range []*base64.Encoding{base64.URLEncoding, base64.StdEncoding} {
		var named operator
		if data, err := encoding.DecodeString(user); err == nil && json.Unmarshal(data, &named) == nil && named.UID != "" {
			return named
		}
	}
	if record == nil {
		return operator{}
	}
	return operator{recordOwners: record.GetOwnerReferences()}
}

// injected reports whether an owner is the custom resource. The proxy never makes it a controller.
func (o operator) injected(owner metav1.OwnerReference) bool {
	if o.UID != "" {
		return owner.UID == o.UID
	}
	controls := owner.Controller != nil && *owner.Controller
	return !controls && slices.ContainsFunc(o.recordOwners, func(other metav1.OwnerReference) bool { return other.UID == owner.UID })
}

// otherOwner names the custom resource in an object's annotations, if that is not the task's own.
func (o operator) otherOwner(object *kube.Object) string {
	annotations := object.GetAnnotations()
	kind, name := annotations[ownerKindAnnotation], annotations[ownerNameAnnotation]
	ownKind := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind().String()
	if o.UID == "" || name == "" || kind == ownKind && name == o.Namespace+"/"+o.Name {
		return ""
	}
	return kind + " " + name
}
