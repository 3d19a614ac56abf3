package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"kubego/internal/nested"
	"kubego/internal/openapi"
)

// schema returns that of the request's kind, or nil if there is none to be had.
func (o *operation) schema(current *object) (*openapi.Schema, error) {
	if o.ctx.Value(opaqueKey{}) != nil {
		return nil, nil
	}
	if current == nil {
		var err error
		if current, err = decode(o.Body); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	return o.Schema(o.ctx, o.send, o.Plural, schema.GroupVersionKind{Group: o.Group, Version: o.version, Kind: current.GetKind()})
}

// Schema returns a kind's schema, from its CRD if dry runs have changed that. It is nil for a kind that is not described.
func (c *Cluster) Schema(ctx context.Context, send Send, plural string, kind schema.GroupVersionKind) (*openapi.Schema, error) {
	if declared := c.holdersOf(resource{kind.Group, plural}, "").kind; declared.exists() && declared.Redefined {
		crd := c.entry(crds, name{Name: plural + "." + kind.Group})
		if crd.exists() && !crd.withheld {
			return c.Schemas.OfCRD(crd.content, kind)
		}
		return nil, nil
	}
	return c.Schemas.Schema(kind, func(path string) ([]byte, error) {
		return send(ctx, Request{Method: http.MethodGet, Path: path})
	})
}

func (o *operation) manager() string { return cmp.Or(o.Query.Get("fieldManager"), o.FieldManager) }

func (o *operation) isApply() bool { return o.ContentType == string(types.ApplyPatchType) }

// merge returns what the request makes of current, before the server would decode that.
func (o *operation) merge(described *openapi.Schema, current *object) (*object, error) {
	if o.isApply() {
		return o.apply(described, current)
	}
	data := o.Body
	var err error
	if o.Method == http.MethodPatch {
		data, err = patch(types.PatchType(o.ContentType), encode(o.patchable(current)), o.Body, described)
	}
	if _, refused := errors.AsType[*apierrors.StatusError](err); err != nil && !refused {
		err = apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", o.groupResource(), o.Name, "", 0, false)
	}
	if err != nil {
		return nil, err
	}
	return decode(data)
}

// patchable gives a Deployment the annotations to which its controller would have added the revision by now, and a JSON patch may add more.
func (o *operation) patchable(current *object) map[string]any {
	if o.resource == deployments && o.ContentType == string(types.JSONPatchType) && current.GetAnnotations() == nil {
		return nested.With(current.Object, map[string]any{}, "metadata", "annotations")
	}
	return current.Object
}

func patch(kind types.PatchType, target, body []byte, described *openapi.Schema) ([]byte, error) {
	switch kind {
	case types.JSONPatchType:
		operations, err := jsonpatch.DecodePatch(body)
		if err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		return operations.Apply(target)
	case types.MergePatchType:
		return jsonpatch.MergePatch(target, body)
	default:
	}
	if described.PatchMeta() == nil {
		return nil, apierrors.NewGenericServerResponse(http.StatusUnsupportedMediaType, "", schema.GroupResource{}, "", "", 0, false)
	}
	merged, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(target, body, described.PatchMeta())
	if err != nil {
		return nil, apierrors.NewBadRequest("the patch cannot be merged: " + err.Error())
	}
	return merged, nil
}

// apply is the server's own code for a server-side apply.
func (o *operation) apply(described *openapi.Schema, current *object) (*object, error) {
	sent, err := decode(o.Body)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if o.subresource == "" && described.HasStatus(o.Plural) {
		delete(sent.Object, "status")
	}
	manager, err := described.FieldManager(sent.GroupVersionKind(), o.subresource)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(orEmpty(current, sent).DeepCopy(), sent, o.manager(), o.Query.Get("force") == "true")
	if _, refused := errors.AsType[*apierrors.StatusError](err); err != nil && !refused {
		err = apierrors.NewBadRequest(err.Error())
	}
	if err != nil {
		return nil, err
	}
	return decode(encode(merged))
}

// track sets the managedFields of a write's result.
func (o *operation) track(described *openapi.Schema, current, merged, after *object) error {
	copyField(after, merged, "metadata", "managedFields")
	if o.isApply() || o.ctx.Value(opaqueKey{}) != nil {
		return nil
	}
	manager, err := described.FieldManager(after.GroupVersionKind(), o.subresource)
	if err != nil {
		return fmt.Errorf("cannot tell who would own its fields: %w", err)
	}
	written := after.DeepCopy()
	if current == nil && described.HasStatus(o.Plural) {
		delete(written.Object, "status")
	}
	tracked, _ := manager.UpdateNoErrors(orEmpty(current, after).DeepCopy(), written, o.manager()).(*object)
	after.Object = nested.Without(after.Object, "metadata", "managedFields")
	copyField(after, tracked, "metadata", "managedFields")
	return nil
}

// orEmpty stands for a missing object as the server does.
func orEmpty(current, like *object) *object {
	if current != nil {
		return current
	}
	return &object{Object: map[string]any{"apiVersion": like.GetAPIVersion(), "kind": like.GetKind()}}
}
