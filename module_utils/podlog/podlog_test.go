package podlog

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
)

func TestTail(t *testing.T) {
	for _, c := range []struct {
		log, want string
		tooLong   bool
	}{
		{"", "", false}, {"a", "a", false}, {"a\nb\nc\n", "b\nc\n", false}, {"a\nb\nc", "b\nc", false}, {"\n\n\n", "\n\n", false},
		{"secret\nabc\n", "abc\n", true}, {"a\nabcde\n", "abcde\n", true}, {"a long line\n", "", true},
	} {
		got, err := Keep{Lines: 2, Bytes: 6}.Tail(c.log)
		assert.Equal(t, []any{c.want, c.tooLong}, []any{got, err != nil}, "%q", c.log)
	}
}

func TestABufferStaysWithinItsLimit(t *testing.T) {
	head, tail := buffer{Keep: Keep{Bytes: 1 << 20}}, buffer{Keep: Keep{Bytes: 100, Lines: 2}}
	for i := 0; head.add(fmt.Appendln(nil, i)); i++ {
		tail.add(fmt.Appendln(nil, i%10))
	}
	log, err := head.text()
	assert.ErrorContains(t, err, "only its first 1 MiB")
	assert.True(t, strings.HasPrefix(log, "0\n1\n") && len(log) == 1<<20)
	assert.LessOrEqual(t, len(tail.chunks), 2)
	log, err = tail.text()
	assert.NoError(t, err)
	assert.Regexp(t, `^\d\n\d\n$`, log)
}

var stamps = strings.NewReplacer("@1", "2030-01-01T00:00:00.100000000Z ", "@2", "2030-01-01T00:00:00.200000000Z ", "@3", "2030-01-01T00:00:00.300000000Z ")

// feed reads a stream that ends with end.
func feed(c *cursor, to *strings.Builder, stream string, end error) error {
	source := io.MultiReader(strings.NewReader(stream), iotest.ErrReader(end))
	return c.advance(bufio.NewReaderSize(source, 64), func(piece []byte) bool { to.Write(piece); return true })
}

func TestAStreamResumesWhereverItWasCut(t *testing.T) {
	long := strings.Repeat("long ", 40)
	whole := stamps.Replace("@1one\n@2same\n@2same\n@2\n@3" + long + "\n@3no newline")
	for cut := range len(whole) + 1 {
		var c cursor
		var got strings.Builder
		require.Error(t, feed(&c, &got, whole[:cut], io.ErrUnexpectedEOF))
		require.NoError(t, feed(&c, &got, whole, io.EOF))
		require.Equal(t, "one\nsame\nsame\n\n"+long+"\nno newline", got.String(), cut)
		require.False(t, c.skipped, cut)
	}
}

func TestWhatIsNotTheContainersOwnText(t *testing.T) {
	var c cursor
	var got strings.Builder
	assert.ErrorIs(t, feed(&c, &got, "unable to retrieve container logs for containerd://ab12", io.EOF), ErrRemoved)
	assert.Equal(t, errors.New("failed to watch"), feed(&c, &got, stamps.Replace("@1failed to log in\nfailed to watch"), io.EOF))
	assert.False(t, c.skipped)
	assert.NoError(t, feed(&c, &got, stamps.Replace("@3after rotation\n"), io.EOF))
	assert.True(t, c.skipped)
	assert.Equal(t, "failed to log in\nafter rotation\n", got.String())
}

func TestAPodIsKeptAsItWasBeforeItsDeletionKilledIt(t *testing.T) {
	const deleting = "deletionTimestamp: '2030-01-01T00:00:00Z'"
	exits := func(code int) string { return fmt.Sprintf("{terminated: {exitCode: %d}}", code) }
	const runs = "{running: {}}"
	for name, c := range map[string]struct {
		states [][2]string
		want   string
	}{
		"failed":                     {[][2]string{{"", runs}, {"", exits(3)}}, "3"},
		"restarted, then killed":     {[][2]string{{"", runs + ", lastState: " + exits(3)}, {deleting, exits(1)}}, "3"},
		"exits 1 at SIGTERM":         {[][2]string{{"", runs}, {deleting, runs}, {deleting, exits(1)}}, "deleted"},
		"first seen killed":          {[][2]string{{deleting, exits(137)}}, "deleted"},
		"failed between two reads":   {[][2]string{{"", runs}, {deleting, exits(143) + ", lastState: " + exits(3)}}, "3 deleted"},
		"killed before the deletion": {[][2]string{{"", exits(137)}, {deleting, exits(137)}}, "137"},
	} {
		recorder, pod := NewRecorder(t.Context(), nil, Keep{}), &kube.Object{}
		for _, state := range c.states {
			pod = &kube.Object{}
			require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil,
				"{metadata: {uid: u, %s}, status: {containerStatuses: [{name: a, containerID: id, state: %s}]}}", state[0], state[1]), &pod.Object))
			recorder.Gather(pod)
		}
		var got []string
		kept := recorder.Pods(pod)[0]
		if _, failure := Failure(kept); failure != nil {
			got = append(got, fmt.Sprint(failure.ExitCode))
		}
		if kept.DeletionTimestamp != nil {
			got = append(got, "deleted")
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestLogsAreDroppedToMakeRoom(t *testing.T) {
	r := &Recorder{}
	add := func(size int) *runLog {
		log := &runLog{stop: func() {}, buffer: buffer{size: size}}
		r.kept = append(r.kept, log)
		r.makeRoom(log)
		return log
	}
	r.wanted = add(32 << 20)
	oldest, large := add(1), add(30<<20)
	add(20 << 20)
	assert.Equal(t, []bool{false, false, true}, []bool{r.wanted.dropped, oldest.dropped, large.dropped})
	for range maxLogs {
		add(1)
	}
	assert.Len(t, r.kept, maxLogs)
	assert.Equal(t, []bool{false, true}, []bool{r.wanted.dropped, oldest.dropped})
}
