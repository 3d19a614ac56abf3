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
	} {
		assert.Equal(t, c.want, c.policy.decide(c.err), name)
	}
}
