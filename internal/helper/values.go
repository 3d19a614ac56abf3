package helper

import (
	"context"
	"sync"
	"time"
)

// Query names a value that the helper may have.
type Query struct {
	Key string
	// NotBefore passes over a value whose fetch began earlier.
	NotBefore time.Time
	// Wait is how long to wait for another task's fetch before starting one.
	Wait time.Duration
}

// Value is something that one task fetched, for later ones to use.
type Value struct {
	Data []byte
	// Expires is when the helper forgets it. With none it is not kept at all.
	Expires time.Time
	// Fetched is when the fetch began. Remember sets it.
	Fetched time.Time
}

// Remember returns the value that the helper has, or else calls fetch and leaves its result there.
// Tasks that ask at the same time wait for the first one's fetch. A failure is not kept.
func (c *Client) Remember(ctx context.Context, query Query, fetch func() (Value, error)) (Value, error) {
	s, release, err := c.ask(ctx, call{Value: &query})
	var known *Value
	if err == nil {
		defer release()
		err = s.receiveWithin(query.Wait, &known)
	}
	if err == nil && known != nil {
		return *known, nil
	}
	helperWaits, began := err == nil, time.Now()
	value, err := fetch()
	value.Fetched = began
	if helperWaits && err == nil {
		_ = s.send(value)
	}
	return value, err
}

// values is the helper's side of Remember.
type values struct{ entries sync.Map }

type entry struct {
	// turn is held by the task that is asking or fetching.
	turn  sync.Mutex
	value Value
}

func (v *values) answer(task *socket, query Query) {
	found, _ := v.entries.LoadOrStore(query.Key, &entry{})
	e := found.(*entry)
	e.turn.Lock()
	defer e.turn.Unlock()
	if e.value.answers(query, time.Now()) {
		_ = task.send(e.value)
		return
	}
	// What a task has passed over is no good for others either, even if its own fetch fails.
	e.value = Value{}
	var fetched Value
	if task.send(nil) == nil && task.receive(&fetched) == nil {
		e.value = fetched
	}
}

func (v Value) answers(query Query, now time.Time) bool {
	return now.Before(v.Expires) && !v.Fetched.Before(query.NotBefore)
}
