package helper

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"
)

// silenceLimit is how long a connection counts as alive after an answer, and how long a read waits on one that may be dead.
const silenceLimit = 5 * time.Second

var errSilent = errors.New("a kept connection gives no answer")

// pool holds the connections to one endpoint. They can die without a word, as when a VPN reconnects, so they are trusted only
// if they have just answered, during the task that asks. Otherwise a read finds out, and a write takes a new connection.
type pool struct {
	endpoint *Endpoint

	mu        sync.Mutex
	transport *http.Transport
	// alive is when the transport was made, or last had an answer.
	alive time.Time
}

// pools has a pool for each endpoint's digest.
type pools struct{ byDigest sync.Map }

func (p *pools) get(endpoint *Endpoint) *pool {
	found, _ := p.byDigest.LoadOrStore(Digest(endpoint), &pool{endpoint: endpoint})
	return found.(*pool)
}

func (p *pool) roundTrip(ctx context.Context, r *request) (*http.Response, error) {
	transport, trusted, err := p.choose(r)
	if err != nil {
		return nil, err
	}
	limited, stop := ctx, func() {}
	if !trusted {
		limited, stop = limitIfReused(ctx)
	}
	answer, err := r.send(limited, transport)
	stop()
	p.mu.Lock()
	silent := err != nil && errors.Is(context.Cause(limited), errSilent)
	if p.transport == transport && err == nil {
		p.alive = time.Now()
	} else if p.transport == transport && silent {
		p.discard()
	}
	p.mu.Unlock()
	if silent {
		return p.roundTrip(ctx, r)
	}
	return answer, err
}

func (p *pool) choose(r *request) (transport *http.Transport, trusted bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	trusted = p.alive.After(r.TaskBegan) && time.Since(p.alive) < silenceLimit
	if !trusted && !r.safeToRepeat() {
		p.discard()
	}
	if p.transport == nil {
		p.transport, err = p.endpoint.newTransport()
		p.alive, trusted = time.Now(), true
	}
	return p.transport, trusted, err
}

// discard lets the requests under way finish. Their connections then close by the idle timeout.
func (p *pool) discard() {
	if p.transport != nil {
		p.transport.CloseIdleConnections()
		p.transport = nil
	}
}

// limitIfReused ends a request with errSilent unless stop is called within silenceLimit of its getting a kept connection.
func limitIfReused(ctx context.Context) (limited context.Context, stop func()) {
	limited, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(math.MaxInt64, func() { cancel(errSilent) })
	return httptrace.WithClientTrace(limited, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if got.Reused {
			timer.Reset(silenceLimit)
		}
	}}), func() { timer.Stop() }
}
