package podlog

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

const (
	// statusLag is how long a pod's status may take to show that a container has ended.
	statusLag = 5 * time.Second
	// drainGrace is how long a stream may take to end once its container has. The kubelet looks every second.
	drainGrace = 2 * time.Second
)

var errRotated = errors.New("its node rotated it while it was not being read, so lines may be missing")

// runLog is the log of one run of a container.
type runLog struct {
	recorder *Recorder
	source   Source
	// began is the run's stage when reading began, and earlier another reading of the same run, or nil.
	began   stage
	earlier *runLog
	// over is closed once the run is known to have ended, and done once nothing reads in the background.
	over, done chan struct{}
	stop       context.CancelFunc
	// deleting says that the pod is being deleted.
	deleting atomic.Bool

	// The recorder's mutex guards these.
	run
	buffer  buffer
	dropped bool

	// These belong to the background reader until done is closed, and then to the holder of finishing.
	finishing sync.Mutex
	cursor    cursor
	err       error
	// complete says that there is no more to read, and interrupted that some request ended before the run did.
	complete, interrupted bool
	// drained says that the node has ended a stream, as it does when the container exits, and nothing has come since.
	drained bool
}

func (l *runLog) isRunning() bool {
	select {
	case <-l.over:
		return false
	default:
		return true
	}
}

// update is called with the recorder's mutex held.
func (l *runLog) update(now run) {
	l.run = now
	if now.stage != running && l.isRunning() {
		close(l.over)
	}
}

// follow reads until the run has ended, and resumes a stream that breaks.
func (l *runLog) follow(ctx context.Context) {
	defer close(l.done)
	for attempt := 0; ; attempt++ {
		following := l.isRunning()
		l.readMore(ctx, following)
		code := kube.StatusCode(l.err)
		if code == http.StatusForbidden {
			l.recorder.refused.Store(true)
		}
		if l.complete || !following || ctx.Err() != nil || code == http.StatusForbidden || code == http.StatusNotFound {
			return
		}
		pause := retry.Backoff(attempt)
		if l.err == nil {
			pause = statusLag
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		case <-l.over:
			if l.complete = l.err == nil; l.complete {
				return
			}
		}
		l.interrupted = true
	}
}

// readMore is read, and notes how that ended.
func (l *runLog) readMore(ctx context.Context, follow bool) {
	before := l.cursor
	l.err = l.read(ctx, follow)
	l.drained = l.err == nil || l.drained && l.cursor == before
	// A pod may be gone before its status says that the container has ended.
	code := kube.StatusCode(l.err)
	if l.drained && (code == http.StatusNotFound || code == http.StatusBadRequest || errors.Is(l.err, ErrRemoved)) {
		l.err, follow = nil, false
	}
	l.complete = !follow && l.err == nil || errors.Is(l.err, errTooLong)
}

// read adds to the buffer what lies beyond the cursor.
func (l *runLog) read(ctx context.Context, follow bool) error {
	r := l.recorder
	r.mu.Lock()
	stage := l.stage
	r.mu.Unlock()
	if stage == superseded {
		return ErrRemoved
	}
	query := url.Values{"timestamps": {"true"}, "follow": {strconv.FormatBool(follow)}, "previous": {strconv.FormatBool(stage == previous)}}
	fromStart := l.cursor.last.IsZero()
	if !fromStart {
		query.Set("sinceTime", l.cursor.last.UTC().Format(time.RFC3339))
	} else if r.keep.Lines > 0 {
		query.Set("tailLines", strconv.Itoa(r.keep.Lines))
	}
	return l.source.stream(ctx, query, func() bool { return follow && l.isRunning() }, func(log *bufio.Reader) error {
		return l.cursor.advance(log, func(piece []byte) bool {
			r.mu.Lock()
			defer r.mu.Unlock()
			// A node that gives no timestamps sends everything again.
			if fromStart {
				fromStart, l.buffer = false, buffer{Keep: r.keep}
			}
			if l.dropped {
				return false
			}
			room := l.buffer.add(piece)
			r.makeRoom(l)
			return room
		})
	})
}

// finish brings the log up to date, and returns it with the reason why any of it is missing.
func (l *runLog) finish(ctx context.Context) (string, error) {
	defer context.AfterFunc(ctx, l.stop)()
	if l.isRunning() {
		// The stream of a pod that is going may be the last chance to read its log.
		var grace time.Duration
		if l.deleting.Load() {
			grace = drainGrace
		}
		defer time.AfterFunc(grace, l.stop).Stop()
	}
	<-l.done
	if !l.complete && kube.StatusCode(l.err) != http.StatusForbidden {
		l.readMore(ctx, false)
	}
	l.recorder.mu.Lock()
	defer l.recorder.mu.Unlock()
	log, err := l.buffer.text()
	if l.err != nil && l.buffer.Lines > 0 {
		// A line that was cut may end in half a secret, which masking would miss.
		log = log[:strings.LastIndexByte(log, '\n')+1]
	}
	if l.interrupted && l.cursor.skipped {
		err = cmp.Or(err, errRotated)
	}
	return log, cmp.Or(err, l.err)
}
