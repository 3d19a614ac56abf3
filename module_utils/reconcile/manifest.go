package reconcile

import (
	"context"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// Manifest is one object of a manifest that is stored elsewhere, as a Helm release's is. It is written as Helm would write it: with
// its nulls, and with no last-applied annotation. Unlike Helm, a Secret loses the keys that its stringData has dropped, a list whose
// merge key repeats ends as the manifest has it, and what a controller has filled in stays.
type Manifest struct {
	Desired *kube.Object
	// Previous has each version that may have been written last. Their fields that Desired lacks are removed.
	Previous []*kube.Object
	// NewTyped returns an empty value of the kind's Go type. It is nil for a kind that takes no strategic merge patch.
	NewTyped func() any
	// TwoWay patches such a kind only where Desired differs from Previous, and so leaves the edits of others.
	TwoWay bool
	// Unchanged says that Desired is known to be what was written last, which may spare an Apply its request.
	Unchanged bool
}

// normalized returns a private copy. A resourceVersion that a template copied from the cluster is out of date by the next write.
func (m Manifest) normalized(ref kube.Ref) (out Manifest, err error) {
	out = m
	out.Previous = make([]*kube.Object, len(m.Previous))
	for i, previous := range m.Previous {
		if out.Previous[i], err = normalized(ref, previous); err != nil {
			return out, err
		}
	}
	if out.Desired, err = normalized(ref, m.Desired); err == nil {
		out.Desired.SetResourceVersion("")
	}
	return out, err
}

// writeManifest creates a missing object, and has update write an existing one.
func (r *Reconciler) writeManifest(ctx context.Context, ref kube.Ref, m Manifest, update func(m Manifest, live *kube.Object) (Method, *kube.Object, error)) (Outcome, error) {
	m, err := m.normalized(ref)
	switch {
	case err != nil:
		return Outcome{Ref: ref}, err
	case ref.IsProjectRequest():
		return r.requestProject(ctx, ref, m.Desired)
	case ref.Name == "":
		return r.createUnnamed(ctx, ref, m.Desired)
	}
	unanswered := false
	return r.ensure(ctx, ref, m.Desired, func(ctx context.Context, ref kube.Ref, _, live *kube.Object) (Method, *kube.Object, error) {
		if live != nil && unanswered {
			return MethodCreate, live, nil
		} else if live != nil {
			return update(m.ignoring(r.options.Ignored, ref, live), live)
		}
		created, err := r.client.Create(ctx, ref, m.Desired.Object, r.writeOptions())
		unanswered = unanswered || kube.IsTransient(err) && !r.client.IsDryRun()
		return MethodCreate, created, failed("create", ref, err)
	})
}

// Create fails if the object exists.
func (r *Reconciler) Create(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	return r.writeManifest(ctx, ref, Manifest{Desired: desired}, func(Manifest, *kube.Object) (Method, *kube.Object, error) {
		return MethodCreate, nil, failed("create", ref, apierrors.NewAlreadyExists(schema.GroupResource{Group: ref.Group, Resource: ref.Plural}, ref.Name))
	})
}

// Replace creates the object, or replaces it.
func (r *Reconciler) Replace(ctx context.Context, ref kube.Ref, m Manifest) (Outcome, error) {
	return r.writeManifest(ctx, ref, m, func(m Manifest, live *kube.Object) (Method, *kube.Object, error) {
		body := deepCopy(m.Desired.Object)
		m.keepFilled(ref, body, live.Object)
		after, err := r.client.Update(ctx, ref, Pin(body, live), r.writeOptions())
		return MethodReplace, after, failed("replace", ref, err)
	})
}

// Merge creates the object, or patches it. It sends nothing if the object would stay as it is.
func (r *Reconciler) Merge(ctx context.Context, ref kube.Ref, m Manifest) (Outcome, error) {
	return r.writeManifest(ctx, ref, m, func(m Manifest, live *kube.Object) (Method, *kube.Object, error) {
		merged, err := m.mergeInto(ref, live)
		after := live
		switch {
		case err != nil, merged.changesNothing:
		case merged.patch == nil:
			after, err = r.patchTo(ctx, ref, merged.result, live)
		default:
			after, err = r.client.Patch(ctx, ref, merged.patchType, Pin(merged.patch, live), r.writeOptions())
		}
		return MethodUpdate, after, failed("patch", ref, err)
	})
}

// AsStored leaves out the metadata that the server sets, and moves a Secret's stringData into data. There a null is an empty text.
func AsStored(manifest *kube.Object) map[string]any {
	object := deepCopy(manifest.Object)
	fillNulls(object["stringData"], reflect.TypeFor[map[string]string]())
	return applicable(object)
}

// withZeroValues returns Desired as a create or an apply stores it: with "" for each null in a dictionary of texts,
// such as labels, and "0" in one of quantities, such as limits. A patch removes the key.
func (m Manifest) withZeroValues() *kube.Object {
	out, goType := m.Desired.DeepCopy(), reflect.TypeFor[metav1.PartialObjectMetadata]()
	if m.NewTyped != nil {
		goType = reflect.TypeOf(m.NewTyped())
	}
	fillNulls(out.Object, goType)
	return out
}

// zeroValues are by the type of a dictionary's values.
var zeroValues = map[reflect.Type]any{reflect.TypeFor[string](): "", reflect.TypeFor[[]byte](): "", reflect.TypeFor[resource.Quantity](): "0"}

func fillNulls(value any, goType reflect.Type) {
	switch fields := nested.Map(value); goType.Kind() {
	case reflect.Pointer:
		fillNulls(value, goType.Elem())
	case reflect.Slice:
		for _, item := range nested.Maps(value) {
			fillNulls(item, goType.Elem())
		}
	case reflect.Map:
		for key := range fields {
			if fields[key] == nil {
				fields[key] = zeroValues[goType.Elem()]
			}
		}
	case reflect.Struct:
		for field := range goType.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
				fillNulls(value, field.Type)
			} else if fields[name] != nil {
				fillNulls(fields[name], field.Type)
			}
		}
	default:
	}
}

// Restore creates the object, or sets what desired sets and removes nothing else. Desired's status is
// not written, and its nulls set nothing.
func (r *Reconciler) Restore(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	desired, err := normalized(ref, desired)
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	delete(desired.Object, "status")
	restorer := *r
	restorer.nulls, restorer.ofManifest = nullIsIgnored, true
	return restorer.converge(ctx, ref, desired, restorer.write)
}
