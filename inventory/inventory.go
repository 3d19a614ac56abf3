// Package inventory turns the containers, services, nodes and routes of clusters into Ansible's
// hosts and groups, for the inventory plugins and as an inventory script.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// The commands behind the two inventory plugins.
var (
	K8s       = plugin("k8s-inventory", k8sTypes)
	OpenShift = plugin("openshift-inventory", openShiftTypes)
)

var (
	k8sTypes       = []string{"pods", "services"}
	openShiftTypes = []string{"pods", "services", "routes"}
)

type options struct {
	// The clusters. Without it, one is found as the modules find theirs.
	// A relative path starts at the inventory file's folder.
	Connections []connection `opt:"connections"`
	selection
}

type connection struct {
	// The name of the cluster's group. By default the server without its scheme, with `-` for `.` and `_` for `:`.
	Name string `opt:"name"`
	// The namespaces to read. Without it, all are.
	Namespaces []string `opt:"namespaces"`
	selection
	kube.Connection
}

type selection struct {
	// What becomes a host. By default `pods` and `services`, and `routes` too for the `openshift` plugin.
	// A connection's own list replaces the file's.
	ObjectTypes []string `opt:"object_types" choices:"pods,services,nodes,routes"`
	// Label selectors that every object must match, such as `app=web`. A connection's own add to the file's.
	LabelSelectors []string `opt:"label_selectors"`
	// Field selectors, such as `status.phase=Running`. Each narrows the object types that have its field.
	// A connection's own add to the file's.
	FieldSelectors []string `opt:"field_selectors"`
}

// result holds no credential, so it may be cached.
type result struct {
	Groups   map[string]*group `json:"groups"`
	Hostvars map[string]vars   `json:"hostvars"`
	Clusters []string          `json:"clusters"`
	// Kubeconfigs are the files that chose the clusters. A change to one outdates the cache.
	Kubeconfigs []string `json:"kubeconfigs"`
}

func plugin(name string, types []string) ansible.Command {
	return ansible.Plugin(name, func(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
		source := ""
		if files := task.Attachments("source"); len(files) > 0 {
			source = files[0].Path
		}
		return o.gather(ctx, task, source, types)
	})
}

// gather reads all clusters side by side. If one fails, so does the inventory: a play must not run on
// some of its hosts and look complete.
func (o *options) gather(ctx context.Context, task *ansible.Task, source string, defaultTypes []string) (*result, error) {
	if len(o.Connections) == 0 {
		// Binding it brings in the K8S_AUTH variables.
		var only connection
		if err := task.Bind(nil, &only, ansible.Rules{}); err != nil {
			return nil, err
		}
		// With no file to tell it otherwise, the connection plugin looks for credentials this way.
		only.LikeKubectl = source == ""
		o.Connections = []connection{only}
	}
	clusters := make([]*cluster, len(o.Connections))
	for i, entry := range o.Connections {
		entry.LabelSelectors = slices.Concat(o.LabelSelectors, entry.LabelSelectors)
		entry.FieldSelectors = slices.Concat(o.FieldSelectors, entry.FieldSelectors)
		for _, types := range [][]string{o.ObjectTypes, defaultTypes} {
			if entry.ObjectTypes == nil {
				entry.ObjectTypes = types
			}
		}
		var err error
		if clusters[i], err = connect(task, entry, source, i); err != nil {
			return nil, fmt.Errorf("connection %s: %w", cmp.Or(entry.Name, fmt.Sprint(i+1)), err)
		}
	}

	var lists []*list
	for _, c := range clusters {
		lists = append(lists, c.lists...)
	}
	parallel.Each(len(lists), parallel.Requests, func(i int) bool {
		lists[i].hosts, lists[i].err = lists[i].read(ctx)
		return lists[i].err == nil
	})
	var hosts []*host
	for _, l := range lists {
		if l.err != nil {
			return nil, fmt.Errorf("cluster %s: %w", l.cluster.name, l.err)
		}
		hosts = append(hosts, l.hosts...)
	}
	return assemble(clusters, hosts), nil
}
