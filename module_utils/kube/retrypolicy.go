package kube

import (
	"errors"
	"net/http"
	"syscall"
	"time"

	"kubego/module_utils/retry"
)

// maxRetrying bounds the repeats of a request that has no timeout.
const maxRetrying = 10 * time.Minute

type retryDecision int

const (
	giveUp retryDecision = iota
	// retryUntilTimeout is for a request that the server did not act on.
	retryUntilTimeout
	// retryAsFault counts towards retry.MaxFaults.
	retryAsFault
)

// retryPolicy decides whether a failed request is sent again.
type retryPolicy struct {
	// writes says that the request may change something, so it is never repeated if it may have arrived.
	writes bool
	// keepThrottled says that a 429 is the caller's answer.
	keepThrottled bool
	// noWebhookWait is set by WithoutWebhookWait.
	noWebhookWait bool
	// serverAnswered says that the server has answered this client before. If it then refuses connections, it is restarting.
	serverAnswered bool
	faults         int
}

func (p retryPolicy) decide(err error) retryDecision {
	refused := errors.Is(err, syscall.ECONNREFUSED)
	switch {
	case IsDenial(err):
		return giveUp
	case StatusCode(err) == http.StatusTooManyRequests && !p.keepThrottled, refused && p.serverAnswered:
		return retryUntilTimeout
	// Admission comes before storage, but an object is also converted after it has been stored.
	case says(err, admissionWebhookDown), says(err, conversionWebhookDown) && !p.writes:
		if !p.noWebhookWait {
			return retryUntilTimeout
		}
	case IsTransient(err) && !refused && !p.writes && p.faults < retry.MaxFaults:
		return retryAsFault
	}
	return giveUp
}
