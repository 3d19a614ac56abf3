package ansible

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kubego/module_utils/text"
)

// Over a local connection the action plugin sends the envelope through a named pipe, as one line, so
// that no file holds it: see plugins/plugin_utils/task_pipe.py. It then keeps the pipe open for as
// long as it wants the result, unless the task is async. If it wants progress, the line ends with a
// space and the path for that, relative to the pipe's folder.
const (
	pipeKey  = "_kubego_pipe"
	asyncKey = "_kubego_async"
)

// pipeOpenLimit is reached only if Ansible's worker died just before the module started.
const pipeOpenLimit = time.Minute

var errTaskEnded = errors.New("the task timed out, or its playbook ended")

// taskPipe is the module's end of the pipe.
type taskPipe struct {
	file   *os.File
	reader *bufio.Reader
}

func openTaskPipe(path string) (*taskPipe, error) {
	var file *os.File
	opened := make(chan error, 1)
	// Opening a named pipe blocks until it has a writer.
	go func() {
		var err error
		file, err = os.Open(path)
		opened <- err
	}()
	select {
	case err := <-opened:
		if err != nil {
			return nil, err
		}
		return &taskPipe{file, bufio.NewReaderSize(io.LimitReader(file, maxArgumentBytes+1), 64<<10)}, nil
	case <-time.After(pipeOpenLimit):
		return nil, errTaskEnded
	}
}

func (p *taskPipe) readEnvelope() (string, error) {
	line, err := p.reader.ReadString('\n')
	switch {
	case len(line) > maxArgumentBytes:
		return "", text.TooLarge(maxArgumentBytes)
	case errors.Is(err, io.EOF):
		return "", errTaskEnded
	}
	return line, err
}

// awaitEnd returns when the action plugin sends anything more, closes the pipe or dies.
func (p *taskPipe) awaitEnd() { _, _ = p.reader.ReadByte() }

// receiveEnvelope reads the envelope from a named pipe, and then watches that for the end of the task.
func (t *Task) receiveEnvelope(path string, async, noLog bool) (string, error) {
	pipe, err := openTaskPipe(path)
	if err != nil {
		return "", err
	}
	t.mu.Lock()
	t.pipe = pipe
	t.mu.Unlock()
	encoded, err := pipe.readEnvelope()
	if err != nil {
		return "", err
	}
	encoded, progressPath, wanted := strings.Cut(encoded, " ")
	if wanted && !noLog {
		t.reportProgress(filepath.Join(filepath.Dir(path), strings.TrimSpace(progressPath)))
	}
	if !async && t.interrupt != nil {
		go func() {
			pipe.awaitEnd()
			t.interrupt(errTaskEnded)
		}()
	}
	return encoded, nil
}

// closePipe tells the action plugin that the module has stopped working.
func (t *Task) closePipe() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pipe != nil {
		_ = t.pipe.file.Close()
	}
}
