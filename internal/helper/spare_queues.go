package helper

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// sparesPerTarget is three because, far from the cluster, opening a stream takes longer than two short commands do.
	sparesPerTarget = 3
	maxSpares       = 64
)

// Target is what a stream leads to.
type Target struct {
	// Name lasts, such as a container's. Instance changes when the thing of that name is replaced.
	Name, Instance string
}

type spareQuery struct {
	Target
	Request *request
}

// Spare returns the answer to an upgrade request that the helper sent ahead of time, or nil if it has none.
// The answer's Body is the stream. From the second call for a target on, the helper sends the request again for
// later calls, so the request must be harmless until something is written to its stream.
func (c *Client) Spare(endpoint *Endpoint, outgoing *http.Request, target Target) *http.Response {
	question, err := newRequest(endpoint, outgoing)
	if err != nil {
		return nil
	}
	// The stream outlasts the request's context, which bounds only the wait for it.
	s, release, err := c.ask(context.WithoutCancel(outgoing.Context()), call{Spare: &spareQuery{target, question}})
	if err != nil {
		return nil
	}
	stop := context.AfterFunc(outgoing.Context(), release)
	defer stop()
	var answer response
	if s.receiveWithin(greetingLimit, &answer) != nil || answer.StatusCode == 0 {
		release()
		return nil
	}
	return answer.to(outgoing, s)
}

// DropSpares closes the streams that the helper has opened ahead to the target of that name.
func (c *Client) DropSpares(ctx context.Context, name string) {
	if s, release, err := c.ask(ctx, call{DropSpares: name}); err == nil {
		defer release()
		_ = s.receiveWithin(greetingLimit, new(struct{}))
	}
}

// spares is the helper's side of Spare.
type spares struct {
	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	// source is a digest of the endpoint, the address and the instance, none of which a caller's may differ in.
	source   string
	lastUsed time.Time
	waiting  []*spare
	// refused stops the helper from asking a server again and again for what it does not allow.
	refused bool
}

func newSpares() *spares { return &spares{queues: map[string]*queue{}} }

func (s *spares) answer(task *socket, query spareQuery) {
	next := s.take(query)
	if next == nil {
		_ = task.send(response{})
		return
	}
	defer next.close()
	select {
	case <-next.opened:
	case <-next.ctx.Done():
	}
	if next.ctx.Err() != nil {
		_ = task.send(response{})
	} else if task.send(next.answer) == nil {
		next.join(task)
	}
}

// take returns the target's oldest spare, which may still be opening, and starts to open more.
func (s *spares) take(query spareQuery) *spare {
	s.mu.Lock()
	defer s.mu.Unlock()
	source := Digest(query.Request.Endpoint, query.Request.URL, query.Instance)
	q := s.queues[query.Name]
	if q == nil || q.source != source || time.Since(q.lastUsed) > spareLifetime {
		// One use, or uses that are far apart, would only waste a spare.
		q.closeAll()
		s.queues[query.Name] = &queue{source: source, lastUsed: time.Now()}
		return nil
	}
	q.lastUsed = time.Now()
	total := s.sweep()
	var next *spare
	if len(q.waiting) > 0 {
		next, q.waiting = q.waiting[0], q.waiting[1:]
		next.expiry.Stop()
		next.release()
		total--
	}
	for _, one := range q.waiting {
		if one.connected.Load() {
			one.release()
		}
	}
	for ; !q.refused && len(q.waiting) < sparesPerTarget && total < maxSpares; total++ {
		one := openSpare(query.Request, func() { s.noteRefusal(q) })
		if next == nil {
			one.release()
		}
		q.waiting = append(q.waiting, one)
	}
	return next
}

// sweep forgets the spares that have closed, and counts the rest.
func (s *spares) sweep() (total int) {
	for _, q := range s.queues {
		q.waiting = slices.DeleteFunc(q.waiting, func(one *spare) bool { return one.ctx.Err() != nil })
		total += len(q.waiting)
	}
	return total
}

func (s *spares) noteRefusal(q *queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.refused = true
}

func (s *spares) drop(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[name].closeAll()
	delete(s.queues, name)
}

func (q *queue) closeAll() {
	if q == nil {
		return
	}
	for _, one := range q.waiting {
		one.close()
	}
}
