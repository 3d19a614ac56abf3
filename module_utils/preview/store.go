package preview

import (
	"net/http"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"kubego/internal/openapi"
)

// store takes a merged object through what the server does next, keeps it under e, and returns it.
func (o *operation) store(e *entry, described *openapi.Schema, current, merged *object) (after *object, err error) {
	setIdentity(merged, current)
	hasStatus := described.HasStatus(o.Plural)
	switch {
	case o.subresource == "status":
		status := merged
		merged = current.DeepCopy()
		copyField(merged, status, "status")
		copyField(merged, status, "metadata", "managedFields")
	case hasStatus && o.subresource != "approval":
		copyField(merged, orEmpty(current, merged), "status")
	}
	if current != nil && hasSameContent(current, merged) {
		after = merged.DeepCopy()
	} else if after, err = o.judge(e, described, current, merged); err != nil {
		return nil, err
	}
	setIdentity(after, merged)
	if current != nil {
		if hasStatus {
			copyField(after, merged, "status")
		}
		if err := checkImmutable(o.resource, current, after); err != nil {
			return nil, err
		}
		if generation := current.GetGeneration(); generation > 0 && !reflect.DeepEqual(current.Object["spec"], after.Object["spec"]) {
			after.SetGeneration(generation + 1)
		}
	}
	if err := o.track(described, current, merged, after); err != nil {
		return nil, err
	}
	if current != nil && isSame(current, after) {
		return current, nil
	}
	o.keep(e, current, after)
	return after, nil
}

// judge validates an object and adds its defaults: by the server if that can, and else by its schema. It then marks e.
func (o *operation) judge(e *entry, described *openapi.Schema, current, merged *object) (*object, error) {
	if !e.Unvalidated {
		after, err := o.validate(e.New, current, merged)
		if after != nil {
			return after, nil
		}
		if e.warning, e.Unvalidated = o.excuse(err); err != nil && !e.Unvalidated {
			return nil, err
		}
		e.Unvalidated = true
	}
	var earlier map[string]any
	if current != nil {
		earlier = current.Object
	}
	stored, unknown, err := described.AsStored(merged.Object, earlier)
	switch {
	case err != nil && o.Method == http.MethodPatch:
		return nil, apierrors.NewInvalid(merged.GroupVersionKind().GroupKind(), o.Name, field.ErrorList{field.Invalid(field.NewPath("patch"), field.OmitValueType{}, err.Error())})
	case err != nil:
		return nil, apierrors.NewBadRequest(err.Error())
	case unknown != "" && o.Query.Get("fieldValidation") == metav1.FieldValidationStrict:
		return nil, apierrors.NewBadRequest("strict decoding error: " + unknown)
	}
	return &object{Object: stored}, nil
}
