package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// kind is one of the object types.
type kind struct {
	kube.Resource
	// fields are those beside metadata that the kind can be selected by. Any other field is a pod's.
	fields []string
	fetch  func(context.Context, *kube.Client, kube.Ref, kube.Selector) ([]*host, error)
}

var kinds = []kind{
	{kube.Pods, nil, fetch[pod]},
	{kube.Resource{Version: "v1", Kind: "Service", Plural: "services", Namespaced: true}, []string{"spec.type", "spec.clusterIP"}, fetch[service]},
	{kube.Nodes, []string{"spec.unschedulable"}, fetch[node]},
	{kube.Resource{Group: "route.openshift.io", Version: "v1", Kind: "Route", Plural: "routes", Namespaced: true}, []string{"spec.host", "spec.path", "spec.to.name"}, fetch[route]},
}

func fetch[T interface{ hosts() []*host }](ctx context.Context, client *kube.Client, ref kube.Ref, selector kube.Selector) (hosts []*host, err error) {
	objects, _, err := kube.ListAs[T](ctx, client, ref, selector)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", ref, err)
	}
	for _, object := range objects {
		hosts = append(hosts, object.hosts()...)
	}
	return hosts, nil
}

func (k kind) selectsBy(field string) bool {
	if field == "metadata.name" || field == "metadata.namespace" {
		return k.Namespaced || field == "metadata.name"
	}
	if i := slices.IndexFunc(kinds, func(other kind) bool { return slices.Contains(other.fields, field) }); i >= 0 {
		return kinds[i].Kind == k.Kind
	}
	return k.Kind == kube.Pods.Kind
}

// list is the reading of one kind from one cluster.
type list struct {
	kind
	cluster  *cluster
	selector kube.Selector

	hosts []*host
	err   error
}

func (c *cluster) plan(wanted selection) (lists []*list, err error) {
	for _, k := range kinds {
		if slices.Contains(wanted.ObjectTypes, k.Plural) {
			lists = append(lists, &list{kind: k, cluster: c, selector: kube.Selector{Labels: wanted.LabelSelectors}})
		}
	}
	if lists == nil {
		return nil, errors.New("object_types is empty")
	}
	terms, err := fields.ParseSelector(strings.Join(wanted.FieldSelectors, ","))
	if err != nil {
		return nil, fmt.Errorf("field_selectors: %w", err)
	}
	for _, term := range terms.Requirements() {
		used := false
		for _, l := range lists {
			if l.selectsBy(term.Field) {
				l.selector.Fields, used = append(l.selector.Fields, term.Field+string(term.Operator)+fields.EscapeValue(term.Value)), true
			}
		}
		if !used {
			return nil, fmt.Errorf("field_selectors: %s cannot be selected by %s", strings.Join(wanted.ObjectTypes, " and "), term.Field)
		}
	}
	return lists, nil
}

func (l *list) read(ctx context.Context) ([]*host, error) {
	hosts, err := l.readNamespaces(ctx)
	switch kube.StatusCode(err) {
	case http.StatusForbidden:
		return nil, fmt.Errorf("%w; set namespaces and object_types to what this user may read", err)
	case http.StatusNotFound:
		return nil, fmt.Errorf("%w; the server does not serve %s of %s", err, l.Plural, l.APIVersion())
	}
	for _, h := range hosts {
		h.cluster = l.cluster
	}
	return hosts, err
}

// readNamespaces asks once, unless the user may list only namespace by namespace.
func (l *list) readNamespaces(ctx context.Context) ([]*host, error) {
	in := func(namespace string) ([]*host, error) {
		return l.fetch(ctx, l.cluster.client, l.Ref(namespace, ""), l.selector)
	}
	named := l.cluster.namespaces
	if len(named) == 0 || !l.Namespaced {
		return in("")
	}
	if len(named) == 1 {
		return in(named[0])
	}
	if hosts, err := in(""); kube.StatusCode(err) != http.StatusForbidden {
		return slices.DeleteFunc(hosts, func(h *host) bool {
			_, wanted := slices.BinarySearch(named, h.Namespace)
			return !wanted
		}), err
	}
	found, failures := make([][]*host, len(named)), make([]error, len(named))
	parallel.Each(len(named), parallel.Requests, func(i int) bool {
		found[i], failures[i] = in(named[i])
		return failures[i] == nil
	})
	return slices.Concat(found...), cmp.Or(failures...)
}
