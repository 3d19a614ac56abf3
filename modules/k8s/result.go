package k8s

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// maxNamed bounds the changed objects, and the other failures, that a failure's message names.
const maxNamed = 10

type result struct {
	entry
	// With `prune_set`, the objects that were deleted for no longer being listed.
	//kubego:returned with `prune_set`
	//kubego:sample [{apiVersion: v1, kind: ConfigMap, name: old, namespace: shop}]
	Pruned []identity `json:"pruned,omitzero"`
	wait.Report
}

type entry struct {
	// Whether the task wrote anything. Status that moves during a wait does not count.
	//kubego:returned always
	Changed bool `json:"changed"`
	// What was done: `create`, `update`, `replace`, `apply`, `recreate` or `delete`.
	//kubego:returned for one object
	//kubego:sample create
	Method reconcile.Method `json:"method,omitempty"`
	// The object as the server has it, or the answer to a delete. For several objects, and with `patch_all`, it has only
	// `results`, a list in the input's order, whose items have the keys shown here.
	//kubego:returned success
	//kubego:sample {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {colour: green}}
	Result any `json:"result,omitempty"`
	// The seconds spent waiting.
	//kubego:returned with `wait`
	//kubego:sample 12
	Duration *int `json:"duration,omitempty"`
	// In diff mode, `before` and `after` with only what differs. For several changes, a list of those.
	//kubego:returned in diff mode
	Diff any `json:"diff,omitempty"`
	// Why a definition was left out.
	//kubego:returned on failure, or when a definition was left out
	Msg string `json:"msg,omitempty"`
	// The warnings about this object, which the task's `warnings` have too.
	//kubego:returned when there are any
	//kubego:added 0.3.0
	Warnings []string `json:"warnings,omitempty"`
	// With `continue_on_error`, the `msg` of an object's failure.
	//kubego:returned with `continue_on_error`, on failure
	Error map[string]any `json:"error,omitempty"`
}

type identity struct {
	// The API version.
	APIVersion string `json:"apiVersion"`
	// The kind.
	Kind string `json:"kind"`
	// The namespace, if it has one.
	Namespace string `json:"namespace,omitempty"`
	// The name.
	Name string `json:"name"`
}

// reporter makes the task's result of its finished steps.
type reporter struct {
	*invocation
	// steps are in the input's order.
	steps  []*step
	pruned []kube.Ref
}

func (r *reporter) result(failure error) (*result, error) {
	entries := []entry{}
	var unready *entry
	_, waitFailed := errors.AsType[*wait.Error](failure)
	warnings := warningsByObject(r.task.Warnings())
	for _, s := range r.steps {
		if s.phase == pending {
			continue
		}
		own := r.entries(s, warnings, failure)
		if waitFailed && unready == nil && errors.Is(s.err, failure) && len(own) > 0 {
			unready = &own[0]
		}
		entries = append(entries, own...)
	}
	out := &result{}
	switch {
	case unready != nil:
		out.entry = *unready
	case failure != nil && !slices.ContainsFunc(entries, func(e entry) bool { return e.Changed }):
	case len(entries) == 1 && len(r.steps) == 1 && !r.options.PatchAll:
		out.entry = entries[0]
	default:
		out.Result = map[string]any{"results": entries}
	}
	if r.options.PruneSet != "" {
		out.Pruned = []identity{}
		for _, ref := range r.pruned {
			out.Pruned = append(out.Pruned, identity{ref.APIVersion(), ref.Kind, ref.Namespace, ref.Name})
		}
	}
	if failure != nil {
		out.Error = nil
		failure = r.withChanges(r.withOtherFailures(failure))
	}
	return out, failure
}

// warningsByObject files the warnings that open with an object's name and a colon, as the server's do.
func warningsByObject(warnings []string) map[string][]string {
	filed := map[string][]string{}
	for _, warning := range warnings {
		if object, _, found := strings.Cut(warning, ": "); found {
			filed[object] = append(filed[object], warning)
		}
	}
	return filed
}

// entries has one item for a step, except that delete_all has one for each object.
func (r *reporter) entries(s *step, warnings map[string][]string, failure error) []entry {
	shown := func(object *kube.Object) map[string]any {
		if object == nil {
			return map[string]any{}
		}
		// Ansible prints a failed result unasked.
		if failure != nil && s.vaulted {
			return diff.Masked(r.hidden.Cut(object.Object))
		}
		return r.hidden.Shown(object.Object, failure)
	}
	base := entry{Result: map[string]any{}, Msg: s.note}
	if s.phase == awaited {
		base.Duration = new(int(s.waited.Seconds()))
	}
	for _, warning := range s.warnings {
		base.Warnings = append(base.Warnings, r.task.Scrub(warning))
	}
	if r.options.State == stateAbsent {
		base.Method = reconcile.MethodDelete
	}
	var entries []entry
	for i, outcome := range s.outcomes {
		item := base
		item.Changed, item.Method, item.Result = outcome.Changed, outcome.Method, shown(outcome.After)
		if outcome.Method == reconcile.MethodDelete {
			item.Result = shown(outcome.Response)
		} else if s.targets != nil && s.targets[0].Rule != nil {
			item.Result = shown(s.targets[0].Object)
		}
		if s.diffs[i] != nil {
			item.Diff = s.diffs[i]
		} else if r.task.DiffMode && outcome.Before != nil && outcome.Method != reconcile.MethodDelete {
			item.Diff = map[string]any{}
		}
		if s.err != nil && s.phase == attempted && !outcome.Changed {
			item = entry{Result: map[string]any{}}
		}
		item.Warnings = slices.Concat(base.Warnings, warnings[outcome.Ref.String()])
		entries = append(entries, item)
	}
	if !r.options.deletesAll(r.task) || entries == nil && s.err != nil {
		entries = []entry{r.merged(s, base, entries)}
	}
	for i := range entries {
		if s.err != nil && (len(entries) == 1 || !entries[i].Changed || s.phase == awaited) {
			entries[i].Error = map[string]any{"msg": r.task.Scrub(s.err.Error())}
			if detailed, ok := errors.AsType[ansible.Detailed](s.err); ok {
				maps.Copy(entries[i].Error, detailed.ResultFields())
			}
		}
	}
	return entries
}

// merged gives a delete by selector one entry, whose result is a list.
func (r *reporter) merged(s *step, base entry, entries []entry) entry {
	if entries == nil {
		return base
	}
	if r.options.State != stateAbsent || s.object.GetName() != "" {
		return entries[0]
	}
	var answers []any
	for _, item := range entries {
		answers = append(answers, item.Result)
	}
	base.Changed, base.Result = s.changed(), answers
	return base
}

// withOtherFailures adds to a failure those of the steps that were under way beside it.
func (r *reporter) withOtherFailures(failure error) error {
	var others []string
	for _, s := range r.steps {
		if s.err != nil && !errors.Is(s.err, failure) && !r.options.ContinueOnError {
			others = append(others, s.err.Error())
		}
	}
	if others == nil {
		return failure
	}
	return fmt.Errorf("%w\nAlso failed:\n%s", failure, strings.Join(firstFew(others), "\n"))
}

func firstFew(texts []string) []string {
	if len(texts) <= maxNamed {
		return texts
	}
	return append(texts[:maxNamed:maxNamed], fmt.Sprintf("and %d more", len(texts)-maxNamed))
}

// withChanges adds to a failure what the task had changed by then, where that is not obvious.
func (r *reporter) withChanges(failure error) error {
	changed := slices.Clone(r.pruned)
	for _, s := range r.steps {
		for _, outcome := range s.outcomes {
			if outcome.Changed && !kube.MaybeWritten(s.err) {
				changed = append(changed, outcome.Ref)
			}
		}
	}
	if len(changed) == 0 || r.task.CheckMode || len(r.steps) == 1 && len(r.steps[0].outcomes) == 1 && r.pruned == nil {
		return failure
	}
	var names []string
	for _, ref := range changed {
		names = append(names, ref.String())
	}
	return fmt.Errorf("%w\nChanged before the failure: %s", failure, strings.Join(firstFew(names), ", "))
}
