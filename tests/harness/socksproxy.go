package harness

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// SOCKSProxy starts a SOCKS5 proxy that demands "user:password" and connects only to
// IPv4 loopback. It gives its URL, without credentials, and a count of its tunnels.
func SOCKSProxy(t *testing.T, credentials string) (string, *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var tunnels atomic.Int32
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serveSOCKS(client, credentials, &tunnels)
		}
	}()
	return "socks5://" + listener.Addr().String(), &tunnels
}

// serveSOCKS follows RFC 1928 and RFC 1929, and hangs up on anything else.
func serveSOCKS(client net.Conn, credentials string, tunnels *atomic.Int32) {
	defer client.Close()
	in := bufio.NewReader(client)
	take := func(count byte) []byte {
		data := make([]byte, count)
		_, _ = io.ReadFull(in, data)
		return data
	}
	take(take(2)[1]) // the methods on offer
	_, _ = client.Write([]byte{5, 2})
	if user := take(take(2)[1]); string(user)+":"+string(take(take(1)[0])) != credentials {
		_, _ = client.Write([]byte{1, 1})
		return
	}
	_, _ = client.Write([]byte{1, 0})
	request := take(10)
	target := netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:]))
	if request[3] != 1 || !target.Addr().IsLoopback() {
		return
	}
	server, err := net.Dial("tcp", target.String())
	if err != nil {
		return
	}
	tunnels.Add(1)
	_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	relay(client, in, server)
}
