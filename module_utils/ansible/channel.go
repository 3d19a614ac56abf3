package ansible

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	// Notes are for the later tasks of a --check run.
	Notes [][]byte `json:"notes,omitempty"`
	// Sensitive asks that Ansible does not print the result at -v.
	Sensitive bool `json:"sensitive,omitempty"`
}

// channel is a Unix socket to the action plugin: see plugins/plugin_utils/runtime/channel.py. The plugin sends one
// frame, {"arguments": ENVELOPE}. It ends its side to stop the module, and waits for the module to end the other.
type channel struct {
	mu   sync.Mutex
	conn net.Conn
}

// openChannel returns the envelope. From then on, unless the task is async, it ends with the channel.
func (t *Task) openChannel(path string) (*envelope, error) {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return nil, err
	}
	input := bufio.NewReaderSize(io.LimitReader(conn, maxArgumentBytes+1), 64<<10)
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
	t.channel.conn = conn
	t.channel.mu.Unlock()
	if t.interrupt != nil {
		go func() {
			_, _ = input.ReadByte()
			t.interrupt(errTaskEnded)
		}()
	}
	return &first.Arguments, nil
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
	var frames []frame
	if t.ListsChanges() {
		// Without this frame the plan says that the task did not report.
		if report, err := marshal(t.changes.withValues(t.maskNumbers).report(t.changed, failed)); err == nil {
			frames = append(frames, frame{Changes: rewriteStrings(report, t.masker())})
		}
	}
	if len(t.notes) > 0 {
		frames = append(frames, frame{Notes: t.notes})
	}
	if t.hasActionPlugin && sensitive {
		frames = append(frames, frame{Sensitive: true})
	}
	if t.channel.sendLast(frames) || len(frames) == 0 {
		return result
	}
	list, _ := json.Marshal(frames) // each part is valid JSON
	return fmt.Appendf(nil, `{"%s":%s,%s`, envelopeKey, list, result[1:])
}
