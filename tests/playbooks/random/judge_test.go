package random

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kubego/tests/harness"
)

// judge lists the ways in which a preview and the run after it disagree.
func judge(s *site, preview, real outcome) (faults []string) {
	faults = slices.Concat(unlisted(s, real.plan, real), notDone(real))
	for task, message := range preview.failures {
		if _, too := real.failures[task]; !too {
			faults = append(faults, fmt.Sprintf("%q fails only in the preview: %s", task, message))
		}
	}
	if len(preview.failures) > 0 && len(preview.Reasons) == 0 {
		faults = append(faults, "the plan is complete, though a task failed")
	}
	// A task that fails the same way in both runs leaves the rest as comparable as before.
	if slices.ContainsFunc(preview.Reasons, func(r reason) bool { return r.Reason != "task_failed" }) || slices.ContainsFunc(real.Changes, func(c change) bool { return c.Failed && len(preview.Reasons) > 0 }) {
		return faults
	}
	for task, message := range real.failures {
		if _, too := preview.failures[task]; !too {
			faults = append(faults, fmt.Sprintf("%q fails only in the run: %s", task, message))
		}
	}
	planned, done := lines(preview.plan), lines(real.plan)
	for _, line := range without(planned, done) {
		faults = append(faults, "only the plan has: "+line)
	}
	for _, line := range without(done, planned) {
		faults = append(faults, "only the run has:  "+line)
	}
	if len(faults) == 0 && !slices.Equal(planned, done) {
		faults = append(faults, "the plan has another order than the run:\n"+strings.Join(planned, "\n")+"\nagainst\n"+strings.Join(done, "\n"))
	}
	return faults
}

func without(items, others []string) []string {
	return only(items, func(item string) bool { return !slices.Contains(others, item) })
}

var (
	jobSuffix  = regexp.MustCompile(`once-\w*`)
	timestamp  = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)`)
	nodePort   = regexp.MustCompile(`("nodePort":|nodePort \{"from":\w+,"to":|nodePort \{"from":)\d+`)
	taintIndex = regexp.MustCompile(`^spec\.taints\[\d+\]`)
)

// lines spells a plan's changes and their fields, less what only the run can know.
func lines(p plan) (result []string) {
	for _, c := range p.Changes {
		subject := jobSuffix.ReplaceAllString(c.address().String(), "once-*")
		var tasks []string
		for _, task := range c.Tasks {
			_, numbered, _ := strings.Cut(task.Name, ":")
			tasks = append(tasks, strings.Fields(numbered)[0])
		}
		result = append(result, fmt.Sprintf("%s %s (tasks %s, part of %q, temporary %t)", c.Action, subject, tasks, c.PartOf, c.Temporary))
		for _, f := range c.Fields {
			// The node controller adds and removes taints of its own, which moves ours.
			path := taintIndex.ReplaceAllString(f.Path, "spec.taints[*]")
			values := timestamp.ReplaceAllString(harness.Object{"from": f.Before, "to": f.After}.JSON(), "TIME")
			result = append(result, nodePort.ReplaceAllString(fmt.Sprintf("%s: %s %s", subject, path, values), "${1}N"))
		}
	}
	return result
}

func (c change) address() address {
	a := address{releases, c.Subject.Namespace, c.Subject.Name}
	if c.Subject.Type != "release" {
		a.kind = kindWhere(func(k *kind) bool { return k.name == c.Subject.Kind }, c.Subject.Kind)
	}
	return a
}

// kindWhere makes up a kind of that name if none fits.
func kindWhere(fits func(*kind) bool, name string) *kind {
	if i := slices.IndexFunc(allKinds, fits); i >= 0 {
		return allKinds[i]
	}
	return &kind{name: name}
}

func target(write harness.Request) address {
	ref := write.ObjectRef
	a := address{kindWhere(func(k *kind) bool { return k.plural == ref.Resource }, ref.Resource), ref.Namespace, ref.Name}
	if a.kind == namespaces {
		a.namespace = ""
	}
	return a
}

var releaseRecord = regexp.MustCompile(`^sh\.helm\.release\.v1\.(.+)\.v\d+$`)

// subject is what a plan lists for an object: itself, or the release whose record it is.
func subject(a address) address {
	if match := releaseRecord.FindStringSubmatch(a.name); match != nil {
		return address{releases, a.namespace, match[1]}
	}
	return a
}

func deletes(write harness.Request) bool {
	return write.Verb == "delete" || write.ObjectRef.Subresource == "eviction"
}

// unlisted finds what the audit log and the cluster show of a run, and a plan lacks.
func unlisted(s *site, p plan, real outcome) (faults []string) {
	listed := func(a address, actions ...string) bool {
		return slices.ContainsFunc(p.Changes, func(c change) bool {
			// A Job has a new name in each run.
			same := c.address() == subject(a) || a.kind == jobs && c.address().kind == jobs && c.Subject.Namespace == a.namespace
			return same && (subject(a) != a || a.kind == jobs || c.Temporary || slices.Contains(actions, c.Action))
		})
	}
	for _, write := range real.writes {
		switch a := target(write); {
		case !s.has(a):
			faults = append(faults, fmt.Sprintf("%s is outside the site", write))
		// What is created and then replaced is listed as created.
		case deletes(write) && !listed(a, "delete", "replace") && (real.before[a] != nil || !listed(a, "create")),
			!deletes(write) && write.Verb == "create" && !listed(a, "create", "replace", "delete"):
			faults = append(faults, fmt.Sprintf("the audit log has %s of %s, which is not listed", write.Verb, a))
		}
	}
	// The log does not say whether a patch changed anything.
	all := maps.Clone(real.before)
	maps.Copy(all, real.after)
	for a := range all {
		before, after := real.before[a], real.after[a]
		emptied := listed(address{namespaces, "", a.namespace}, "delete", "replace") || a.kind == widgets && listed(address{crds, "", s.crd()}, "delete", "replace")
		var happened string
		switch {
		case before == nil && !listed(a, "create"):
			happened = "created"
		case before == nil:
		case after == nil && !listed(a, "delete") && !emptied:
			happened = "deleted"
		case after == nil:
		case before.Get("metadata.uid") != after.Get("metadata.uid") && !listed(a, "replace") && !((emptied || listed(a, "delete")) && listed(a, "create")):
			happened = "replaced"
		case content(before) != content(after) && !listed(a, "create", "change", "replace"):
			happened = "changed from " + content(before) + " to " + content(after)
		}
		if happened != "" {
			faults = append(faults, fmt.Sprintf("%s is not listed, but was %s", a, happened))
		}
	}
	return faults
}

// notDone finds the changes in a run's own list that the audit log has no write for.
func notDone(real outcome) (faults []string) {
	for _, c := range real.Changes {
		a := c.address()
		writes := only(real.writes, func(write harness.Request) bool { return subject(target(write)) == a })
		deleted, stored := slices.ContainsFunc(writes, deletes), len(only(writes, deletes)) < len(writes)
		done := map[string]bool{"create": stored, "change": stored, "replace": deleted && stored, "delete": deleted}[c.Action]
		// A repair writes no record, and an uninstall may keep them.
		if a.kind == releases {
			done = len(writes) > 0 || slices.ContainsFunc(real.Changes, func(part change) bool { return part.PartOf == a.String() })
		}
		if !done {
			faults = append(faults, fmt.Sprintf("%s %s is listed, but the audit log has %v", c.Action, a, writes))
		}
	}
	return faults
}

// content is an object less what the server and controllers keep.
func content(live harness.Object) string {
	annotations := with(live.Map("metadata.annotations"), "deployment.kubernetes.io/revision", nil, "node.alpha.kubernetes.io/ttl", nil)
	taints := only(live.List("spec.taints"), func(taint any) bool { return !strings.HasPrefix(taint.(object)["key"].(string), "node.kubernetes.io/") })
	spec := with(live.Map("spec"), "taints", fmt.Sprint(taints))
	return harness.Object(with(live, "status", nil, "spec", spec, "metadata", object{"labels": live.Get("metadata.labels"), "annotations": annotations})).JSON()
}
