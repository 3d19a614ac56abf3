package connection

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"runtime/debug"

	"kubego/internal/helper"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/program"
)

// serverName is short because a socket's path must be.
const serverName = "commands"

// ServerCommand performs the requests that follow a run's first, which spares each the start of a process. Every request still reads
// its own settings and kubeconfig, and makes its own client. The plugin's side is plugins/plugin_utils/command_server.py.
//
// The server greets with a line that holds its key. The plugin sends a request as one line, and gets frames: a channel's byte,
// a length of four bytes, and data. The last frame is the outcome. If the plugin hangs up, the request is stopped.
var ServerCommand = helper.PluginServer[server]{Name: serverName, Answer: answer}.Command()

const (
	stdoutChannel = iota
	stderrChannel
	outcomeChannel
)

// server is what the run's server knows of the process that started it.
type server struct {
	// Key is the plugin's digest of the environment and the working directory. It sends only requests that have the same.
	Key         string
	HadTerminal bool
}

func startServer(key string) {
	helper.PluginServer[server]{Name: serverName}.Start(server{Key: key, HadTerminal: program.HasTerminal()})
}

// declines reports whether a client would behave differently here than in a process of its own.
func (s server) declines(client *kube.Client) bool {
	// client-go keeps one OIDC login for each issuer in a process, whichever user asks. A credential plugin may ask at the terminal.
	return client.Config.AuthProvider != nil || client.Config.ExecProvider != nil && s.HadTerminal
}

func answer(ctx context.Context, s server, plugin io.ReadWriter) {
	if _, err := fmt.Fprintln(plugin, s.Key); err != nil {
		return
	}
	line, err := bufio.NewReader(plugin).ReadBytes('\n')
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, plugin) // returns when either side hangs up
		cancel()
	}()
	task := ansible.NewTask(pluginName)
	result, failure := s.perform(ctx, task, line, plugin)
	_, _ = channel{outcomeChannel, plugin}.Write(task.Render(result, failure))
}

func (s server) perform(ctx context.Context, task *ansible.Task, line []byte, plugin io.Writer) (_ outcome, err error) {
	// Other hosts' commands are running in this process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	r, err := readRequest(task, bytes.NewReader(line))
	if err != nil {
		return outcome{}, err
	}
	return r.perform(ctx, task, process{channel{stdoutChannel, plugin}, channel{stderrChannel, plugin}, s.declines})
}

// channel makes a frame of each write.
type channel struct {
	number byte
	to     io.Writer
}

func (c channel) Write(data []byte) (int, error) {
	// One write, so that the frames of two channels cannot mix.
	if _, err := c.to.Write(append(binary.BigEndian.AppendUint32([]byte{c.number}, uint32(len(data))), data...)); err != nil {
		return 0, err
	}
	return len(data), nil
}
