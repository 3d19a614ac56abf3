package kubeadapter

import (
	"slices"

	"kubego/module_utils/wait"
)

// Criteria is what wait_for and wait_strategy ask beyond Helm's own wait. The zero value asks nothing.
type Criteria struct {
	waiter *wait.Waiter
	fields []wait.Field
}

// NewCriteria checks the two options.
func (t Target) NewCriteria(fields []wait.Field, strategy string) (Criteria, error) {
	waiter, err := wait.Options{Wait: true, WaitFor: fields, WaitStrategy: strategy}.Waiter(t.Task, t.Client)
	return Criteria{waiter, fields}, err
}

// Apply replaces the rule of each target that the criteria cover. The others keep Helm's.
func (c Criteria) Apply(targets []*wait.Target) (refined []*wait.Target) {
	for _, target := range targets {
		covers := func(field wait.Field) bool { return field.AppliesTo(target.Ref.Resource) }
		if c.waiter != nil && (c.waiter.Together || slices.ContainsFunc(c.fields, covers)) {
			refined = append(refined, c.waiter.Targets(target.Ref, target.Object)...)
		} else {
			refined = append(refined, target)
		}
	}
	return refined
}
