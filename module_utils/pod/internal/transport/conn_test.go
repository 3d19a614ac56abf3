package transport

import (
	"bytes"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runAgainst runs a command against a scripted server, on a clock that skips every wait.
func runAgainst(t *testing.T, stream protocol, serve func(net.Conn)) (stdout string, err error) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		go func() {
			defer server.Close()
			serve(server)
		}()
		var output bytes.Buffer
		_, err = runProtocol(t.Context(), client, stream, Command{Stdout: &output, Stderr: io.Discard})
		stdout = output.String()
	})
	return stdout, err
}

func TestSilentStreamStaysAlive(t *testing.T) {
	stdout, err := runAgainst(t, streamWebSocket, func(server net.Conn) {
		for started := time.Now(); time.Since(started) < 10*time.Minute; {
			// As a load balancer would, it drops a connection that is idle.
			_ = server.SetReadDeadline(time.Now().Add(10 * time.Second))
			if frame, err := ws.ReadFrame(server); err != nil || frame.Header.OpCode != ws.OpPing {
				return
			}
			_ = ws.WriteFrame(server, ws.NewFrame(ws.OpPong, true, []byte("x")))
		}
		_ = ws.WriteFrame(server, ws.NewFrame(ws.OpBinary, false, []byte("\x01at ")))
		_ = ws.WriteFrame(server, ws.NewFrame(ws.OpContinuation, true, []byte("last")))
		_ = wsutil.WriteServerBinary(server, []byte("\x03{}"))
	})
	require.NoError(t, err)
	assert.Equal(t, "at last", stdout)
}

func TestStalledStreamEnds(t *testing.T) {
	_, err := runAgainst(t, streamWebSocket, func(server net.Conn) { _, _ = io.Copy(io.Discard, server) })
	assert.ErrorContains(t, err, "no answer for 1m0s")
}

func TestCloseWithoutStatusIsNoSuccess(t *testing.T) {
	stdout, err := runAgainst(t, streamWebSocket, func(server net.Conn) {
		_ = wsutil.WriteServerBinary(server, []byte("\x01so far"))
		_ = ws.WriteFrame(server, ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, "")))
	})
	require.ErrorIs(t, err, errNoStatus)
	assert.Equal(t, "so far", stdout)
}
