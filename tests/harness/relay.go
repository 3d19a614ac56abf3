package harness

import (
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
)

// Relay carries TCP connections from a port on loopback to the API server.
type Relay struct {
	// Server is the URL that leads through the relay.
	Server string

	roundTrip   time.Duration
	connections atomic.Int32
	// silenced is how many of the first connections carry nothing more.
	silenced atomic.Int32
}

// Relay starts one that delays all data by half of roundTrip, and each new connection by the whole, as TCP's handshake would.
func (h *H) Relay(roundTrip time.Duration) *Relay {
	h.t.Helper()
	target, err := url.Parse(h.Admin.Server)
	require.NoError(h.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = listener.Close() })
	r := &Relay{Server: "https://" + listener.Addr().String(), roundTrip: roundTrip}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client, target.Host, r.connections.Add(1))
		}
	}()
	return r
}

// Connections counts those that clients have opened so far.
func (r *Relay) Connections() int { return int(r.connections.Load()) }

// Silence makes the open connections drop all data without closing, as after a VPN's reconnect. New ones work.
func (r *Relay) Silence() { r.silenced.Store(r.connections.Load()) }

func (r *Relay) carry(client net.Conn, address string, number int32) {
	defer client.Close()
	time.Sleep(r.roundTrip)
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	var directions sync.WaitGroup
	directions.Go(func() { r.copyDelayed(server, client, number) })
	directions.Go(func() { r.copyDelayed(client, server, number) })
	directions.Wait()
}

// copyDelayed goes on reading while data waits, so the delay does not limit the bandwidth.
func (r *Relay) copyDelayed(to, from net.Conn, number int32) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 256)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			packets <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(r.roundTrip / 2)}
			if err != nil {
				return
			}
		}
	}()
	for next := range packets {
		time.Sleep(time.Until(next.due))
		if number <= r.silenced.Load() {
			continue
		}
		if _, err := to.Write(next.data); err != nil {
			_ = from.Close()
		}
	}
	_ = to.(*net.TCPConn).CloseWrite()
}
