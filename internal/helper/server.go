package helper

import (
	"net"
	"os"
	"sync"

	"kubego/module_utils/ansible"
)

const commandName = "helper"

// Any binary that can use a helper can also be one, so another collection's needs no entry in its table.
func init() { ansible.Register(ansible.Command{Name: commandName, Run: runHelper}) }

func runHelper([]string) int {
	r, ok := parseRun(os.Getenv(runVariable))
	if !ok {
		return refuseCommand()
	}
	return r.serve(func(listener net.Listener, _ func()) (finish func(), _ error) {
		s := newServer()
		go accept(listener, s.answer)
		return func() { awaitBriefly(s.busy.Lock) }, nil
	})
}

type server struct {
	pools  pools
	values values
	dialer dialer
	// busy is read-locked by each call that is being answered.
	busy sync.RWMutex
}

func newServer() *server { return &server{dialer: dialer{unused: map[string][]*net.TCPConn{}}} }

func (s *server) answer(task *socket) {
	defer task.Close()
	s.busy.RLock()
	defer s.busy.RUnlock()
	var question call
	if task.send(struct{}{}) != nil || task.receive(&question) != nil {
		return
	}
	switch {
	case question.Forward != nil:
		s.forward(task, question.Forward)
	case question.Value != nil:
		s.values.answer(task, *question.Value)
	default:
		s.dialer.answer(task, question.Dial)
	}
}
