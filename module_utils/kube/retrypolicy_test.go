package kube

import (
	"io"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/retry"
)

func TestRetryPolicy(t *testing.T) {
	status := func(code int32) error { return &APIError{status: metav1.Status{Code: code}} }
	saying := func(code int32, message string) error {
		return &APIError{status: metav1.Status{Code: code, Message: message}}
	}
	const calling = `Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: `
	const denied, post = `admission webhook "a.example.com" denied the request: `, `Post "https://hook.shop.svc:443/?timeout=10s": `
	converting := saying(500, `conversion webhook for example.com/v1, Kind=Widget failed: `+post+"connection refused")
	dropped := &connectionError{cause: io.EOF, transient: true}
	refused := &connectionError{cause: syscall.ECONNREFUSED, transient: true}
	for name, c := range map[string]struct {
		policy retryPolicy
		err    error
		want   retryDecision
	}{
		"a throttled write":           {retryPolicy{writes: true}, status(429), retryUntilTimeout},
		"a refused eviction":          {retryPolicy{writes: true, keepThrottled: true}, status(429), giveUp},
		"a read that meets a 503":     {retryPolicy{}, status(503), retryAsFault},
		"a write that meets a 503":    {retryPolicy{writes: true}, status(503), giveUp},
		"a dropped read":              {retryPolicy{}, dropped, retryAsFault},
		"a dropped write":             {retryPolicy{writes: true, serverAnswered: true}, dropped, giveUp},
		"too many faults":             {retryPolicy{faults: retry.MaxFaults}, status(500), giveUp},
		"a server that was never up":  {retryPolicy{}, refused, giveUp},
		"a server that is restarting": {retryPolicy{writes: true, serverAnswered: true}, refused, retryUntilTimeout},
		"a denial":                    {retryPolicy{}, status(403), giveUp},

		"a webhook that is not listening":  {retryPolicy{writes: true}, saying(500, calling+post+"connect: connection refused"), retryUntilTimeout},
		"a webhook with no endpoints":      {retryPolicy{}, saying(500, calling+post+`no endpoints available for service "hook"`), retryUntilTimeout},
		"a webhook with no CA bundle yet":  {retryPolicy{writes: true}, saying(500, calling+post+"x509: certificate signed by unknown authority"), retryUntilTimeout},
		"a webhook that answers 404":       {retryPolicy{writes: true}, saying(500, calling+"the server could not find the requested resource"), giveUp},
		"a denial with 429":                {retryPolicy{writes: true}, saying(429, denied+"no"), giveUp},
		"a dry run's denial with 500":      {retryPolicy{}, saying(500, denied+"no"), giveUp},
		"a denial that quotes an outage":   {retryPolicy{}, saying(500, denied+calling+post), giveUp},
		"a read that cannot be converted":  {retryPolicy{}, converting, retryUntilTimeout},
		"a write that cannot be converted": {retryPolicy{writes: true}, converting, giveUp},
	} {
		assert.Equal(t, c.want, c.policy.decide(c.err), name)
	}
}
