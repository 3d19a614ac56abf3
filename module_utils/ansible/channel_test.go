package ansible

import (
	"context"
	"io"
	"net"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// connected gives a task that has read the envelope from a channel, and the action plugin's end of that.
func connected(t *testing.T, envelope string, noLog bool) (context.Context, *Task, *net.UnixConn) {
	t.Helper()
	// Not t.TempDir, whose name may be too long for a socket.
	folder, err := os.MkdirTemp("", "")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: folder + "/socket"})
	require.NoError(t, err)
	defer listener.Close()
	accepted := make(chan *net.UnixConn, 1)
	go func() {
		plugin, _ := listener.AcceptUnix()
		_, _ = io.WriteString(plugin, `{"arguments": `+envelope+"}\n")
		accepted <- plugin
	}()
	task := NewTask("")
	ctx, interrupt := context.WithCancelCause(t.Context())
	task.interrupt = interrupt
	options, err := task.parseArgs([]byte(`{"_kubego_channel": "` + folder + `/socket", "_ansible_check_mode": true, "_ansible_no_log": ` + strconv.FormatBool(noLog) + `}`))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a": "b"}, options)
	return ctx, task, <-accepted
}

func TestFramesGoOverTheChannelOrElseInTheResult(t *testing.T) {
	const (
		announced = `{"progress":"Open the page"}` + "\n" + `{"progress":"  and enter ********"}` + "\n"
		last      = `{"note":{"path":["a"],"public":"bmV3"}}` + "\n" + `{"sensitive":true}` + "\n"
		plain     = `{"changed":false,"kind":"Key"}`
	)
	for name, c := range map[string]struct {
		async, noLog bool
		sent, result string
	}{
		"local":  {sent: announced + last, result: plain},
		"no_log": {noLog: true, sent: last, result: plain},
		"async":  {async: true, result: `{"_kubego":[{"note":{"path":["a"],"public":"bmV3"}},{"sensitive":true}],` + plain[1:]},
	} {
		_, task, plugin := connected(t, `{"module": "sample", "args": {"a": "b"}, "preview": true, "async": `+strconv.FormatBool(c.async)+`}`, c.noLog)
		task.Secret("hunter2")
		task.SensitiveIfHolds(`"kind":"Key"`)
		task.Announce("Open \x1b[1mthe page\r\n\n  and enter hunter2\n")
		task.AddNote(Note{Path: []string{"a"}, Public: []byte("new")})
		assert.JSONEq(t, c.result, string(task.Render(map[string]any{"kind": "Key"}, nil)), name)
		sent, err := io.ReadAll(plugin)
		require.NoError(t, err)
		assert.Equal(t, c.sent, string(sent), name)
	}
}

func TestNotesAreAskedForOrElseComeWithTheArguments(t *testing.T) {
	want := []Note{{Path: []string{"b", "1"}, Withheld: true}}
	_, local, plugin := connected(t, `{"args": {"a": "b"}, "preview": true}`, false)
	_, err := io.WriteString(plugin, `{"notes": [{"path": ["b", "1"], "withheld": true}]}`+"\n")
	require.NoError(t, err)
	_, remote, _ := connected(t, `{"args": {"a": "b"}, "preview": true, "notes": [{"path": ["c"]}, {"path": ["b", "1"], "withheld": true}, {"path": ["ba"]}, {"path": ["a", "b"]}]}`, false)
	for _, task := range []*Task{local, remote} {
		found, err := task.Notes("b")
		require.NoError(t, err)
		assert.Equal(t, want, found)
	}
	require.NoError(t, plugin.CloseWrite())
	_, err = local.Notes("b")
	require.ErrorIs(t, err, errTaskEnded)
}

func TestStoppedTaskStillReports(t *testing.T) {
	ctx, task, plugin := connected(t, `{"args": {"a": "b"}, "changes": "actions"}`, false)
	require.NoError(t, plugin.CloseWrite())
	<-ctx.Done()
	task.SetChanged()
	task.AddChange(Change{Action: Deleted})
	assert.Contains(t, string(task.Render(nil, context.Cause(ctx))), errTaskEnded.Error())
	sent, err := io.ReadAll(plugin)
	require.NoError(t, err)
	assert.JSONEq(t, `{"changes": {"changes": [{"action": 3}], "failed": true}}`, string(sent))
}
