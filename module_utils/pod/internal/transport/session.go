package transport

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/kube"
)

const (
	shell = "/bin/sh"
	// recentPod is too short a time for a pod to be replaced by one that runs.
	recentPod = time.Second

	// noFolderCode is how a waiting shell exits if its working directory is gone. Codes above signalCodes mean that it was killed.
	noFolderCode = 125
	signalCodes  = 128
)

// waitingShell does nothing until it reads a line, and ends if its input does. $1 is a newline, for use in that line.
var waitingShell = []string{shell, "-c", `IFS= read -r kubego_command && eval "$kubego_command"`, "sh", "\n"}

// Session is a container in which the tasks of a run execute one command after another. Opening a stream takes
// four round trips and a new process, so the run's helper starts the next command's shell ahead of time.
// Each command still has a stream, a process and an exit status of its own.
type Session struct {
	Container
	// instance is the running container's ID, or empty if that is not known.
	instance string
	// read is the request for the pod.
	read kube.Request
}

// Open does what Choose does, and finds out which container runs under the name.
func (c Container) Open(ctx context.Context) (Session, error) {
	path, err := c.Pod.Path()
	read := kube.Request{Path: path}
	var pod *corev1.Pod
	if err == nil && c.Client.ReusesConnections() {
		data, _ := c.Client.Peek(ctx, read, recentPod)
		pod = decodeContainers(data)
	}
	if pod == nil {
		_, err := c.Choose(ctx)
		return Session{Container: c}, err
	}
	if c.Name == "" {
		c.Name, _ = DefaultContainer(pod)
	}
	session := Session{Container: c, read: read}
	if status := StatusOf(pod, c.Name); status != nil {
		session.instance = status.ContainerID
	}
	return session, nil
}

// Reset ends the shells that wait in the container.
func (s Session) Reset(ctx context.Context) { s.Client.CloseAhead(ctx, s.String()) }

// Exec is Container.Exec, in a shell that is waiting if there is one.
func (s Session) Exec(ctx context.Context, command Command) (int, error) {
	line, fits := shellLine(command)
	if !fits || s.instance == "" {
		return s.Container.Exec(ctx, command)
	}
	connection := s.takeShell(ctx)
	if connection == nil {
		return s.Container.Exec(ctx, command)
	}
	stop := s.Client.PeekAhead(ctx, s.read, recentPod)
	defer stop()
	// Version 4 of the protocol cannot end the input, so it stays open until the command has ended.
	rest, unused := io.Pipe()
	defer unused.Close()
	stdout := &afterMarker{to: command.Stdout}
	code, err := s.await(ctx, connection, streamWebSocket, Command{
		Argv: waitingShell, Stdin: io.MultiReader(strings.NewReader(line), rest), Stdout: stdout, Stderr: command.Stderr,
	})
	switch {
	case !stdout.seen && (NotStarted(err) || code == noFolderCode || code > signalCodes):
		// The shell ended before it ran the command, as when its container has just stopped.
		return s.Container.Exec(ctx, command)
	case err != nil:
		return 0, fmt.Errorf("%s: %w", s, err)
	}
	return code, nil
}

func (s Session) takeShell(ctx context.Context) io.ReadWriteCloser {
	request, err := s.execRequest(waitingShell, true)
	if err != nil {
		return nil
	}
	connection, answer := s.Client.UpgradeAhead(ctx, request, webSocketHeader(webSocketV4), s.String(), s.instance)
	if connection != nil && answer.Get("Sec-Websocket-Protocol") != webSocketV4 {
		_ = connection.Close()
		return nil
	}
	return connection
}

// shellLine returns the line that makes a waiting shell print one byte and become the command. A command with input
// does not fit, nor one with characters that some shell's read would change.
func shellLine(command Command) (line string, fits bool) {
	// An earlier command may have replaced the working directory, and each shell adds to SHLVL.
	line = fmt.Sprintf(`[ "$PWD" -ef . ] || cd "$PWD" 2>/dev/null || exit %d; unset SHLVL; echo && exec`, noFolderCode)
	quoting := strings.NewReplacer(`'`, `'\''`, "\n", `'"$1"'`)
	for _, word := range command.Argv {
		line += " '" + quoting.Replace(word) + "'"
	}
	plain := utf8.ValidString(line) && !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' })
	isShell := len(command.Argv) > 0 && command.Argv[0] == shell
	return line + " </dev/null\n", command.Stdin == nil && isShell && plain && len(line) < chunkBytes/2
}

// afterMarker drops the byte with which a waiting shell says that it runs the command.
type afterMarker struct {
	to   io.Writer
	seen bool
}

func (a *afterMarker) Write(data []byte) (int, error) {
	if a.seen || len(data) == 0 {
		return a.to.Write(data)
	}
	a.seen = true
	n, err := a.to.Write(data[1:])
	return n + 1, err
}
