package k8sportforward

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync"

	"kubego/internal/helper"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
	"kubego/module_utils/text"
)

// Command is the process that serves one forward.
var Command = helper.DaemonCommand("port-forward", startForwarder)

// input lets that process connect as its task did, and so renew a credential that expires.
type input struct {
	Options   options
	CheckMode bool
	Vaulted   []ansible.Attachment
}

// status is what it tells a task.
type status struct {
	Port      string
	LocalPort int
	// Failure is why the latest connection failed, if it did. A client sees only that it was closed.
	Failure string
}

func (s status) warn(task *ansible.Task) {
	if s.Failure != "" {
		task.Warn("The latest connection through port %d failed: %s", s.LocalPort, s.Failure)
	}
}

type forwarder struct {
	destination destination
	task        *ansible.Task
	listener    *net.TCPListener
	stop        context.CancelFunc
	working     sync.WaitGroup

	mu     sync.Mutex
	status status
	// reported is the number of the connection that status tells of.
	reported int
}

func startForwarder(in input, file *os.File) (helper.Service, error) {
	defer file.Close()
	inherited, err := net.FileListener(file)
	if err != nil {
		return nil, err
	}
	listener, _ := inherited.(*net.TCPListener)
	address, _ := listener.Addr().(*net.TCPAddr)
	task := ansible.NewTask("")
	task.CheckMode = in.CheckMode
	task.SetVaultedFiles(in.Vaulted)
	d := destination{port: in.Options.Port, patience: in.Options.patience()}
	if d.target, err = in.Options.check(); err != nil {
		return nil, err
	}
	if d.client, err = kube.Connect(task, in.Options.Connection); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	f := &forwarder{destination: d, task: task, listener: listener, stop: stop, status: status{Port: d.port, LocalPort: address.Port}}
	f.working.Go(func() { f.accept(ctx) })
	return f, nil
}

func (f *forwarder) accept(ctx context.Context) {
	for number := 1; ctx.Err() == nil; number++ {
		local, err := f.listener.AcceptTCP()
		if err != nil {
			// After too many open files, a connection that ends makes room.
			_ = retry.Sleep(ctx, retry.Backoff(0))
			continue
		}
		f.working.Go(func() {
			defer local.Close()
			defer context.AfterFunc(ctx, func() { _ = local.Close() })()
			if err := f.carry(ctx, local); err == nil || ctx.Err() == nil {
				f.report(number, err)
			}
		})
	}
}

func (f *forwarder) carry(ctx context.Context, local *net.TCPConn) error {
	r, err := f.destination.open(ctx, mayReturn)
	if err != nil {
		return err
	}
	if err := r.Carry(ctx, local, r.port); err != nil {
		return fmt.Errorf("pod %s: %w", r.pod, err)
	}
	return nil
}

func (f *forwarder) report(number int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number < f.reported {
		return
	}
	f.reported, f.status.Failure = number, ""
	if err != nil {
		f.status.Failure = text.Printable(f.task.Scrub(err.Error()))
	}
}

// Status implements helper.Service.
func (f *forwarder) Status() any {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.status
}

// Close implements helper.Service.
func (f *forwarder) Close() {
	f.stop()
	_ = f.listener.Close()
	f.working.Wait()
}
