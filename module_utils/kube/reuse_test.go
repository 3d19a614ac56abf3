package kube

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/internal/helper"
)

// A client starts its own binary as the helper, which here is the test's.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == helper.Command.Name {
		os.Exit(helper.Command.Run(nil))
	}
	os.Exit(m.Run())
}

func TestPeekAheadRenewsOnlyAnAnswerThatIsAboutToExpire(t *testing.T) {
	folder, err := os.MkdirTemp("/tmp", "") // t.TempDir is too long for a socket
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(folder)) })
	t.Setenv(helper.RunVariable, fmt.Sprint(os.Getpid(), ":", folder))
	var reads atomic.Int32
	client := connectTo(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reads.Add(1)) })
	request := Request{Path: "/api/v1/pods"}
	peek := func() string {
		data, err := client.Peek(t.Context(), request, time.Hour)
		require.NoError(t, err)
		return string(data)
	}
	require.Equal(t, "1", peek())

	const maxAge = 4 * time.Second
	stop := client.PeekAhead(t.Context(), request, time.Hour)
	time.Sleep(maxAge * 3 / 4)
	stop()
	assert.Equal(t, "1", peek())

	defer client.PeekAhead(t.Context(), request, maxAge)()
	require.Eventually(t, func() bool { return reads.Load() == 2 }, time.Minute, time.Millisecond)
	assert.Equal(t, "2", peek())
}
