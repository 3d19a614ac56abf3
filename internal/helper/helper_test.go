package helper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inProcess returns a client whose helper runs in the test's process.
func inProcess(t *testing.T) *Client {
	folder, err := os.MkdirTemp("/tmp", "") // t.TempDir is too long for a socket
	require.NoError(t, err)
	path := filepath.Join(folder, "socket")
	listener, err := net.Listen("unix", path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(listener.Close(), os.RemoveAll(folder))) })
	go accept(listener, newServer().answer)
	return &Client{socketPath: func() (string, error) { return path, nil }}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func send(ctx context.Context, c *Client, method, address string) (string, error) {
	request, _ := http.NewRequestWithContext(ctx, method, address, strings.NewReader("question"))
	answer, err := c.RoundTrip(&Endpoint{}, request)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	return string(text), err
}

func TestARequestAndItsAnswerArriveWhole(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		question, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", string(question), strings.Repeat("\xff", 1<<20))
	})
	text, err := send(t.Context(), inProcess(t), http.MethodPatch, address+"/a%2Fb?c=%20")
	require.NoError(t, err)
	assert.Equal(t, "PATCH /a%2Fb?c=%20 question"+strings.Repeat("\xff", 1<<20), text)
}

func TestAnAnswerThatIsCutShortIsAnError(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	_, err := send(t.Context(), inProcess(t), http.MethodGet, address)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestOnlyARequestThatCannotHaveActedIsLeftToTheCaller(t *testing.T) {
	dropping := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, c := range map[string]struct {
		client          *Client
		method, address string
		want            error
	}{
		"no helper":            {nil, http.MethodPost, dropping, ErrNotSent},
		"a dead helper":        {&Client{socketPath: func() (string, error) { return "/none", nil }}, http.MethodPost, dropping, ErrNotSent},
		"a refused connection": {inProcess(t), http.MethodPost, closed.URL, ErrNotSent},
		"a dropped read":       {inProcess(t), http.MethodGet, dropping, ErrNotSent},
		"a dropped write":      {inProcess(t), http.MethodPost, dropping, io.ErrUnexpectedEOF},
	} {
		_, err := send(t.Context(), c.client, c.method, c.address)
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestATaskThatGivesUpEndsItsRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		cancel()
		<-r.Context().Done()
		close(ended)
	})
	_, err := send(ctx, inProcess(t), http.MethodPost, address)
	require.Error(t, err)
	<-ended
}

func TestATaskThatHasStoppedSendsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	client := inProcess(t)
	for range 500 {
		_, _, err := client.ask(ctx, call{})
		require.ErrorIs(t, err, ErrNotSent)
	}
}

func TestWhichValuesAreUsable(t *testing.T) {
	now := time.Now()
	at := func(seconds int) time.Time { return now.Add(time.Duration(seconds) * time.Second) }
	for name, c := range map[string]struct {
		value Value
		query Query
		want  bool
	}{
		"none":                      {Value{}, Query{}, false},
		"fresh":                     {Value{Fetched: at(-9), Expires: at(1)}, Query{}, true},
		"expired":                   {Value{Fetched: at(-9), Expires: at(-1)}, Query{}, false},
		"older than the query asks": {Value{Fetched: at(-9), Expires: at(1)}, Query{NotBefore: at(-8)}, false},
		"renewed by another task":   {Value{Fetched: at(-7), Expires: at(1)}, Query{NotBefore: at(-8)}, true},
	} {
		assert.Equal(t, c.want, c.value.answers(c.query, now), name)
	}
}

func TestManyTasksFetchAValueOnceAndNoFailureIsKept(t *testing.T) {
	client := inProcess(t)
	var fetches, failures atomic.Int32
	var tasks sync.WaitGroup
	for range 20 {
		tasks.Go(func() {
			value, err := client.Remember(t.Context(), Query{Key: "k", Wait: time.Minute}, func() (Value, error) {
				if fetches.Add(1) == 1 {
					return Value{}, errors.New("the first fails")
				}
				return Value{Data: []byte("v"), Expires: time.Now().Add(time.Hour)}, nil
			})
			if err != nil {
				failures.Add(1)
			} else {
				assert.Equal(t, "v", string(value.Data))
			}
		})
	}
	tasks.Wait()
	assert.Equal(t, []int32{2, 1}, []int32{fetches.Load(), failures.Load()})
}

func TestAFolderThatOthersCanReachIsNotUsed(t *testing.T) {
	open := t.TempDir()
	require.NoError(t, os.Chmod(open, 0o755))
	link := filepath.Join(t.TempDir(), "link")
	private := t.TempDir()
	require.NoError(t, errors.Join(os.Chmod(private, 0o700), os.Symlink(private, link)))
	require.NoError(t, checkPrivate(private))
	for _, folder := range []string{open, link} {
		assert.ErrorContains(t, run{1, "/none"}.startAt(filepath.Join(folder, "socket"), nil), "not a private folder")
		assert.Len(t, run{1, folder}.socketPaths("name"), 1)
	}
}

func TestARunHasEndedBeforeItsParentCollectsIt(t *testing.T) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("only Linux tells")
	}
	child := exec.Command("sleep", "60")
	require.NoError(t, child.Start())
	r := run{pid: child.Process.Pid}
	assert.False(t, r.ended())
	require.NoError(t, child.Process.Kill())
	assert.Eventually(t, r.ended, 30*time.Second, time.Millisecond)
	_ = child.Wait()
	assert.True(t, r.ended())
}
