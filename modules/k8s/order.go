package k8s

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kubego/module_utils/kube"
)

// order decides which step goes when. It needs no cluster.
type order struct {
	// namespace is that of a document with none. setNamespace, if there is a prune_set, is that of its record.
	namespace, setNamespace string
	deleting                bool
	// configFirst is for restart_on_config, which stamps a workload with the ConfigMaps and Secrets that it finds.
	configFirst bool
}

func (in *invocation) order() order {
	o := order{namespace: in.client.Namespace, deleting: in.options.State == stateAbsent}
	o.configFirst = in.options.RestartOnConfig && !o.deleting
	if in.options.PruneSet != "" {
		o.setNamespace = in.setNamespace()
	}
	return o
}

// sequence keeps the input's order, except that a Namespace or CRD moves just ahead of the first
// document that needs it. Deletion takes the same order backwards.
func (o order) sequence(steps []*step) []*step {
	providers := map[string]*step{}
	for _, s := range slices.Backward(steps) {
		if isNamespace(s.object) {
			providers["namespace "+s.object.GetName()] = s
		} else if declared := crdIn(s.object); declared != nil {
			for _, key := range declared.keys() {
				providers[key] = s
			}
		}
	}
	var ordered []*step
	placed := map[*step]bool{nil: true}
	place := func(steps ...*step) {
		for _, s := range steps {
			if !placed[s] {
				placed[s], ordered = true, append(ordered, s)
			}
		}
	}
	if o.setNamespace != "" {
		place(providers["namespace "+o.setNamespace])
	}
	var config []*step
	if o.configFirst {
		config = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !isConfig(s.object) })
	}
	for _, s := range slices.Concat(config, steps) {
		place(providers["namespace "+cmp.Or(s.object.GetNamespace(), o.namespace)], providers[kindKey(s.object)], s)
	}
	if o.deleting {
		slices.Reverse(ordered)
	}
	return ordered
}

// kindRanks orders the kinds for a task with concurrency. Any other kind has rank 0.
var kindRanks = map[string]int{
	"Namespace": -3, "CustomResourceDefinition": -3,
	// Kubernetes deletes a token's Secret if the account does not exist.
	"ServiceAccount": -2,
	// The server looks these up when it admits another object, or a pod reads them as it starts.
	"ConfigMap": -1, "Secret": -1, "Role": -1, "ClusterRole": -1, "LimitRange": -1, "ResourceQuota": -1,
	"PriorityClass": -1, "RuntimeClass": -1, "StorageClass": -1, "IngressClass": -1,
	// These send requests to a workload, and would fail the writes that bring it up.
	"MutatingWebhookConfiguration": 1, "ValidatingWebhookConfiguration": 1, "APIService": 1,
}

// stages groups the steps, whose objects are at refs, so that those of one stage do not depend on
// each other. Each further document for the same object comes one stage later. Deletion takes the ranks backwards.
func (o order) stages(steps []*step, refs []kube.Ref) [][]*step {
	type position struct{ rank, occurrence int }
	grouped, seen := map[position][]*step{}, map[string]int{}
	for i, s := range steps {
		at := position{rank: kindRanks[refs[i].Kind]}
		if o.deleting {
			at.rank = -at.rank
		}
		// The name leaves out the group and version, since several may serve one object.
		if name := refs[i].String(); refs[i].Name != "" {
			at.occurrence = seen[name]
			seen[name]++
		}
		grouped[at] = append(grouped[at], s)
	}
	var ordered [][]*step
	for _, at := range slices.SortedFunc(maps.Keys(grouped), func(a, b position) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.occurrence, b.occurrence))
	}) {
		ordered = append(ordered, grouped[at])
	}
	return ordered
}

func isNamespace(object *kube.Object) bool {
	return object.GetAPIVersion() == "v1" && slices.Contains([]string{"namespace", "namespaces", "ns"}, strings.ToLower(object.GetKind()))
}

func kindKey(object *kube.Object) string {
	return strings.ToLower(object.GetKind()) + "." + object.GroupVersionKind().Group
}
