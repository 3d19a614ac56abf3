package filesync

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"kubego/module_utils/pod/internal/transport"
)

// withProgress returns a copy that shows, until end is called, how many bytes have gone to and from the container.
func (c Copy) withProgress(doing string) (_ Copy, end func()) {
	counted := &countingExecutor{Executor: c.Shell.Executor}
	c.Shell.Executor = counted
	return c, c.Task.Progress(0, func(context.Context) string {
		return fmt.Sprintf("%s: %s, %.1f MiB so far", counted, doing, float64(counted.bytes.Load())/(1<<20))
	})
}

type countingExecutor struct {
	Executor
	bytes byteCounter
}

func (e *countingExecutor) ExecScript(ctx context.Context, command transport.Command) (int, error) {
	command.Stdin, command.Stdout = io.TeeReader(command.Stdin, &e.bytes), io.MultiWriter(command.Stdout, &e.bytes)
	return e.Executor.ExecScript(ctx, command)
}

type byteCounter struct{ atomic.Int64 }

func (c *byteCounter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}
