package program

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"kubego/module_utils/text"
)

// limitedOutput stops a program that prints too much, and then keeps none of it.
type limitedOutput struct {
	data  bytes.Buffer
	limit int64
	stop  context.CancelCauseFunc
}

func (b *limitedOutput) Write(chunk []byte) (int, error) {
	if int64(b.data.Len()+len(chunk)) > b.limit {
		b.data.Reset()
		b.stop(fmt.Errorf("its output is refused: %w", text.TooLarge(b.limit)))
		return 0, io.ErrShortWrite
	}
	return b.data.Write(chunk)
}

// captureTail returns a pipe for a standard error, and a function to call once the program has ended.
// os/exec's own pipe would fail a program that leaves a child, such as an agent, holding it open.
func captureTail(also io.Writer) (pipe *os.File, finish func() string, err error) {
	reader, pipe, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	kept, done := &tail{}, make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(io.MultiWriter(kept, also), reader)
	}()
	return pipe, func() string {
		defer reader.Close()
		_ = pipe.Close()
		_ = reader.SetReadDeadline(time.Now().Add(stopGrace))
		<-done
		return kept.String()
	}, nil
}

// tail keeps the last lines. Part of a line could hold part of a secret, which masking would miss.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(chunk []byte) (int, error) {
	t.data = append(t.data, chunk...)
	if len(t.data) > maxStderr {
		t.data, t.cut = t.data[len(t.data)-maxStderr:], true
	}
	return len(chunk), nil
}

func (t *tail) String() string {
	lines := strings.TrimSpace(string(t.data))
	if !t.cut {
		return lines
	}
	if _, whole, found := strings.Cut(lines, "\n"); found {
		return "...\n" + whole
	}
	_, words, _ := strings.Cut(lines, " ")
	return "... " + words
}
