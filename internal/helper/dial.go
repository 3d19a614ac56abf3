package helper

import (
	"context"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// aheadLifetime is below the 32 seconds for which the API server waits for a TLS handshake.
const aheadLifetime = 15 * time.Second

// TakeConnection returns a TCP connection that the helper opened ahead of time, or nil, and has the helper open another for a
// later call. Nothing has been sent on it, so it carries no identity, and it may have died since it was opened.
func (c *Client) TakeConnection(ctx context.Context, address string) net.Conn {
	s, release, err := c.ask(ctx, call{Dial: address})
	if err != nil {
		return nil
	}
	defer release()
	_ = s.SetReadDeadline(time.Now().Add(greetingLimit))
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, _ := s.ReadMsgUnix(make([]byte, 1), control)
	messages, _ := syscall.ParseSocketControlMessage(control[:max(size, 0)])
	if len(messages) != 1 {
		return nil
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(descriptors[0]), address)
	defer file.Close()
	connection, _ := net.FileConn(file)
	return connection
}

// dialer is the helper's side of TakeConnection.
type dialer struct {
	mu sync.Mutex
	// unused has the connections to each address, oldest first.
	unused map[string][]*net.TCPConn
}

func (d *dialer) answer(task *socket, address string) {
	connection := d.take(address)
	go d.openAhead(address)
	if connection == nil {
		return
	}
	defer connection.Close()
	if raw, err := connection.SyscallConn(); err == nil {
		// It fails for a connection that has expired, and the task then opens its own.
		_ = raw.Control(func(descriptor uintptr) {
			_, _, _ = task.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(descriptor)), nil)
		})
	}
}

func (d *dialer) take(address string) *net.TCPConn {
	d.mu.Lock()
	defer d.mu.Unlock()
	unused := d.unused[address]
	if len(unused) == 0 {
		return nil
	}
	d.unused[address] = unused[1:]
	return unused[0]
}

func (d *dialer) openAhead(address string) {
	opened, err := net.DialTimeout("tcp", address, aheadLifetime)
	if err != nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unused[address] = append(d.unused[address], opened.(*net.TCPConn))
	time.AfterFunc(aheadLifetime, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unused[address] = slices.DeleteFunc(d.unused[address], func(other *net.TCPConn) bool { return other == opened })
		_ = opened.Close()
	})
}
