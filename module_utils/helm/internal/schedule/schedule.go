// Package schedule orders work by what it needs, and runs it side by side.
package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Order sorts names by the length of their longest chain of needs, and otherwise leaves them as they are.
// A need that is not among the names does not count. It fails for a cycle.
func Order(names []string, needs map[string][]string) ([]string, error) {
	depths := map[string]int{}
	var visit func(name string, chain []string) error
	visit = func(name string, chain []string) error {
		if start := slices.Index(chain, name); start >= 0 {
			return fmt.Errorf("needs form a cycle: %s needs %s; remove one of them", strings.Join(chain[start:], " needs "), name)
		} else if depths[name] > 0 || !slices.Contains(names, name) {
			return nil
		}
		deepest := 0
		for _, need := range needs[name] {
			if err := visit(need, append(chain, name)); err != nil {
				return err
			}
			deepest = max(deepest, depths[need])
		}
		depths[name] = deepest + 1
		return nil
	}
	for _, name := range names {
		if err := visit(name, nil); err != nil {
			return nil, err
		}
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(depths[a], depths[b]) }), nil
}

// Reverse returns, for each name, those that need it.
func Reverse(names []string, needs map[string][]string) map[string][]string {
	dependents := map[string][]string{}
	for _, name := range names {
		for _, need := range needs[name] {
			dependents[need] = append(dependents[need], name)
		}
	}
	return dependents
}

// AllNeeds returns what a name needs, directly or through others.
func AllNeeds(name string, needs map[string][]string) (all []string) {
	for queue := slices.Clone(needs[name]); len(queue) > 0; queue = queue[1:] {
		if !slices.Contains(all, queue[0]) {
			all, queue = append(all, queue[0]), append(queue, needs[queue[0]]...)
		}
	}
	return all
}

// Run calls work for each name that Order returned, once the calls for its needs have returned, with at most limit running.
// With strict, none starts before an earlier one, so that a call may wait for the earlier ones to return.
func Run(order []string, needs map[string][]string, limit int, strict bool, work func(name string)) {
	started, unfinished := map[string]bool{}, map[string]bool{}
	for _, name := range order {
		unfinished[name] = true
	}
	finished, running := make(chan string), 0
	for range order {
		for _, name := range order {
			blocked := slices.ContainsFunc(needs[name], func(need string) bool { return unfinished[need] })
			if running == limit || blocked && strict {
				break
			} else if blocked || started[name] {
				continue
			}
			started[name] = true
			running++
			go func() {
				work(name)
				finished <- name
			}()
		}
		delete(unfinished, <-finished)
		running--
	}
}
