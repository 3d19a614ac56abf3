package preview

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
)

// delete answers a delete or an eviction.
func (o *operation) delete() (answer []byte, err error) {
	options, err := o.deleteOptions()
	if err != nil {
		return nil, err
	}
	if err := o.checkServed(); err != nil {
		return nil, err
	}
	last := o.own()
	if last.exists() && !meets(last.object(), options.Preconditions) {
		return nil, o.failedPrecondition()
	}
	e := &entry{New: last != nil && last.New, Unvalidated: o.sendsNoWrite() || o.livePath() != o.path()}
	if !e.Unvalidated && (last == nil || last.exists() && !last.New) {
		if answer, err = o.sendDelete(e, last); err != nil {
			return nil, err
		}
	}
	var current *object
	// A real run only tries a delete, and sends no read for that.
	if _, known := o.read.object(o.whole()); answer == nil || known || o.Task.CheckMode {
		current, err = o.current()
	}
	switch {
	case current == nil && answer != nil:
		current = &object{} // the user may also lack the right to read it
	case current == nil && err != nil:
		return nil, err
	case current == nil:
		return nil, o.notFound(last)
	case answer == nil && !meets(current, options.Preconditions):
		return nil, o.failedPrecondition()
	}
	if !orphans(current, options.PropagationPolicy) {
		o.put(deletedOwners, &entry{name: ownerName(current.GetUID())})
	}
	if i := slices.IndexFunc(current.GetFinalizers(), IsForeignFinalizer); i >= 0 {
		e.Finalizer = current.GetFinalizers()[i]
	}
	o.remove(e, current)
	if answer == nil {
		answer = encode(metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess,
			Details: &metav1.StatusDetails{Group: o.Group, Kind: o.Plural, Name: o.Name, UID: current.GetUID()},
		})
	}
	return answer, nil
}

func (o *operation) deleteOptions() (*metav1.DeleteOptions, error) {
	var body struct {
		metav1.DeleteOptions
		OfEviction *metav1.DeleteOptions `json:"deleteOptions"`
	}
	if o.Name == "" || o.Body != nil && json.Unmarshal(o.Body, &body) != nil {
		return nil, apierrors.NewBadRequest("check mode deletes only single objects, with options in JSON")
	}
	return cmp.Or(body.OfEviction, &body.DeleteOptions), nil
}

// sendDelete makes the dry run. If the server cannot judge it, there is no answer and no error, and e is marked.
func (o *operation) sendDelete(e, last *entry) ([]byte, error) {
	request := o.Request
	// The server does not know the version that an earlier dry run has made.
	if sent, _ := decode(o.Body); last != nil && sent != nil {
		request.Body = encode(nested.Without(sent.Object, "preconditions", "resourceVersion"))
	}
	answer, err := o.send(o.ctx, request)
	if err != nil {
		if e.warning, e.Unvalidated = o.excuse(err); e.Unvalidated {
			return nil, nil
		}
	}
	return answer, err
}

// orphans reports whether a delete leaves an object's dependents.
func orphans(current *object, policy *metav1.DeletionPropagation) bool {
	if policy == nil {
		return slices.Contains(current.GetFinalizers(), metav1.FinalizerOrphanDependents)
	}
	return *policy == metav1.DeletePropagationOrphan
}

func (o *operation) failedPrecondition() error {
	return apierrors.NewConflict(o.groupResource(), o.Name, errors.New("a precondition failed: it is not the object that was read"))
}

func meets(current *object, conditions *metav1.Preconditions) bool {
	return conditions == nil || (conditions.UID == nil || *conditions.UID == current.GetUID()) &&
		(conditions.ResourceVersion == nil || *conditions.ResourceVersion == current.GetResourceVersion())
}

// remove keeps the deletion of an object under e.
func (o *operation) remove(e *entry, current *object) {
	// A playbook deletes a pod to restart it, and later tasks expect to find one.
	controller := metav1.GetControllerOf(current)
	e.Kind, e.returns = current.GetKind(), controller != nil && o.entry(deletedOwners, ownerName(controller.UID)) == nil
	o.keep(e, current, nil)
}

var kubernetesFinalizer = regexp.MustCompile(`^(orphan|foregroundDeletion)$|^([^/]+\.)?(kubernetes|k8s)\.io(/|$)`)

// IsForeignFinalizer reports a finalizer that Kubernetes does not remove by itself.
func IsForeignFinalizer(finalizer string) bool { return !kubernetesFinalizer.MatchString(finalizer) }

// AssumeGone stands for the wait until an object that is being deleted has gone. It sends no request.
func (c *Cluster) AssumeGone(path string, ending map[string]any) {
	at, _ := parse(path)
	o := &operation{Cluster: c, address: at, holders: c.holdersOf(at.resource, at.Namespace)}
	switch last := o.own(); {
	case last != nil && last.Deleted && last.Finalizer != "":
		gone := *last
		gone.Finalizer = ""
		c.put(at.resource, &gone)
	case last == nil || last.exists() && string(last.object().GetUID()) == nested.Get[string](ending, "metadata", "uid"):
		o.remove(&entry{New: last != nil && last.New}, &object{Object: ending})
	}
}
