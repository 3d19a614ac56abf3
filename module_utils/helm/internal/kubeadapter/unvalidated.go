package kubeadapter

import (
	"net/http"
	"strings"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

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
func (o *Operation) excuses(err error) bool {
	c, code, message := o.cluster, kube.StatusCode(err), err.Error()
	reason := ""
	switch {
	case !c.Client.IsDryRun():
	case code == http.StatusForbidden && strings.Contains(message, `" cannot `):
		reason = "a dry run needs the rights of a real write, which this user lacks; set kubego_read_only"
	case o.hookRan && code != 0 && (strings.Contains(message, " not found") || reconcile.IsImmutable(err)):
		reason = "a hook runs first. Unless that clears the way, the real run fails: " + message
	}
	if reason != "" {
		c.Task.Warn("The server could not validate all of release %s/%s, because %s.", c.Namespace, c.Name, reason)
	}
	return reason != ""
}
