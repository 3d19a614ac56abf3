package kube

import (
	"bytes"
	"sync"
	"time"
)

const (
	// promptDelay keeps back what a plugin prints just before it ends. That asks nothing of the user, and in a script's trace it holds the token.
	promptDelay    = 500 * time.Millisecond
	maxPromptBytes = 8 << 10
)

// prompt shows the standard error of a plugin that waits for the user, as a device-code or browser login does.
type prompt struct {
	show func(text string)

	mu      sync.Mutex
	pending bytes.Buffer
	total   int
	timer   *time.Timer
}

// Write shows the text once promptDelay has passed with no new line.
func (p *prompt) Write(chunk []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total += len(chunk); p.total > maxPromptBytes {
		return len(chunk), nil
	}
	p.pending.Write(chunk)
	// Dots that are printed during the wait must not keep back the lines before them.
	if p.timer == nil || bytes.ContainsRune(chunk, '\n') {
		p.stopTimer()
		p.timer = time.AfterFunc(promptDelay, p.flush)
	}
	return len(chunk), nil
}

func (p *prompt) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending.Len() > 0 {
		p.show(p.pending.String())
		p.pending.Reset()
	}
	p.timer = nil
}

// answerOf is the plugin's standard output. Once the credential arrives there is nothing more to ask, even if a child such as a browser lives on.
type answerOf struct{ *prompt }

func (a answerOf) Write(chunk []byte) (int, error) {
	a.discard()
	return len(chunk), nil
}

// discard drops what has not been shown, and all that follows.
func (p *prompt) discard() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopTimer()
	p.pending.Reset()
	p.total = maxPromptBytes
}

func (p *prompt) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
	}
}
