package helm

import (
	"slices"

	"kubego/module_utils/wait"
)

// criteria is what wait_for and wait_strategy ask beyond Helm's own wait. The zero value asks nothing.
type criteria struct {
	waiter *wait.Waiter
	fields []wait.Field
}

func (s *session) criteriaOf(d Deployment) (criteria, error) {
	waiter, err := wait.Options{Wait: true, WaitFor: d.WaitFor, WaitStrategy: d.WaitStrategy}.Waiter(s.task, s.client)
	return criteria{waiter, d.WaitFor}, err
}

// refine leaves Helm's rule to the targets that the criteria say nothing of.
func (c criteria) refine(targets []*wait.Target) (refined []*wait.Target) {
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
