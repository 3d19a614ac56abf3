package helper

import (
	"net"
	"os"
	"sync"

	"kubego/module_utils/ansible"
)

// Command is the helper's entry in a binary's table.
var Command = ansible.Command{Name: "helper", Run: func([]string) int {
	r, ok := parseRun(os.Getenv(RunVariable))
	if !ok {
		return refuseCommand()
	}
	return r.serve(func(listener net.Listener, _ func()) (finish func(), _ error) {
		s := newServer()
		go accept(listener, s.answer)
		return func() { awaitBriefly(s.busy.Lock) }, nil
	})
}}

type server struct {
	transports transports
	values     *values
	spares     *spares
	// busy is read-locked by each call that is being answered.
	busy sync.RWMutex
}

func newServer() *server { return &server{values: newValues(), spares: newSpares()} }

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
	case question.Spare != nil:
		s.spares.answer(task, *question.Spare)
	default:
		s.spares.drop(question.DropSpares)
		_ = task.send(struct{}{})
	}
}
