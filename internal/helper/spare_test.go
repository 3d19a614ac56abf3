package helper

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachUseGetsAStreamOfItsOwn(t *testing.T) {
	var opened atomic.Int32
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		stream, _, err := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, err) {
			return
		}
		defer stream.Close()
		fmt.Fprintf(stream, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n%02d", opened.Add(1))
		_, _ = io.Copy(io.Discard, stream)
	})
	client := inProcess(t)
	defer client.DropSpares(t.Context(), "box")
	use := func() io.ReadCloser {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
		if answer := client.Spare(&Endpoint{}, request, Target{Name: "box"}); answer != nil {
			return answer.Body
		}
		return nil
	}
	require.Nil(t, use())
	require.Nil(t, use())

	const uses = 10
	streams := map[string]bool{}
	for range uses {
		stream := use()
		require.NotNil(t, stream)
		number := make([]byte, 2)
		_, err := io.ReadFull(stream, number)
		require.NoError(t, err)
		require.NoError(t, stream.Close())
		streams[string(number)] = true
	}
	assert.Len(t, streams, uses)
	assert.Eventually(t, func() bool { return opened.Load() == uses+sparesPerTarget }, 10*time.Second, 10*time.Millisecond,
		"a request that is held goes out without another use")
}
