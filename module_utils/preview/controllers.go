package preview

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/internal/nested"
)

var (
	deployments  = resource{"apps", "deployments"}
	replicaSets  = resource{"apps", "replicasets"}
	statefulSets = resource{"apps", "statefulsets"}
	jobs         = resource{"batch", "jobs"}
	cronJobs     = resource{"batch", "cronjobs"}
	services     = resource{Plural: "services"}
	pods         = resource{Plural: "pods"}
)

// madeFrom has, for the kinds that controllers create, the kinds that they create them from. No controller acts on a dry run.
var madeFrom = map[resource][]resource{
	pods:                                   {deployments, replicaSets, statefulSets, {"apps", "daemonsets"}, jobs, cronJobs, {Plural: "replicationcontrollers"}},
	replicaSets:                            {deployments},
	jobs:                                   {cronJobs},
	{Plural: "persistentvolumeclaims"}:     {statefulSets},
	{Plural: "endpoints"}:                  {services},
	{"discovery.k8s.io", "endpointslices"}: {services},
}

// Wrote reports whether dry runs have created or changed the object at a path, and which.
func (c *Cluster) Wrote(path string) (written, created bool) {
	at, _ := parse(path)
	e := c.entry(at.resource, at.name)
	written = e.exists() && c.holdersOf(at.resource, at.Namespace).hold(e)
	return written, written && e.New
}

// IsUnvalidated reports whether the server has not seen the last write to the object at a path.
func (c *Cluster) IsUnvalidated(path string) bool {
	at, _ := parse(path)
	e := c.entry(at.resource, at.name)
	return e != nil && e.Unvalidated
}

// Source names an object that dry runs have written, and of which a controller would make the object at a path, or ones of
// that collection that the label selector matches. It returns "" if there is none.
func (c *Cluster) Source(path, selector string) string {
	at, _ := parse(path)
	selected, err := labels.Parse(selector)
	for _, kind := range madeFrom[at.resource] {
		entries := c.entriesIn(kind, at.Namespace)
		for _, n := range slices.SortedFunc(maps.Keys(entries), name.compare) {
			// Controllers name an object after its source.
			if e := entries[n]; e.exists() && (at.Name == "" || strings.Contains(at.Name, n.Name)) && (err != nil || at.resource != pods || podsMayMatch(e, selected)) {
				return e.Kind + " " + n.String()
			}
		}
	}
	return ""
}

// podsMayMatch passes over the labels that controllers add, such as job-name.
func podsMayMatch(source *entry, selector labels.Selector) bool {
	spec := nested.Map(orEmpty(source.object(), &object{}).Object, "spec")
	if job := nested.Map(spec, "jobTemplate", "spec"); job != nil {
		spec = job
	}
	has := (&object{Object: nested.Map(spec, "template")}).GetLabels()
	requirements, _ := selector.Requirements()
	return source.withheld || !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		added := strings.HasSuffix(r.Key(), "job-name") || strings.HasSuffix(r.Key(), "-hash") || strings.Contains(r.Key(), ".kubernetes.io/pod-")
		return !added && !r.Matches(labels.Set(has))
	})
}

// NewHolder names the namespace or CRD of a path if only dry runs have created it, or returns "". An operator may fill it with anything.
func (c *Cluster) NewHolder(path string) string {
	at, _ := parse(path)
	return c.holdersOf(at.resource, at.Namespace).created()
}
