package kubeadapter

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

var errOldSchema = errors.New("the cluster has another schema for its kind")

// awaitsItsCRD reports, in check mode, an object whose CRD the task would have created or changed by now.
func (o *Operation) awaitsItsCRD(ref kube.Ref) bool {
	return o.cluster.Task.CheckMode && slices.ContainsFunc(o.cluster.changes.kinds, func(kind kube.Resource) bool { return kind.Is(ref.Group, ref.Kind) })
}

// unreadable returns the error of reading an object. In check mode a user may lack that right, and then learns that the preview is incomplete.
func (o *Operation) unreadable(ref kube.Ref, err error) error {
	task := o.cluster.Task
	if !task.CheckMode || kube.StatusCode(err) != http.StatusForbidden {
		return err
	}
	task.Warn("This user may not read %s, so check mode cannot tell what becomes of it.", ref)
	task.SetChangesIncomplete()
	return nil
}

// excuses reports whether the refusal of a dry run says nothing of the real run. If so, it warns that the object was not validated.
func (o *Operation) excuses(ref kube.Ref, err error) bool {
	c := o.cluster
	if !c.Task.CheckMode {
		return false
	} else if c.Earlier.Excuses(ref, err) {
		return true
	}
	reason := o.whyNotValidated(ref, err)
	if reason != "" {
		c.Task.Warn("The server could not validate all of release %s/%s, because %s.", c.Namespace, c.Name, reason)
	}
	return reason != ""
}

func (o *Operation) whyNotValidated(ref kube.Ref, err error) string {
	code, message := kube.StatusCode(err), err.Error()
	created := slices.Concat(o.options.Assumed, o.cluster.changes.created)
	needed := slices.IndexFunc(created, func(other kube.Ref) bool {
		return strings.Contains(message, other.Name) && preview.Misses(err, ref.Namespace, other)
	})
	switch {
	case o.awaitsItsCRD(ref):
		return fmt.Sprintf("its CRD for %s must come first", kindOf(ref).GroupKind())
	case needed >= 0:
		return fmt.Sprintf("its %s must come first", created[needed])
	case code == http.StatusForbidden && strings.Contains(message, `" cannot `):
		return "a dry run needs the rights of a real write, which this user lacks"
	case code == http.StatusBadRequest && strings.Contains(message, "does not support dry run"):
		return "an admission webhook does not support dry runs"
	case o.hookRan && code != 0 && (strings.Contains(message, " not found") || reconcile.IsImmutable(err)):
		return "a hook runs first. Unless that clears the way, the real run fails: " + message
	}
	return ""
}
