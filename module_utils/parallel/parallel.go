// Package parallel runs work side by side, with a bound.
package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Requests is how many API requests a task has in flight at most.
const Requests = 16

// Each calls work for 0 to count-1, starting them in order with at most limit running. Once a call
// returns false no more start. A panic is raised again in the caller, where it becomes a result.
func Each(count, limit int, work func(index int) bool) {
	var next atomic.Int64
	var stopped atomic.Bool
	var panicked atomic.Value
	var workers sync.WaitGroup
	for range min(count, limit) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
					stopped.Store(true)
				}
			}()
			for !stopped.Load() {
				index := int(next.Add(1)) - 1
				if index >= count {
					return
				}
				proceed := work(index)
				if !proceed {
					stopped.Store(true)
				}
			}
		})
	}
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(cause)
	}
}
