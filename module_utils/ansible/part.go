package ansible

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Part returns a task for one of several pieces of work that run side by side. It has its own changes, diffs, warnings and
// concealed values. Those reach the result after t's own, in the order in which the parts were made, whichever ended first.
// The title opens its lines of progress.
func (t *Task) Part(title string) *Task {
	part := NewTask(t.name)
	part.CheckMode, part.DiffMode, part.changes.detail = t.CheckMode, t.DiffMode, t.changes.detail
	part.given, part.attachments, part.review.request = t.given, t.attachments, t.review.request
	part.whole, part.title = t, title
	t.mu.Lock()
	defer t.mu.Unlock()
	part.Secret(t.secrets...)
	t.parts = append(t.parts, part)
	return part
}

// ItemPart is Part for one item of a list that has the flag inherits. Its Given and Attachments answer for that item's sub-options.
func (t *Task) ItemPart(title, list string, index int) *Task {
	part := t.Part(title)
	part.given, part.attachments = maps.Clone(t.given), map[string][]Attachment{}
	for _, option := range t.invocation.option(list).structs(false)[index] {
		part.given[option.Name] = option.given
	}
	maps.Copy(part.attachments, t.attachments)
	for key, files := range t.attachments {
		if option, own := strings.CutPrefix(key, fmt.Sprintf("%s.%d.", list, index)); own {
			part.attachments[option] = files
		}
	}
	return part
}

// root is the task that has the channel and the notes.
func (t *Task) root() *Task {
	if t.whole != nil {
		return t.whole
	}
	return t
}

// titled masks a part's state with what that part conceals, and says whose it is.
func (t *Task) titled(describe func(context.Context) string) func(context.Context) string {
	return func(ctx context.Context) string {
		state := describe(ctx)
		if state == "" {
			return ""
		}
		return t.title + ": " + t.printable(strings.TrimPrefix(state, t.title+": "))
	}
}

// joinParts takes over what the parts have recorded.
func (t *Task) joinParts() {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := len(t.warnings)
	for _, part := range t.parts {
		part.mu.Lock()
		// What the parts share, such as a client, warns on the whole task.
		for i := range own {
			t.warnings[i] = part.scrub(t.warnings[i])
		}
		t.join(part)
		part.mu.Unlock()
	}
}

func (t *Task) join(part *Task) {
	t.changed = t.changed || part.changed
	t.secrets = append(t.secrets, part.secrets...)
	t.concealed.add(part.secrets)
	t.diffs = append(t.diffs, part.diffs...)
	for _, warning := range part.maskedWarnings() {
		if !slices.Contains(t.warnings, warning) {
			t.warnings = append(t.warnings, warning)
		}
	}
	t.changes.incomplete = t.changes.incomplete || part.changes.incomplete
	if part.changed {
		t.changes.items = append(t.changes.items, part.changes.items...)
	}
}

// inherit gives each item of a list the module's options that it has as sub-options, and leaves unset.
func inherit(list Option, value any, args map[string]any) any {
	coerced, _ := coerce("list", value)
	items, isList := coerced.([]any)
	if !isList {
		return value // binding it gives the error
	}
	items = slices.Clone(items)
	for i := range items {
		coerced, _ := coerce("dict", items[i])
		item, isDict := coerced.(map[string]any)
		if !isDict {
			continue
		}
		item = maps.Clone(item)
		for _, option := range list.Options {
			names := spellings([]Option{option})
			if slices.ContainsFunc(names, func(name string) bool { return item[name] != nil }) {
				continue
			}
			for _, name := range names {
				if args[name] != nil {
					item[name] = args[name]
				}
			}
		}
		items[i] = item
	}
	return items
}
