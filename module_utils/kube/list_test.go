package kube

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListEndsWhateverTheTokens(t *testing.T) {
	for name, c := range map[string]struct {
		// page gives the answer to the request of that number.
		page            func(query url.Values, number int) (token, items string)
		items, requests int
		err             string
	}{
		"one token, limit ignored": {page: func(url.Values, int) (string, string) { return "same", "{}, {}" }, items: 2, requests: 3},
		"one token, limit obeyed": {page: func(query url.Values, _ int) (string, string) {
			if query.Has("limit") {
				return "same", "{}"
			}
			return "same", "{}, {}, {}"
		}, items: 3, requests: 3},
		"tokens in a circle": {page: func(_ url.Values, n int) (string, string) { return fmt.Sprint(n % 2), "{}" }, items: 1, requests: 4},
		"ever new tokens":    {page: func(_ url.Values, n int) (string, string) { return fmt.Sprint(n), "" }, requests: maxPages, err: "does not end"},
	} {
		t.Run(name, func(t *testing.T) {
			requests := 0
			client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
				requests++
				token, items := c.page(r.URL.Query(), requests)
				fmt.Fprintf(w, `{"metadata": {"continue": %q}, "items": [%s]}`, token, items)
			})
			pods, _, err := client.List(t.Context(), Pods.Ref("", ""), Selector{})
			if c.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.err)
			}
			assert.Len(t, pods, c.items)
			assert.Equal(t, c.requests, requests)
		})
	}
}
