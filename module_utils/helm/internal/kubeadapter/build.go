package kubeadapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// Build turns a manifest into objects to write. The server validates them when they are written.
//
// The SDK asks for validation of a manifest that it has just rendered, and not of one that it took from a record.
func (o *Operation) Build(reader io.Reader, validate bool) (resources helmkube.ResourceList, err error) {
	defer func() { o.deleteFailure = err }()
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	objects, err := manifests.Parse(string(text))
	o.cluster.Redactor.AddObjects(objects...)
	if err != nil {
		return nil, fmt.Errorf("error parsing the manifest: %w", err)
	}
	o.cluster.lookUpKinds(objects)
	stored := o.options.Kind == Uninstall || o.options.Kind != Install && !validate
	isHook := slices.ContainsFunc(o.hooks(), func(hook *release.Hook) bool { return hook.Manifest == string(text) })
	for _, object := range objects {
		ref, found, err := o.locate(object, stored, isHook)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		} else if !found {
			continue
		}
		info, err := o.infoOf(ref, object)
		if err != nil {
			return nil, err
		}
		o.isHook[info], resources = isHook, append(resources, info)
	}
	o.lastBuilt = resources
	return resources, nil
}

// lookUpKinds asks for each API version side by side. The client remembers the answers, and a failure is met again.
func (c *Cluster) lookUpKinds(objects []*kube.Object) {
	var firsts []*kube.Object
	seen := map[string]bool{}
	for _, object := range objects {
		if version := object.GetAPIVersion(); !seen[version] {
			seen[version], firsts = true, append(firsts, object)
		}
	}
	parallel.Each(len(firsts), parallel.Requests, func(i int) bool {
		_, _ = c.Client.Find(c.ctx, firsts[i].GetAPIVersion(), firsts[i].GetKind())
		return true
	})
}

// locate says where an object lives. One from a record is not found if its kind has left the cluster.
func (o *Operation) locate(object *kube.Object, stored, isHook bool) (ref kube.Ref, found bool, err error) {
	c, kind := o.cluster, object.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" {
		return ref, false, errors.New("an object needs an apiVersion and a kind")
	}
	// The SDK would drop all labels or annotations if one is not text.
	if !stored {
		data, _ := json.Marshal(object.Object["metadata"])
		if err := json.Unmarshal(data, &metav1.ObjectMeta{}); err != nil {
			return ref, false, fmt.Errorf("its metadata: %w; quote a value such as 1 or true where text is wanted", err)
		}
	}
	served, err := c.find(kind)
	if kube.IsUnknownKind(err) {
		unknown := err
		served, err = c.findComing(kind, unknown)
		switch other, moved := c.servedAtAnotherVersion(kind, unknown); {
		case err == nil || !kube.IsUnknownKind(err):
		case isHook && c.Task.CheckMode && (o.hookRan || o.waited) && !manifests.IsBuiltIn(kind):
			c.Task.Warn("The cluster does not serve %s of %s. Unless an earlier hook or the release's pods add it, the real run fails.", kind.Kind, kind.GroupVersion())
			c.Task.SetChangesIncomplete()
			return ref, false, nil
		case stored && KindIsGone(kind, unknown):
			c.Task.Warn("The cluster no longer serves %s of %s, so %s of release %s/%s is taken to be gone.",
				kind.Kind, kind.GroupVersion(), object.GetName(), c.Namespace, c.Name)
			return ref, false, nil
		case stored && moved && o.options.Kind != Rollback && !manifests.IsBuiltIn(kind):
			// Its CRD has stopped serving the version in the record, from which no release could otherwise be upgraded.
			served, err = other, nil
		default:
			err = unservedError(kind, unknown)
		}
	}
	if object.GetNamespace() != "" {
		return served.RefOf(object), err == nil, err
	}
	return served.Ref(c.Namespace, object.GetName()), err == nil, err
}

// find is kube.Client.Find for a kind as a manifest must spell it.
func (c *Cluster) find(kind schema.GroupVersionKind) (kube.Resource, error) {
	apiVersion := kind.GroupVersion().String()
	served, err := c.Client.Find(c.ctx, apiVersion, kind.Kind)
	if err == nil && (served.Kind != kind.Kind || served.APIVersion() != apiVersion) {
		return kube.Resource{}, &kube.UnknownKindError{APIVersion: apiVersion, Kind: kind.Kind, ServedAs: []string{served.APIVersion()}, Similar: served.Kind}
	}
	return served, err
}

// findComing returns a kind whose CRD this task has written. Otherwise it returns the error.
func (c *Cluster) findComing(kind schema.GroupVersionKind, unknown error) (kube.Resource, error) {
	coming := c.changes.kinds
	i := slices.IndexFunc(coming, func(r kube.Resource) bool { return r.Is(kind.Group, kind.Kind) && r.Version == kind.Version })
	if i < 0 {
		return kube.Resource{}, unknown
	}
	// A hook may have created the CRD a moment ago.
	return coming[i], c.Client.AwaitServed(c.ctx, coming[i].APIVersion(), coming[i].Plural, servedTimeout)
}

func (c *Cluster) servedAtAnotherVersion(kind schema.GroupVersionKind, err error) (kube.Resource, bool) {
	unknown, _ := errors.AsType[*kube.UnknownKindError](err)
	for _, apiVersion := range unknown.ServedAs {
		if path.Dir(apiVersion) == kind.Group {
			served, err := c.find(schema.FromAPIVersionAndKind(apiVersion, kind.Kind))
			return served, err == nil
		}
	}
	return kube.Resource{}, false
}

// unservedError has the words of Helm's own error, which playbooks match on.
func unservedError(kind schema.GroupVersionKind, err error) error {
	advice := "install its CRD first, in an earlier task or in the chart's crds/"
	if unknown, _ := errors.AsType[*kube.UnknownKindError](err); unknown.Similar != "" && unknown.Similar != kind.Kind {
		advice = "did you mean " + unknown.Similar + "?"
	} else if unknown.ServedAs != nil {
		advice = fmt.Sprintf("the cluster serves it as %v", unknown.ServedAs)
	}
	return fmt.Errorf("%w; %s", &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}, advice)
}

// KindIsGone reports whether an error of kube.Client.Find means that no object of the kind can exist.
// A built-in kind may have moved to another group with its objects, as Ingress did. A custom one cannot,
// so there a kind of the same name in another group is unrelated.
func KindIsGone(kind schema.GroupVersionKind, err error) bool {
	unknown, ok := errors.AsType[*kube.UnknownKindError](err)
	return ok && !slices.ContainsFunc(unknown.ServedAs, func(served string) bool {
		return manifests.IsBuiltIn(kind) || path.Dir(served) == kind.Group
	})
}

// infoOf returns the SDK's form of an object.
func (o *Operation) infoOf(ref kube.Ref, object *kube.Object) (*resource.Info, error) {
	kind := kindOf(ref)
	mapping := &meta.RESTMapping{Resource: kind.GroupVersion().WithResource(ref.Plural), GroupVersionKind: kind, Scope: meta.RESTScopeRoot}
	if ref.Namespaced {
		mapping.Scope = meta.RESTScopeNamespace
	}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(ref.Namespace)
	client, err := o.clientFor(ref)
	return &resource.Info{Client: client, Mapping: mapping, Namespace: ref.Namespace, Name: ref.Name, Object: object}, err
}

func kindOf(ref kube.Ref) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: ref.Group, Version: ref.Version, Kind: ref.Kind}
}

func refOf(info *resource.Info) kube.Ref {
	kind := info.Mapping.GroupVersionKind
	served := kube.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: info.Mapping.Resource.Resource, Namespaced: info.Namespaced()}
	return served.Ref(info.Namespace, info.Name)
}

func objectOf(info *resource.Info) *kube.Object { return info.Object.(*kube.Object) }
