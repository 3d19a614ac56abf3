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
var ServerCommand = helper.PluginServer[starter]{Name: serverName, Answer: answer}.Command()

const (
	stdoutChannel = iota
	stderrChannel
	outcomeChannel
)

// starter describes the process that started the server.
type starter struct {
	// Key is a digest of its environment and working directory. The plugin sends only requests that have the same.
	Key         string
	HadTerminal bool
}

func startServer(key string) {
	helper.PluginServer[starter]{Name: serverName}.Start(starter{Key: key, HadTerminal: program.HasTerminal()})
}

// declines reports whether a client would behave differently here than in a process of its own.
func (s starter) declines(client *kube.Client) bool {
	config := client.Config
	// client-go keeps one OIDC login for each issuer in a process, whichever user asks.
	sharesLogin := config.AuthProvider != nil
	// Go reads the system's certificates once in a process, and a task may change them.
	trustsSystem := !config.Insecure && config.CAFile == "" && len(config.CAData) == 0
	mayAskAtTerminal := config.ExecProvider != nil && s.HadTerminal
	return sharesLogin || trustsSystem || mayAskAtTerminal
}

func answer(ctx context.Context, s starter, plugin io.ReadWriter) {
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

func (s starter) perform(ctx context.Context, task *ansible.Task, line []byte, plugin io.Writer) (_ outcome, err error) {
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
	return r.perform(ctx, task, output{stdout: channel{stdoutChannel, plugin}, stderr: channel{stderrChannel, plugin}}, s.declines)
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
