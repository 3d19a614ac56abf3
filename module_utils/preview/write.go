package preview

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"kubego/internal/nested"
)

// newVersion returns a resourceVersion for what a dry run has written, to which the server gives none. No real one starts with 0.
func newVersion() string { return fmt.Sprintf("0%d", mathrand.Uint32()) } //nolint:gosec // it need only differ from the last

// sendsNoWrite reports a read-only preview, or a context from Unsent.
func (o *operation) sendsNoWrite() bool { return o.ReadOnly || o.ctx.Value(unsentKey{}) != nil }

// isUnsent reports whether the request must not reach the server, with the warning for that, if any.
func (o *operation) isUnsent() (unsent bool, warning string) {
	warning = o.whyUnsent()
	if o.sendsNoWrite() {
		return true, ""
	}
	return warning != "" || o.hideLive(), warning
}

// write answers a create, an update or a patch.
func (o *operation) write() ([]byte, error) {
	unsent, warning := o.isUnsent()
	if o.Method == http.MethodPost && o.subresource == "" {
		sent, err := decode(o.Body)
		if err != nil || sent == nil {
			return nil, apierrors.NewBadRequest("the request's body is not an object")
		}
		o.Name = sent.GetName()
		// OpenShift ignores dryRun for a ProjectRequest.
		if o.resource == projectRequests {
			o.resource, o.ctx, unsent = projects, Opaque(o.ctx), true
			o.Body = encode(map[string]any{"apiVersion": sent.GetAPIVersion(), "kind": "Project", "metadata": sent.Object["metadata"]})
		}
	}
	if err := o.checkServed(); err != nil {
		return nil, err
	}
	if !unsent && (o.Name == "" || o.own() == nil) {
		answer, err := o.send(o.ctx, o.Request)
		if err == nil {
			return o.keepAnswer(answer), nil
		}
		if warning, unsent = o.excuse(err); !unsent {
			return nil, err
		}
	}
	var current *object
	if o.Name != "" {
		var err error
		// A user may be allowed to create what they may not read.
		if current, err = o.current(); err != nil && (o.Method != http.MethodPost || !apierrors.IsForbidden(err)) {
			return nil, err
		}
	}
	after, err := o.writeHere(current, unsent, warning)
	if err != nil {
		return nil, err
	}
	return encode(after.Object), nil
}

// keepAnswer takes the server's answer to the first write of an object, and returns it as it is kept.
func (o *operation) keepAnswer(answer []byte) []byte {
	after, _ := decode(answer) // the caller reads it too
	// Some subresources answer with a Status.
	if after == nil || after.GetName() == "" {
		return answer
	}
	o.Name = after.GetName()
	read, _ := o.read.object(o.whole())
	before, _ := decode(read)
	switch before = cmp.Or(before, &object{}); {
	case after.GetResourceVersion() == "":
		o.keep(&entry{New: true}, nil, after)
		return answer // a result in check mode has no version that the server did not give
	case isSame(before, after):
		return answer
	default:
		o.keep(&entry{}, before, after)
	}
	return encode(after.Object)
}

// writeHere merges the request into current, which is nil for a missing object. Unless unsent, the server judges the result.
func (o *operation) writeHere(current *object, unsent bool, warning string) (*object, error) {
	last := o.own()
	switch {
	case current != nil && o.Method == http.MethodPost:
		return nil, apierrors.NewAlreadyExists(o.groupResource(), o.Name)
	case current == nil && o.Method != http.MethodPost && (o.ContentType != string(types.ApplyPatchType) || o.subresource != ""):
		return nil, o.notFound(last)
	case current == nil:
		if err := o.checkNamespace(unsent); err != nil {
			return nil, err
		}
	}
	schema, err := o.schema(current)
	if err != nil {
		return nil, err
	}
	merged, err := o.merge(schema, current)
	if err != nil {
		return nil, err
	}
	if version := merged.GetResourceVersion(); current != nil && version != "" && version != current.GetResourceVersion() {
		return nil, apierrors.NewConflict(o.groupResource(), o.Name, errors.New("the object has been modified"))
	}
	if o.Name == "" {
		o.Name = merged.GetGenerateName() + strings.ToLower(rand.Text()[:5])
	}
	merged.SetName(o.Name)
	merged.SetNamespace(o.Namespace)
	e := &entry{New: current == nil || last != nil && last.New, warning: warning}
	// The server's defaults would pass for this write's doing, if an earlier one went without them.
	e.Unvalidated = unsent || o.subresource != "" || last.exists() && last.Unvalidated
	return o.store(e, schema, current, merged)
}

// keep makes an entry of a write's result. Before and after are nil where the object is missing.
func (o *operation) keep(e *entry, before, after *object) {
	// Removing the last finalizer lets an object go.
	if after != nil && after.GetDeletionTimestamp() != nil && len(before.GetFinalizers()) > 0 && len(after.GetFinalizers()) == 0 {
		e.Kind, after = after.GetKind(), nil
	}
	e.name, e.HolderLives, e.Deleted = o.name, o.lives(), after == nil
	if after != nil {
		// A dry run within a real one keeps the version that it started from, by which its caller sees that nobody else wrote.
		if o.Task.CheckMode {
			after.SetResourceVersion(newVersion())
		}
		e.Kind, e.Labels, e.content = after.GetKind(), after.GetLabels(), encode(after.Object)
	} else {
		e.Labels = before.GetLabels()
	}
	o.keepAsHolder(e, before, after)
	o.put(o.resource, e)
}

// isSame passes over the times at which managers last wrote.
func isSame(a, b *object) bool {
	timeless := func(o *object) (entries []map[string]any) {
		for _, entry := range nested.Maps(o.Object, "metadata", "managedFields") {
			entries = append(entries, nested.Without(entry, "time"))
		}
		return entries
	}
	return hasSameContent(a, b) && reflect.DeepEqual(timeless(a), timeless(b))
}

func hasSameContent(a, b *object) bool {
	return reflect.DeepEqual(nested.Without(a.Object, "metadata", "managedFields"), nested.Without(b.Object, "metadata", "managedFields"))
}

// serverMetadata are the fields that no write sets.
var serverMetadata = []string{"uid", "resourceVersion", "creationTimestamp", "generation", "deletionTimestamp", "deletionGracePeriodSeconds"}

// setIdentity gives an object the server's metadata of current, or that of a new object.
func setIdentity(next, current *object) {
	if current == nil {
		current = &object{Object: map[string]any{}}
		current.SetUID(uuid.NewUUID())
		current.SetResourceVersion(newVersion())
		current.SetCreationTimestamp(metav1.Now())
		if next.Object["spec"] != nil {
			current.SetGeneration(1)
		}
	}
	for _, field := range serverMetadata {
		copyField(next, current, "metadata", field)
	}
}

// copyField sets or removes a field, as it is in another object. It changes no dictionary that the two share.
func copyField(to, from *object, path ...string) {
	if value := nested.Get[any](from.Object, path...); value != nil {
		to.Object = nested.With(to.Object, value, path...)
	} else {
		to.Object = nested.Without(to.Object, path...)
	}
}
