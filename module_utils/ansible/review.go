package ansible

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"
)

// Reviewer records a task's writes for a plan, or holds them to a plan that was reviewed. What a write is, only it knows.
type Reviewer interface {
	// Report returns what the action plugin keeps. Nothing masks it afterwards, since that would spoil its digests.
	// It must not call the task's methods.
	Report(mask func(string) string) any
	// Failure fails the task, even if the module returned no error.
	Failure() error
}

type reviewState struct {
	// request is nil unless the run makes a plan's file, or is held to one.
	request json.RawMessage

	mu       sync.Mutex
	reviewer Reviewer
}

// Reviewer returns the task's reviewer. If there is none yet, start makes it of the action plugin's request, or returns nil.
func (t *Task) Reviewer(start func(request json.RawMessage) Reviewer) Reviewer {
	t.review.mu.Lock()
	defer t.review.mu.Unlock()
	if t.review.reviewer == nil && start != nil {
		t.review.reviewer = start(t.review.request)
	}
	return t.review.reviewer
}

// Masker returns a function that masks text as it would be in the task's list of changes.
func (t *Task) Masker() func(string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.changeMasker()
}

func (t *Task) changeMasker() func(string) string {
	if mask := t.masker(); mask != nil {
		return mask
	}
	return func(text string) string { return text }
}

// reviewFrames has one for the task, and one for each of its parts.
func (t *Task) reviewFrames() (frames []frame) {
	for _, task := range append([]*Task{t}, t.parts...) {
		reviewer := task.Reviewer(nil)
		if reviewer == nil || t.review.request == nil {
			continue
		}
		// After an error the plan lacks the task's writes, and refuses them.
		if report, err := marshal(reviewer.Report(t.changeMasker())); err == nil {
			frames = append(frames, frame{Review: rewriteStrings(report, nil)})
		}
	}
	return frames
}

func (t *Task) withRefusal(result any, err error) (any, error) {
	reviewer := t.Reviewer(nil)
	if reviewer == nil {
		return result, err
	}
	// A library between the two may have kept only the refusal's text, or nothing.
	if refusal := reviewer.Failure(); refusal != nil && (err == nil || !strings.Contains(err.Error(), refusal.Error())) {
		err = errors.Join(refusal, err)
	}
	return result, err
}

// Rehearse runs work in check mode, and then forgets the changes and warnings that it has recorded. Nothing else may use the task meanwhile.
func (t *Task) Rehearse(work func() error) error {
	t.mu.Lock()
	checkMode, changed, diffs, changes, warnings := t.CheckMode, t.changed, t.diffs, t.changes, t.warnings
	t.CheckMode, t.changes.items = true, nil
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, warning := range t.warnings[len(warnings):] {
			delete(t.warned, warning)
		}
		t.CheckMode, t.changed, t.diffs, t.changes, t.warnings = checkMode, changed, diffs, changes, warnings
	}()
	return work()
}
