package helper

import (
	"context"
	"sync"
	"time"
)

// turnLimit is how long a task waits for another to fetch a value, before it fetches one itself.
const turnLimit = 15 * time.Second

// Query names a value that the helper may have.
type Query struct {
	Key string
	// NotBefore passes over a value whose fetch began earlier.
	NotBefore time.Time
}

// Value is something that one task fetched, for later ones to use.
type Value struct {
	Data []byte
	// Expires is when the helper forgets it. With none it is not kept at all.
	Expires time.Time
	// UntilWrite also makes the helper forget it when it forwards any write.
	UntilWrite bool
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
		err = s.receiveWithin(turnLimit, &known)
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
type values struct {
	mu      sync.Mutex
	entries map[string]*entry
	// lastWrite is when the latest write ended.
	lastWrite time.Time
}

type entry struct {
	// turn is held by the task that is asking or fetching.
	turn  sync.Mutex
	value Value
}

func newValues() *values { return &values{entries: map[string]*entry{}} }

func (v *values) answer(task *socket, query Query) {
	e := v.entry(query.Key)
	e.turn.Lock()
	defer e.turn.Unlock()
	if v.usable(e.value, query, time.Now()) {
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

func (v *values) entry(key string) *entry {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.entries[key] == nil {
		v.entries[key] = &entry{}
	}
	return v.entries[key]
}

func (v *values) usable(value Value, query Query, now time.Time) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	overwritten := value.UntilWrite && !value.Fetched.After(v.lastWrite)
	return now.Before(value.Expires) && !value.Fetched.Before(query.NotBefore) && !overwritten
}

func (v *values) forgetAfterWrite() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lastWrite = time.Now()
}
