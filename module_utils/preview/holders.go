package preview

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/internal/nested"
)

// holders are the entries of what an object cannot outlast: its namespace, and its custom kind. Each is nil while it is the real one.
type holders struct{ namespace, kind *entry }

func (c *Cluster) holdersOf(kind resource, namespace string) (h holders) {
	if namespace != "" {
		h.namespace = c.entry(namespaces, name{Name: namespace})
	}
	// A CRD's group must have a dot.
	if strings.Contains(kind.Group, ".") {
		h.kind = c.entry(kinds, name{kind.Group, kind.Plural})
	}
	return h
}

// kindName takes the name of a CRD.
func kindName(crd string) name {
	plural, group, _ := strings.Cut(crd, ".")
	return name{group, plural}
}

func (h holders) lives() [2]int { return [2]int{h.namespace.life(), h.kind.life()} }

// hideLive reports that the real cluster has nothing that they hold.
func (h holders) hideLive() bool { return h.lives() != [2]int{} }

// hold reports whether an entry was written since they were last created or deleted.
func (h holders) hold(e *entry) bool { return e != nil && e.HolderLives == h.lives() }

// created names the holder that only a dry run has created, or returns "".
func (h holders) created() string {
	switch {
	case h.kind.exists() && h.kind.Life > 0:
		return fmt.Sprintf("CustomResourceDefinition %s.%s", h.kind.Name, h.kind.Namespace)
	case h.namespace.exists() && h.namespace.Life > 0:
		return "Namespace " + h.namespace.Name
	}
	return ""
}

// whyUnsent returns the warning for a write that the server would judge by other holders than these, or "".
func (h holders) whyUnsent() string {
	switch created := h.created(); {
	case created != "":
		return lacks(created)
	case h.kind != nil && h.kind.Redefined:
		return fmt.Sprintf("Check mode does not change CustomResourceDefinition %s.%s, so the server could not validate the objects of its kind.", h.kind.Name, h.kind.Namespace)
	}
	return ""
}

func lacks(title string) string {
	return fmt.Sprintf("Check mode does not create %s, so the server could not validate the objects that need it.", title)
}

// checkServed refuses a request for a custom kind that would not be served at its version.
func (o *operation) checkServed() error {
	if o.kind == nil || o.kind.exists() && slices.Contains(servedVersions(o.kind.object()), o.version) {
		return nil
	}
	return explained(apierrors.NewNotFound(o.groupResource(), o.Name), "its CRD would not serve "+o.apiVersion())
}

// checkNamespace refuses the creation of an object whose namespace would not be there. It asks the server only if that will not see the write.
func (o *operation) checkNamespace(ask bool) error {
	missing := apierrors.NewNotFound(namespaces.groupResource(), o.Namespace)
	switch {
	case o.namespace != nil && o.namespace.Deleted:
		return explained(missing, "an earlier task would delete Namespace "+o.Namespace)
	case o.namespace != nil || o.Namespace == "" || !ask:
		return nil
	}
	live, err := o.at(address{resource: namespaces, name: name{Name: o.Namespace}, version: "v1"}).live()
	if live == nil && err == nil {
		return missing
	}
	return nil // a user's rights may end at the namespace
}

func explained(err *apierrors.StatusError, why string) error {
	err.ErrStatus.Message += ": " + why
	return err
}

func servedVersions(crd *object) (served []string) {
	if crd == nil {
		return nil
	}
	for _, version := range nested.Maps(crd.Object, "spec", "versions") {
		if version["served"] == true {
			served = append(served, nested.Get[string](version, "name"))
		}
	}
	return served
}

// keepAsHolder does what follows from a write if its object holds others. Before and after are nil where it is missing.
func (o *operation) keepAsHolder(e *entry, before, after *object) {
	begins, ends := before == nil, after == nil
	next := func(last *entry) int {
		if begins || ends {
			return last.life() + 1
		}
		return last.life()
	}
	switch o.resource {
	case namespaces:
		e.Life = next(o.entry(namespaces, e.name))
		if begins && !ends {
			o.fillNamespace(e)
		}
	case projects:
		if begins || ends {
			var namespace *object
			if !ends {
				namespace = &object{Object: nested.With(nested.With(after.Object, "v1", "apiVersion"), "Namespace", "kind")}
			}
			o.at(address{resource: namespaces, name: e.name, version: "v1"}).keep(&entry{New: e.New}, before, namespace)
		}
	case crds:
		last := o.entry(kinds, kindName(e.Name))
		kind := &entry{name: kindName(e.Name), Deleted: ends, Life: next(last), LiveVersions: servedVersions(before)}
		if last != nil {
			kind.Redefined, kind.LiveVersions = last.Redefined, last.LiveVersions
		}
		if !ends {
			kind.Redefined = kind.Redefined || begins || !reflect.DeepEqual(before.Object["spec"], after.Object["spec"])
			kind.content = withoutSchemas(after)
		}
		o.put(kinds, kind)
	}
}

// fillNamespace adds what Kubernetes puts in every namespace.
func (o *operation) fillNamespace(namespace *entry) {
	add := func(kind resource, kindName, called string, fields map[string]any) {
		filled := &object{Object: nested.With(fields, "v1", "apiVersion")}
		filled.SetKind(kindName)
		filled.SetNamespace(namespace.Name)
		filled.SetName(called)
		setIdentity(filled, nil)
		o.put(kind, &entry{name: nameOf(filled), Kind: kindName, New: true, HolderLives: [2]int{namespace.Life}, content: encode(filled.Object)})
	}
	add(serviceAccounts, "ServiceAccount", "default", nil)
	add(configMaps, "ConfigMap", "kube-root-ca.crt", map[string]any{"data": map[string]any{"ca.crt": ""}})
}

func withoutSchemas(crd *object) []byte {
	var versions []any
	for _, version := range nested.Maps(crd.Object, "spec", "versions") {
		versions = append(versions, nested.Without(version, "schema"))
	}
	return encode(map[string]any{"spec": nested.With(nested.Without(nested.Map(crd.Object, "spec"), "conversion"), versions, "versions")})
}
