package kube

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAwaitServed(t *testing.T) {
	const (
		never      = 1 << 30
		aggregated = `{"items": [{"metadata": {"name": "example.com"}, "versions": [{"version": "v1", "resources": [{"resource": "widgets", "responseKind": {"kind": "Widget"}}]}]}]}`
		legacy     = `{"groups": [{"versions": [{"groupVersion": "example.com/v1"}]}]}`
	)
	for name, c := range map[string]struct {
		groups                string
		kindMisses, allMisses int32
		timeout               time.Duration
		kindReads, allReads   int32
		err                   string
	}{
		"at once":                        {aggregated, 0, 0, time.Minute, 1, 1, ""},
		"both lists lag":                 {aggregated, 2, 3, time.Minute, 3, 4, ""},
		"no aggregated discovery":        {legacy, 1, 1, time.Minute, 2, 2, ""},
		"only the list of all is behind": {aggregated, 0, never, 0, 1, 2, ""},
		"never served":                   {aggregated, never, 0, 0, 2, 0, "CustomResourceDefinition widgets.example.com is not served after 0s"},
	} {
		t.Run(name, func(t *testing.T) {
			var kindReads, allReads atomic.Int32
			client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
				answer := "{}"
				if r.URL.Path == "/apis" {
					if reads := allReads.Add(1); reads > c.allMisses {
						answer = c.groups
					}
				} else if reads := kindReads.Add(1); reads > c.kindMisses {
					answer = `{"groupVersion": "example.com/v1", "resources": [{"name": "widgets", "kind": "Widget"}]}`
				} else {
					w.WriteHeader(http.StatusNotFound)
				}
				fmt.Fprint(w, answer)
			})
			err := client.AwaitServed(t.Context(), "example.com/v1", "widgets", c.timeout)
			if c.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorAs(t, err, new(*NotServedError))
				assert.ErrorContains(t, err, c.err)
			}
			assert.Equal(t, c.kindReads, kindReads.Load())
			assert.Equal(t, c.allReads, allReads.Load())
		})
	}
}
