package kubeadapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
)

// Build turns a manifest into objects to write. It skips validation: on any server that checks fields
// itself, the SDK downloads the OpenAPI schemas only to learn that.
//
// The SDK asks for validation of a manifest that it has just rendered, and not of one that it took from a record.
func (o *Operation) Build(reader io.Reader, validate bool) (resources helmkube.ResourceList, err error) {
	defer func() { o.deleteFailure = err }()
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	// What does not parse is for the SDK to report.
	objects, unparsed := manifests.Parse(string(text))
	o.cluster.Redactor.AddObjects(objects...)
	if unparsed == nil {
		stored := o.options.Kind == Uninstall || o.options.Kind != Install && !validate
		served, err := o.servedObjects(objects, stored)
		if err != nil {
			return nil, err
		}
		moved := stored && o.options.Kind == Upgrade && o.cluster.moveToServedVersions(served)
		if moved || len(served) < len(objects) {
			if text, err = asManifest(served); err != nil {
				return nil, err
			}
		}
	}
	return o.helmClient.Build(bytes.NewReader(text), false)
}

// servedObjects leaves out the objects of a kind that the cluster lacks, where the operation can go on without them.
func (o *Operation) servedObjects(objects []*kube.Object, stored bool) (served []*kube.Object, err error) {
	task := o.cluster.Task
	for _, object := range objects {
		kind := object.GroupVersionKind()
		coming := slices.ContainsFunc(o.options.ComingKinds, func(r kube.Resource) bool { return r.Is(kind.Group, kind.Kind) })
		if task.CheckMode && coming && !o.cluster.lists(kind) || o.cluster.isComing(kind) {
			continue
		}
		missing, err := o.cluster.lacksKind(kind)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s %s: %w", kind.Kind, object.GetName(), err)
		case missing && stored:
			task.Warn("The cluster no longer serves %s of %s, so %s of release %s/%s is taken to be gone.",
				kind.Kind, kind.GroupVersion(), object.GetName(), o.cluster.Namespace, o.cluster.Name)
		case missing && task.CheckMode && !manifests.IsBuiltIn(kind):
			task.Warn("The cluster does not serve %s of %s. A real run fails unless an earlier task adds its CRD.", kind.Kind, kind.GroupVersion())
		default:
			served = append(served, object)
		}
	}
	return served, nil
}

// moveToServedVersions reports whether it has given a custom resource another apiVersion, because its CRD has
// stopped serving the one in the old manifest. The SDK could otherwise never upgrade from that manifest.
func (c *Cluster) moveToServedVersions(objects []*kube.Object) (moved bool) {
	for _, object := range objects {
		kind := object.GroupVersionKind()
		if manifests.IsBuiltIn(kind) || c.listsVersion(kind) {
			continue
		}
		if mapping, err := c.mapper.RESTMapping(kind.GroupKind()); err == nil {
			object.SetGroupVersionKind(mapping.GroupVersionKind)
			moved = true
		}
	}
	return moved
}

// isComing reports whether a version of a kind would be served only by the doing of upgrade_crds.
func (c *Cluster) isComing(kind schema.GroupVersionKind) bool {
	named := slices.ContainsFunc(c.Coming, func(r kube.Resource) bool { return r.Is(kind.Group, kind.Kind) && r.Version == kind.Version })
	return named && !c.listsVersion(kind)
}

func (c *Cluster) listsVersion(kind schema.GroupVersionKind) bool {
	_, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	return !meta.IsNoMatchError(err)
}

// lists reports whether discovery has the kind at any version. A failed discovery is left for the SDK to report.
func (c *Cluster) lists(kind schema.GroupVersionKind) bool {
	_, err := c.mapper.RESTMapping(kind.GroupKind())
	return !meta.IsNoMatchError(err)
}

// lacksKind reports whether the cluster has no such kind. Discovery also omits an API that is down, whose
// objects still exist, so the API itself is asked, and its failure is the error.
func (c *Cluster) lacksKind(kind schema.GroupVersionKind) (bool, error) {
	if kind.Kind == "" || kind.Version == "" || c.lists(kind) {
		return false, nil
	}
	_, err := c.Client.Find(c.ctx, kind.GroupVersion().String(), kind.Kind)
	if kube.IsUnknownKind(err) {
		return kindIsGone(kind, err), nil
	}
	return false, err
}

// kindIsGone reports whether an error of kube.Client.Find means that no object of the kind can exist.
// A built-in kind may have moved to another group with its objects, as Ingress did. A custom one cannot,
// so there a kind of the same name in another group is unrelated.
func kindIsGone(kind schema.GroupVersionKind, err error) bool {
	unknown, ok := errors.AsType[*kube.UnknownKindError](err)
	return ok && !slices.ContainsFunc(unknown.ServedAs, func(served string) bool {
		return manifests.IsBuiltIn(kind) || path.Dir(served) == kind.Group
	})
}

func asManifest(objects []*kube.Object) (text []byte, err error) {
	for _, object := range objects {
		data, err := json.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "---\n%s\n", data)
	}
	return text, nil
}
