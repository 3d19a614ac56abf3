package ansible

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"kubego/module_utils/text"
)

const (
	// progressDelay is how long a task runs before its first line.
	progressDelay = 10 * time.Second
	// progressInterval is the least time between two lines, and the most that an activity may take to describe itself.
	progressInterval = 4 * time.Second
	// minActivityAge lets a batch speak for its many short steps.
	minActivityAge = 2 * time.Second
	// maxShownLimit tells a real time limit from one that stands for none.
	maxShownLimit    = 365 * 24 * time.Hour
	maxProgressRunes = 300
)

// activity is something that a task is doing.
type activity struct {
	started  time.Time
	limit    time.Duration
	describe func(context.Context) string
}

// progress decides what a long task prints, and when.
type progress struct {
	mu sync.Mutex
	// activities are in the order of their start.
	activities []*activity
	// provisional conceal further values in a line.
	provisional []func(*Task)

	// Only the goroutine that prints uses these.
	started, asked time.Time
	printed        string
}

// Progress says that the task is doing something until end is called. The limit is the time allowed for it, or 0.
//
// Once the task has run for ten seconds, and only if someone is watching, another goroutine calls describe every few
// seconds, and the controller prints each new answer, masked. Of several activities, the latest that answers is shown.
func (t *Task) Progress(limit time.Duration, describe func(context.Context) string) (end func()) {
	if t.whole != nil {
		return t.whole.Progress(limit, t.titled(describe))
	}
	return t.progress.begin(&activity{time.Now(), limit, describe})
}

// Announce has the controller print each line of a message at once, masked. It is for what the user must act on, such
// as a login prompt, so kubego_progress does not turn it off. A task that is remote, async or no_log prints nothing.
func (t *Task) Announce(message string) {
	if t.root().noLog {
		return
	}
	for line := range strings.Lines(t.printable(message)) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			t.root().channel.send(frame{Progress: line})
		}
	}
}

// ConcealInProgress is for a module that learns only at its end which values to conceal. For each line of progress,
// conceal gets a scratch task, on which it conceals all that may be secret by then.
func (t *Task) ConcealInProgress(conceal func(scratch *Task)) {
	t.progress.mu.Lock()
	defer t.progress.mu.Unlock()
	t.progress.provisional = append(t.progress.provisional, conceal)
}

func (p *progress) begin(a *activity) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activities = append(p.activities, a)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.activities = slices.DeleteFunc(p.activities, func(other *activity) bool { return other == a })
	}
}

// progressLine returns the line to print now, or "".
func (t *Task) progressLine(now time.Time) string {
	p := &t.progress
	if now.Sub(p.started) < progressDelay || now.Sub(p.asked) < progressInterval {
		return ""
	}
	p.asked = now
	shown, state := p.current(now)
	if state == "" || state == p.printed {
		return ""
	}
	p.printed = state
	clock := shortDuration(now.Sub(shown.started))
	if shown.limit > 0 && shown.limit < maxShownLimit {
		clock += " of " + shortDuration(shown.limit)
	}
	return fmt.Sprintf("%s (%s)", t.presentable(state), clock)
}

func (p *progress) current(now time.Time) (*activity, string) {
	p.mu.Lock()
	activities := slices.Clone(p.activities)
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), progressInterval)
	defer cancel()
	for _, a := range slices.Backward(activities) {
		if now.Sub(a.started) < minActivityAge {
			continue
		}
		if state := a.describe(ctx); state != "" {
			return a, state
		}
	}
	return nil, ""
}

// presentable makes one short, masked line of a state.
func (t *Task) presentable(state string) string {
	line := strings.Join(strings.Fields(t.printable(state)), " ")
	if short := fmt.Sprintf("%.*s", maxProgressRunes, line); short != line {
		return short + "..."
	}
	return line
}

// printable masks a text, and drops what a terminal would act on.
func (t *Task) printable(state string) string {
	scratch := NewTask("")
	t.mu.Lock()
	scratch.secrets = slices.Clone(t.secrets)
	scratch.concealed.add(slices.Collect(maps.Keys(t.concealed.known)))
	t.mu.Unlock()
	t.progress.mu.Lock()
	provisional := slices.Clone(t.progress.provisional)
	t.progress.mu.Unlock()
	for _, conceal := range provisional {
		conceal(scratch)
	}
	line := scratch.Scrub(state)
	// Dropping an escape sequence may join the halves of a secret.
	if plain := text.Printable(line); plain != line {
		line = scratch.Scrub(plain)
	}
	return line
}

// shortDuration writes 5m for 5m0s.
func shortDuration(d time.Duration) string {
	words := d.Round(time.Second).String()
	if strings.HasSuffix(words, "m0s") {
		words = strings.TrimSuffix(words, "0s")
	}
	if strings.HasSuffix(words, "h0m") {
		words = strings.TrimSuffix(words, "0m")
	}
	return words
}

// reportProgress sends lines until the channel ends. A short task pays for one timer.
func (t *Task) reportProgress() {
	t.progress.started = time.Now()
	time.AfterFunc(progressDelay, func() {
		// A fault in describing the work must not end the process in the middle of it.
		defer func() { _ = recover() }()
		for ; ; time.Sleep(time.Second) {
			if line := t.progressLine(time.Now()); line != "" && !t.channel.send(frame{Progress: line}) {
				return
			}
		}
	})
}
