package preview

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"kubego/internal/nested"
)

// own returns the object's entry, or nil if the real cluster answers for it.
func (o *operation) own() *entry {
	e := o.entry(o.resource, o.name)
	switch {
	case !o.hold(e) || e.withheld && o.lacksContent(e):
		if o.hideLive() {
			return &entry{name: o.name, Deleted: true, New: true}
		}
		return nil
	case e.exists() && o.anyOwnerIsDeleted() && o.isOrphan(e.object()):
		return &entry{name: o.name, Deleted: true, New: e.New}
	}
	return e
}

// lacksContent says that a task on another host cannot have an object. It returns true.
func (o *operation) lacksContent(e *entry) bool {
	o.doubt("An earlier task would write %s %s, whose content check mode does not send to this host. Run this task on the controller, with delegate_to: localhost.", e.Kind, e.name)
	return true
}

// objectOf returns an entry's object at the request's version, or nil.
func (o *operation) objectOf(e *entry) *object {
	stored := e.object()
	if stored != nil && stored.GetAPIVersion() != o.apiVersion() {
		// A chart that upgrades a CRD moves its objects to the new version, which the server does not have yet.
		if o.kind == nil || !o.kind.Redefined {
			o.doubt("An earlier task would write %s %s as %s, which check mode cannot convert to %s.", e.Kind, e.name, stored.GetAPIVersion(), o.apiVersion())
		}
		stored.SetAPIVersion(o.apiVersion())
	}
	return stored
}

// current returns the object as the real run would find it, or nil.
func (o *operation) current() (*object, error) {
	if e := o.own(); e != nil {
		return o.objectOf(e), nil
	}
	live, err := o.live()
	if live != nil && o.collect(live) {
		return nil, nil
	}
	return live, err
}

// collect deletes a real object that has lost its owners, and reports whether it did.
func (o *operation) collect(live *object) bool {
	if !o.isOrphan(live) {
		return false
	}
	o.put(o.resource, &entry{name: nameOf(live), Deleted: true})
	o.put(deletedOwners, &entry{name: ownerName(live.GetUID())})
	return true
}

func (o *operation) notFound(e *entry) error {
	missing := apierrors.NewNotFound(o.groupResource(), o.Name)
	if e != nil && (!e.New || e.Kind != "") {
		return explained(missing, "an earlier task would delete it")
	}
	return missing
}

func (o *operation) get() ([]byte, error) {
	if err := o.checkServed(); err != nil {
		return nil, err
	}
	switch e := o.own(); {
	case e == nil && (o.subresource != "" || len(o.Query) > 0), e.exists() && !e.New && o.subresource != "" && o.subresource != "status":
		return o.send(o.ctx, o.Request)
	case e.exists():
		return encode(o.objectOf(e).Object), nil
	case e != nil:
		o.doubtIfHeld(e)
		return nil, o.notFound(e)
	}
	data, err := o.fetch()
	if err == nil && o.anyOwnerIsDeleted() {
		if live, _ := decode(data); live != nil && o.collect(live) {
			return nil, o.notFound(o.own())
		}
	}
	return data, err
}

// doubtIfHeld takes the entry of an object that the request would have found, were it not deleted.
func (o *operation) doubtIfHeld(e *entry) {
	if e.Finalizer != "" {
		o.doubt("An earlier task would delete %s %s, which stays until its finalizer %s is removed. Check mode takes it for gone; set wait on that task.", e.Kind, e.name, e.Finalizer)
	}
}

func (o *operation) list() ([]byte, error) {
	if err := o.checkServed(); err != nil {
		return nil, err
	}
	entries := o.entriesIn(o.resource, o.Namespace)
	metadataOnly := strings.Contains(o.Accept, "as=PartialObjectMetadata")
	if len(entries) == 0 && o.kind == nil && !o.hideLive() && !o.anyOwnerIsDeleted() && !o.spansChangedNamespaces() {
		data, err := o.send(o.ctx, o.Request)
		if err == nil && !metadataOnly {
			o.read.addList(o.address, data)
		}
		return data, err
	}
	byLabels, byFields, err := selectors(o.Query.Get("labelSelector"), o.Query.Get("fieldSelector"))
	if err != nil {
		return nil, err
	}
	list, err := o.liveList(metadataOnly)
	if err != nil {
		return nil, err
	}
	found := map[name]map[string]any{}
	for _, item := range nested.Maps(list, "items") {
		live := &object{Object: item}
		if _, isCustom := item["apiVersion"]; isCustom && !metadataOnly {
			live.SetAPIVersion(o.apiVersion())
		}
		if !o.holdersOf(o.resource, live.GetNamespace()).hideLive() && (entries[nameOf(live)] != nil || !o.collect(live)) {
			found[nameOf(live)] = item
		}
	}
	for n, e := range entries {
		selected := e.exists() && byLabels.Matches(labels.Set(e.Labels))
		if !o.holdersOf(o.resource, n.Namespace).hold(e) || selected && e.withheld && o.lacksContent(e) {
			continue
		}
		if found[n] != nil {
			o.doubtIfHeld(e)
		}
		delete(found, n)
		if !selected {
			continue
		}
		if stored := o.objectOf(e); byFields.Matches(objectFields{stored}) && !o.isOrphan(stored) {
			found[n] = stored.Object
			list["kind"] = cmp.Or(nested.Get[string](list, "kind"), e.Kind+"List")
		}
	}
	items := []any{}
	for _, n := range slices.SortedFunc(maps.Keys(found), name.compare) {
		items = append(items, found[n])
		if metadataOnly {
			items[len(items)-1] = map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": found[n]["metadata"]}
		}
	}
	list["items"], list["kind"] = items, cmp.Or(nested.Get[string](list, "kind"), o.listKind())
	return encode(list), nil
}

// spansChangedNamespaces reports a list of all namespaces, of which some are not the real ones.
func (o *operation) spansChangedNamespaces() bool {
	return o.Namespace == "" && slices.ContainsFunc(slices.Collect(maps.Values(o.entriesIn(namespaces, ""))), func(e *entry) bool { return e.Life > 0 })
}

// liveList asks for all of the real cluster's matches at once, since pages could not be merged one by one.
func (o *operation) liveList(metadataOnly bool) (map[string]any, error) {
	if o.hideLive() {
		return map[string]any{"apiVersion": o.apiVersion(), "metadata": map[string]any{}}, nil
	}
	query := maps.Clone(o.Query)
	query.Del("limit")
	query.Del("continue")
	data, err := o.send(o.ctx, Request{Method: http.MethodGet, Path: o.livePath(), Query: query, Accept: o.Accept})
	if err != nil {
		return nil, err
	}
	if !metadataOnly {
		o.read.addList(o.address, data)
	}
	list, err := decode(data)
	if err != nil || list.Object["items"] == nil && !strings.HasSuffix(list.GetKind(), "List") {
		return nil, fmt.Errorf("the API server's answer for %s is not a list", o.Plural)
	}
	return list.Object, nil
}

// listKind names an empty list. Clients that know its Go type take no other name than the right one.
func (o *operation) listKind() string {
	if o.kind != nil {
		return nested.Get[string](o.kind.object().Object, "spec", "names", "kind") + "List"
	}
	return cmp.Or(map[resource]string{secrets: "SecretList", configMaps: "ConfigMapList"}[o.resource], "List")
}

func selectors(ofLabels, ofFields string) (byLabels labels.Selector, byFields fields.Selector, err error) {
	if byLabels, err = labels.Parse(ofLabels); err == nil {
		byFields, err = fields.ParseSelector(ofFields)
	}
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(err.Error())
	}
	return byLabels, byFields, nil
}

// objectFields lets a field selector read an object by paths.
type objectFields struct{ *object }

func (objectFields) Has(string) bool { return true }

func (f objectFields) Get(field string) string {
	switch value := nested.Get[any](f.Object, strings.Split(field, ".")...); {
	case value != nil:
		return fmt.Sprint(value)
	case field == "spec.unschedulable", field == "spec.hostNetwork":
		return "false"
	}
	return ""
}
