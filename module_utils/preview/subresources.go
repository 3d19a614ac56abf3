package preview

import (
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
)

// scale answers for the scale subresource, which shows one field of its object.
func (o *operation) scale() (answer []byte, err error) {
	if err := o.checkServed(); err != nil {
		return nil, err
	}
	last := o.own()
	unsent, warning := o.isUnsent()
	reads := o.Method == http.MethodGet
	if last == nil && (!unsent || reads && o.livePath() == o.path()) {
		if answer, err = o.send(o.ctx, o.Request); err != nil || reads {
			return answer, err
		}
	}
	current, err := o.current()
	if err != nil {
		return nil, err
	} else if current == nil {
		return nil, o.notFound(last)
	}
	path := o.replicasPath()
	if reads {
		return scaleOf(current, path), nil
	}
	described, err := o.schema(current)
	if err != nil {
		return nil, err
	}
	written := answer
	if written == nil && o.Method == http.MethodPut {
		written = o.Body
	} else if written == nil {
		// A Scale has no list, so a strategic merge is a plain one.
		kind := types.PatchType(strings.Replace(o.ContentType, "strategic-", "", 1))
		if written, err = patch(kind, scaleOf(current, path), o.Body, nil); err != nil {
			return nil, err
		}
	}
	scale, err := decode(written)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	merged := &object{Object: nested.With(current.DeepCopy().Object, nested.Get[int64](scale.Object, "spec", "replicas"), path...)}
	after := merged.DeepCopy()
	if err := o.track(described, current, merged, after); err != nil {
		return nil, err
	}
	if !isSame(current, after) {
		// The count is all that the server would have looked at.
		o.keep(&entry{New: last != nil && last.New, Unvalidated: unsent || last != nil && last.Unvalidated, warning: warning}, current, after)
	}
	return scaleOf(after, path), nil
}

// replicasPath is where the object has its count. Only its CRD knows that of a custom resource.
func (o *operation) replicasPath() []string {
	if strings.Contains(o.Group, ".") {
		crd, err := o.at(address{resource: crds, name: name{Name: o.Plural + "." + o.Group}, version: "v1"}).current()
		if crd == nil && err != nil {
			o.doubt("Check mode takes %s %s to have its count in spec.replicas, since it cannot read its CRD: %v", o.Plural, o.name, err)
		}
		for _, version := range nested.Maps(orEmpty(crd, &object{}).Object, "spec", "versions") {
			if path := nested.Get[string](version, "subresources", "scale", "specReplicasPath"); path != "" && version["name"] == o.version {
				return strings.Split(strings.TrimPrefix(path, "."), ".")
			}
		}
	}
	return []string{"spec", "replicas"}
}

func scaleOf(o *object, path []string) []byte {
	scale := &object{Object: map[string]any{
		"apiVersion": "autoscaling/v1", "kind": "Scale",
		"spec":   map[string]any{"replicas": nested.Get[int64](o.Object, path...)},
		"status": map[string]any{"replicas": nested.Get[int64](o.Object, "status", "replicas")},
	}}
	for _, field := range []string{"name", "namespace", "uid", "resourceVersion", "creationTimestamp"} {
		copyField(scale, o, "metadata", field)
	}
	return encode(scale.Object)
}

// issueToken answers a request for a token, which stores nothing. If the server cannot be asked, the answer has no token.
func (o *operation) issueToken() ([]byte, error) {
	// That the account would exist is known on every host.
	if e := o.entry(o.resource, o.name); e.exists() && e.New && o.hold(e) {
		o.Task.Warn("%s", lacks("ServiceAccount "+o.name.String()))
		return o.Body, nil
	}
	last := o.own()
	if unsent, _ := o.isUnsent(); !unsent && (last == nil || last.exists() && !last.New) {
		return o.send(o.ctx, o.Request)
	}
	account, err := o.current()
	if account == nil && err == nil {
		err = o.notFound(last)
	}
	return o.Body, err
}
