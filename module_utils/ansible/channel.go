package ansible

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"sync"

	"kubego/module_utils/text"
)

// channelKey is the argument by which a local task gets the path of its channel, in place of the envelope.
const channelKey = "_kubego_channel"

var errTaskEnded = errors.New("the task timed out, or its playbook ended")

// frame is one message to the action plugin, with one field set. Over a channel it is a line of JSON. A task with no
// channel, being remote or async, lists its frames in the result, under envelopeKey.
type frame struct {
	// Progress is a line to print at once.
	Progress string `json:"progress,omitempty"`
	// Changes is the task's report for the plan.
	Changes json.RawMessage `json:"changes,omitempty"`
	// Note is for the later tasks of a --check run.
	Note *Note `json:"note,omitempty"`
	// Recall asks for the notes of earlier tasks under a path. The answer is {"notes": [...]}.
	Recall []string `json:"recall,omitempty"`
	// Review is the report of the task's Reviewer.
	Review json.RawMessage `json:"review,omitempty"`
	// Sensitive asks that Ansible does not print the result at -v.
	Sensitive bool `json:"sensitive,omitempty"`
}

// channel is a Unix socket to the action plugin: see plugins/plugin_utils/runtime/channel.py. The plugin sends one
// frame, {"arguments": ENVELOPE}, and then only answers. It ends its side to stop the module, and waits for the module to end the other.
type channel struct {
	mu   sync.Mutex
	conn net.Conn
	// asking allows one question at a time. answers is closed with the plugin's side.
	asking  sync.Mutex
	answers chan []byte
}

// openChannel returns the envelope. From then on, unless the task is async, it ends with the channel.
func (t *Task) openChannel(path string) (*envelope, error) {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: conn, N: maxArgumentBytes + 1}
	input := bufio.NewReaderSize(limited, 64<<10)
	var first struct {
		Arguments envelope `json:"arguments"`
	}
	line, err := input.ReadBytes('\n')
	switch {
	case len(line) > maxArgumentBytes:
		err = text.TooLarge(maxArgumentBytes)
	case err != nil:
		err = errTaskEnded
	default:
		err = decodeEnvelope(line, &first)
	}
	if err != nil || first.Arguments.Async {
		_ = conn.Close()
		return &first.Arguments, err
	}
	t.channel.mu.Lock()
	t.channel.conn, t.channel.answers, limited.N = conn, make(chan []byte, 1), math.MaxInt64
	t.channel.mu.Unlock()
	go func() {
		for line, err := input.ReadBytes('\n'); err == nil; line, err = input.ReadBytes('\n') {
			t.channel.answers <- line
		}
		close(t.channel.answers)
		if t.interrupt != nil {
			t.interrupt(errTaskEnded)
		}
	}()
	return &first.Arguments, nil
}

// ask sends a frame, and returns the line that answers it.
func (c *channel) ask(question frame) ([]byte, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	if c.send(question) {
		if answer, open := <-c.answers; open {
			return answer, nil
		}
	}
	return nil, errTaskEnded
}

// send reports whether the channel is open and took the frames.
func (c *channel) send(frames ...frame) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.write(frames)
}

// sendLast is send, and then tells the action plugin that the module has stopped working.
func (c *channel) sendLast(frames []frame) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	sent := c.write(frames)
	if c.conn != nil {
		_ = c.conn.Close()
	}
	return sent
}

func (c *channel) write(frames []frame) bool {
	if c.conn == nil {
		return false
	}
	encoder := json.NewEncoder(c.conn)
	return !slices.ContainsFunc(frames, func(f frame) bool { return encoder.Encode(f) != nil })
}

// deliver sends the task's last frames, or else adds them to its rendered result.
func (t *Task) deliver(result []byte, sensitive, failed bool) []byte {
	frames := t.reviewFrames()
	if t.ListsChanges() {
		// Without this frame the plan says that the task did not report.
		if report, err := marshal(t.changes.withValues(t.maskNumbers).report(t.changed, failed)); err == nil {
			frames = append(frames, frame{Changes: rewriteStrings(report, t.masker())})
		}
	}
	frames = append(frames, t.notes.frames()...)
	if t.hasActionPlugin && sensitive {
		frames = append(frames, frame{Sensitive: true})
	}
	if t.channel.sendLast(frames) || len(frames) == 0 {
		return result
	}
	list, _ := json.Marshal(frames) // each part is valid JSON
	return fmt.Appendf(nil, `{"%s":%s,%s`, envelopeKey, list, result[1:])
}
