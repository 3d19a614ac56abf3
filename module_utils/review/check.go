package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
)

// detail is how much a task's part of the plan may tell.
type detail string

const (
	withFields  detail = "fields"
	onlyActions detail = "actions"
)

// request is what the action plugin asks of a task: see plugins/plugin_utils/runtime/review.py.
type request struct {
	Origin origin `json:"origin"`
	Detail detail `json:"detail"`
	Key    string `json:"key"`
	// Record asks for the task's steps.
	Record bool `json:"record"`
	// Plan is the one to hold the task to.
	Plan *plan `json:"plan"`
	// OnlyPredicts marks a task with check_mode: true in a real run. It does nothing of the plan.
	OnlyPredicts bool `json:"only_predicts"`
	// Exempt and Unknown are kubego_plan_exempt and kubego_plan_unknown.
	Exempt  bool     `json:"exempt"`
	Unknown []string `json:"unknown"`
	// Earlier are the reports of the run's earlier tasks.
	Earlier []report `json:"earlier"`
}

type origin struct {
	Task string `json:"task"`
	Host string `json:"host"`
	// Call differs for each item of a loop, and each retry.
	Call string `json:"call"`
}

type plan struct {
	Clusters []cluster `json:"clusters"`
	Steps    []step    `json:"writes"`
}

// report is what a task answers with.
type report struct {
	Origin       origin        `json:"origin"`
	Clusters     []cluster     `json:"clusters,omitempty"`
	Steps        []step        `json:"writes,omitempty"`
	Placeholders []placeholder `json:"placeholders,omitempty"`
	progress
}

// progress is what has been written under a plan.
type progress struct {
	// Done has the IDs of the fields that were changed, by the index of their step.
	Done map[int][]string `json:"done,omitempty"`
	// Created has the digests of the new objects.
	Created []string `json:"created,omitempty"`
	// Unplanned describes the writes of an exempt task that the plan lacks.
	Unplanned []string `json:"unplanned,omitempty"`
}

// Check is one task's part in making a plan, or in keeping to one. It is safe for concurrent use. A nil Check does neither.
type Check struct {
	task    *ansible.Task
	request request
	unknown diff.Hidden
	// unusable is why every write is refused.
	unusable error
	// byObject has the indexes of the plan's steps, and generated those whose names are not known.
	byObject  map[string][]int
	generated []int

	mu     sync.Mutex
	hidden diff.Hidden
	// releaseMask is set in a Helm task.
	releaseMask func(string) string
	clusters    []cluster
	recorded    []recorded
	families    []family
	// placeholders start with the inherited ones of earlier tasks.
	placeholders placeholders
	inherited    int
	progress
	// names has the name that each step with a generated one was given.
	names   map[int]string
	undone  bool
	refusal error
}

// Of returns the task's check, or nil if the run neither makes a plan's file nor is held to one.
func Of(task *ansible.Task) *Check {
	check, _ := task.Reviewer(func(asked json.RawMessage) ansible.Reviewer {
		if _, expected := os.LookupEnv("KUBEGO_PLAN_EXPECT"); asked == nil && !expected {
			return nil
		}
		return newCheck(task, asked)
	}).(*Check)
	return check
}

func newCheck(task *ansible.Task, asked json.RawMessage) *Check {
	c := &Check{task: task, byObject: map[string][]int{}, names: map[int]string{}, progress: progress{Done: map[int][]string{}}}
	if asked == nil {
		c.unusable = errors.New("KUBEGO_PLAN_EXPECT is set, but no plan came with the task; set it for ansible-playbook itself, and call the module by its collection's name")
	} else if err := json.Unmarshal(asked, &c.request); err != nil {
		c.unusable = fmt.Errorf("the plan in KUBEGO_PLAN_EXPECT is damaged: %w", err)
	} else if c.unknown, err = diff.ParsePaths("kubego_plan_unknown", c.request.Unknown); err != nil {
		c.unusable = err
	}
	for _, earlier := range c.request.Earlier {
		c.placeholders.add(earlier.Placeholders...)
	}
	c.inherited = len(c.placeholders.all)
	if c.request.Plan == nil {
		return c
	}
	for i, s := range c.request.Plan.Steps {
		if s.NameGaps != nil {
			c.generated = append(c.generated, i)
		} else {
			c.byObject[s.Object] = append(c.byObject[s.Object], i)
		}
	}
	return c
}

// Follow tells a part of a task, before it starts, what another part has written and made up, as if that were an earlier task.
func (c *Check) Follow(ended *Check) {
	if c == nil {
		return
	}
	ended.mu.Lock()
	defer ended.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.request.Earlier = append(c.request.Earlier, report{Origin: ended.request.Origin, progress: ended.progress})
	c.placeholders.add(ended.placeholders.all[ended.inherited:]...)
	c.inherited = len(c.placeholders.all)
}

// Records reports whether the task's writes are wanted for a plan's file.
func (c *Check) Records() bool { return c != nil && c.request.Record }

// Holds reports whether each write must be cleared first.
func (c *Check) Holds() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return (c.request.Plan != nil || c.unusable != nil) && !c.undone && !c.request.OnlyPredicts
}

// Exempt reports whether the task may write what the plan lacks.
func (c *Check) Exempt() bool { return c != nil && c.request.Exempt }

// Hide keeps fields out of the plan and out of refusals.
func (c *Check) Hide(hidden diff.Hidden) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pattern := range hidden {
		if !slices.ContainsFunc(c.hidden, func(other []string) bool { return slices.Equal(other, pattern) }) {
			c.hidden = append(c.hidden, pattern)
		}
	}
}

// ForRelease says that the task works on a Helm release. Each value that mask alters is hidden, as the task's credentials are.
func (c *Check) ForRelease(mask func(string) string) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.releaseMask = mask
	}
}

func (c *Check) withReleaseMask(first func(string) string) func(string) string {
	if c.releaseMask == nil {
		return first
	}
	return func(text string) string {
		return c.releaseMask(first(text))
	}
}

// Permit is leave to make one write.
type Permit struct {
	// steps has the fields that each step accounts for.
	steps     map[int][]string
	unplanned bool
}

// Clear returns a Refusal unless the plan has the write. It does not fail the task: see Refuse.
func (c *Check) Clear(w Write) (Permit, error) {
	if !c.Holds() {
		return Permit{}, nil
	} else if c.unusable != nil {
		return Permit{}, &Refusal{c.unusable.Error()}
	}
	mask := c.task.Masker()
	c.mu.Lock()
	defer c.mu.Unlock()
	steps, objection := c.match(w)
	switch {
	case objection == nil && c.refusal != nil:
		return Permit{}, &Refusal{"not sent, since the reviewed plan has refused another write of this task"}
	case objection == nil:
		return Permit{steps: steps}, nil
	case c.request.Exempt:
		return Permit{unplanned: true}, nil
	}
	return Permit{}, c.explain(w, *objection, c.withReleaseMask(mask))
}

// Refuse makes the task fail with a refusal, and refuses its further writes, even if its module carries on. It returns its argument.
func (c *Check) Refuse(refusal error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refusal == nil {
		c.refusal = refusal
	}
	return refusal
}

// Wrote takes a write that was made, or may have been, or in a preview would be.
func (c *Check) Wrote(w Write, permit Permit) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.request.Record {
		c.record(w)
	}
	for i, fields := range permit.steps {
		c.Done[i] = append(append([]string{}, c.Done[i]...), fields...)
	}
	if w.Action == Create && c.request.Plan != nil && !c.request.OnlyPredicts {
		c.Created = append(c.Created, c.objectID(w.stored(), nil))
	}
	if line := string(w.Action) + " " + w.Title; permit.unplanned && !slices.Contains(c.Unplanned, line) {
		c.Unplanned = append(c.Unplanned, line)
	}
}

// Rehearse runs work whose writes are cleared but not made, and returns its error, or else the first refusal.
func (c *Check) Rehearse(work func() error) error {
	c.mu.Lock()
	saved, names, recorded := c.progress, maps.Clone(c.names), c.recorded
	c.Done = maps.Clone(c.Done)
	c.mu.Unlock()
	err := work()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress, c.names, c.recorded = saved, names, recorded
	if err == nil {
		return c.refusal
	}
	return err
}

// Undo allows the rest of the task's writes, which put back what it has changed.
func (c *Check) Undo() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.undone, c.Done = true, map[int][]string{}
}

// Failure implements ansible.Reviewer.
func (c *Check) Failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.refusal
}

// Report implements ansible.Reviewer.
func (c *Check) Report(mask func(string) string) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := report{Origin: c.request.Origin, progress: progress{Done: c.Done, Created: c.Created}}
	for _, line := range c.Unplanned {
		if c.request.Detail != onlyActions {
			out.Unplanned = append(out.Unplanned, mask(line))
		}
	}
	if !c.request.Record {
		return out
	}
	out.Clusters = c.clusters
	// What a task with check_mode: false has generated is real.
	if c.task.CheckMode {
		out.Placeholders = c.placeholders.all[c.inherited:]
	}
	for _, r := range c.recorded {
		out.Steps = append(out.Steps, c.stepOf(r, c.withReleaseMask(mask)))
	}
	return out
}
