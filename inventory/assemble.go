package inventory

import (
	"fmt"
	"maps"
	"slices"
)

// group has the JSON form of an inventory script's group.
type group struct {
	Hosts    []string `json:"hosts"`
	Children []string `json:"children,omitempty"`
	Vars     vars     `json:"vars,omitempty"`
}

func (r *result) group(name string) *group {
	if r.Groups[name] == nil {
		r.Groups[name] = &group{Hosts: []string{}}
	}
	return r.Groups[name]
}

func (r *result) link(parent, child string) {
	r.group(child)
	r.group(parent).Children = append(r.group(parent).Children, child)
}

func namespaceGroup(namespace string) string { return "namespace_" + namespace }

func assemble(clusters []*cluster, hosts []*host) *result {
	r := &result{Groups: map[string]*group{}, Hostvars: make(map[string]vars, len(hosts)), Kubeconfigs: []string{}}
	hosts = deduplicate(hosts)
	r.addGroups(clusters, hosts)
	disambiguate(hosts, slices.Collect(maps.Keys(r.Groups)))
	for _, h := range hosts {
		if h.objectType == "pod" {
			maps.Copy(h.vars, h.cluster.settings)
		}
		h.vars["cluster_name"] = literal(h.cluster.name)
		r.Hostvars[h.name] = h.vars
		for _, name := range h.groups {
			r.Groups[name].Hosts = append(r.Groups[name].Hosts, h.name)
		}
	}
	for _, c := range clusters {
		r.Clusters, r.Kubeconfigs = append(r.Clusters, c.name), append(r.Kubeconfigs, c.kubeconfigs...)
	}
	return r
}

// addGroups makes every group, and gives each host those of its namespace and cluster.
func (r *result) addGroups(clusters []*cluster, hosts []*host) {
	owners := map[string]map[string]bool{}
	own := func(c *cluster, namespace string) {
		if owners[namespace] == nil {
			owners[namespace] = map[string]bool{}
		}
		owners[namespace][c.name] = true
	}
	leaf := func(namespace, plural string) string {
		name := namespaceGroup(namespace) + "_" + plural
		if r.Groups[name] == nil {
			r.link(namespaceGroup(namespace), name)
		}
		return name
	}
	for _, c := range clusters {
		r.group(c.name)
		for _, l := range c.lists {
			for _, namespace := range c.namespaces {
				if l.Namespaced {
					own(c, namespace)
					leaf(namespace, l.Plural)
				}
			}
		}
	}
	for _, h := range hosts {
		if h.Namespace != "" {
			own(h.cluster, h.Namespace)
			h.groups = append(h.groups, leaf(h.Namespace, h.objectType+"s"))
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(owners)) {
		for name := range owners[namespace] {
			if len(owners[namespace]) == 1 {
				r.link(name, namespaceGroup(namespace))
				continue
			}
			// As its child, the namespace would put other clusters' hosts into this cluster's group.
			// The lower priority keeps the namespace's variables winning, as a child's would.
			r.group(name).Vars = vars{"ansible_group_priority": 0}
		}
	}
	for _, h := range hosts {
		if len(owners[h.Namespace]) != 1 {
			h.groups = append(h.groups, h.cluster.name)
		}
		for _, name := range h.groups {
			r.group(name)
		}
	}
}

// deduplicate keeps one host for an object that several connections of one name select.
func deduplicate(hosts []*host) []*host {
	seen := make(map[[3]string]bool, len(hosts))
	return slices.DeleteFunc(hosts, func(h *host) bool {
		key := [3]string{h.cluster.name, h.UID, h.name}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// disambiguate appends the namespace, cluster or type to each name that several hosts share. None
// keeps the short name, which could otherwise come to mean another object from one run to the next.
func disambiguate(hosts []*host, groups []string) {
	taken := map[string]bool{"all": true, "ungrouped": true, "localhost": true, "127.0.0.1": true}
	for _, name := range groups {
		taken[name] = true
	}
	byName := make(map[string][]*host, len(hosts))
	for _, h := range hosts {
		byName[h.name] = append(byName[h.name], h)
	}
	var ambiguous []string
	for name, clashing := range byName {
		if len(clashing) > 1 || taken[name] {
			ambiguous = append(ambiguous, name)
		}
		taken[name] = true
	}
	slices.Sort(ambiguous)
	for _, name := range ambiguous {
		clashing := byName[name]
		for _, qualifier := range []func(*host) string{
			func(h *host) string { return h.Namespace },
			func(h *host) string { return h.cluster.name },
			func(h *host) string { return h.objectType },
		} {
			differs := slices.ContainsFunc(clashing, func(h *host) bool { return qualifier(h) != qualifier(clashing[0]) })
			for _, h := range clashing {
				if differs && qualifier(h) != "" {
					h.name += "." + qualifier(h)
				}
			}
		}
		for _, h := range clashing {
			if len(clashing) == 1 {
				h.name += "." + h.objectType
			}
			for stem, count := h.name, 2; taken[h.name]; count++ {
				h.name = fmt.Sprintf("%s.%d", stem, count)
			}
			taken[h.name] = true
		}
	}
}
