// Package helper is a process that lasts for one Ansible run, and the client through which tasks use it.
// It forwards their requests over connections that it keeps, remembers values such as a plugin's credential,
// and opens TCP connections ahead for commands in pods.
//
// It holds no logic of any module. Authentication, dry runs, retries, warnings and masking stay in the
// task's process, so a task that cannot reach the helper behaves the same, only slower.
//
// Work that must go on between tasks, as a port forward does, gets a process of its own: see Daemons.
package helper

import (
	"bufio"
	"encoding/json"
	"net"
	"net/http"
	"time"
)

// protocolVersion is part of the socket's name, so that a run whose collection is upgraded half way starts a second helper.
const protocolVersion = 2

// call is a task's one question on a connection to the socket. Exactly one field is set.
// The helper speaks first, with an empty message, so a task knows of a dead one before it has sent anything.
type call struct {
	Forward *request `json:",omitempty"`
	Value   *Query   `json:",omitempty"`
	// Dial is the address of TakeConnection.
	Dial string `json:",omitempty"`
}

type request struct {
	Endpoint    *Endpoint
	Method, URL string
	Header      http.Header
	Body        []byte
	TaskBegan   time.Time
}

// response answers Forward, and is followed by the body in chunked encoding, so that one which is cut short shows.
type response struct {
	// StatusCode is zero if the server gave no answer.
	StatusCode int
	Status     string
	Header     http.Header

	Error string
	// Connected says that the request may have reached the server.
	Connected bool
	TimedOut  bool
}

// socket is one end of a connection between a task and the helper. A message is a line of JSON.
type socket struct {
	*net.UnixConn
	reader *bufio.Reader
}

func newSocket(connection net.Conn) *socket {
	return &socket{connection.(*net.UnixConn), bufio.NewReaderSize(connection, 64<<10)}
}

func (s *socket) send(message any) error { return json.NewEncoder(s.UnixConn).Encode(message) }

func (s *socket) receive(message any) error {
	line, err := s.reader.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, message)
}

func (s *socket) receiveWithin(limit time.Duration, message any) error {
	_ = s.SetReadDeadline(time.Now().Add(limit))
	defer func() { _ = s.SetReadDeadline(time.Time{}) }()
	return s.receive(message)
}
