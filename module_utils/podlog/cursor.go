package podlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"
)

// cursor is how far a log has been read. The API has no offsets, so a read is resumed by the lines' timestamps.
type cursor struct {
	first, last time.Time
	// atLast counts the bytes that bore the last timestamp, which several lines may share.
	atLast int
	// skipped says that a resumed read did not begin where the one before had ended.
	skipped bool
}

// advance passes on, without their timestamps, the lines that lie beyond the cursor, until emit returns false.
func (c *cursor) advance(log *bufio.Reader, emit func([]byte) bool) error {
	resuming, repeated := !c.last.IsZero(), c.atLast
	var stamp time.Time
	for atStart := true; ; {
		piece, err := log.ReadSlice('\n')
		partOfLine := errors.Is(err, bufio.ErrBufferFull)
		if atStart {
			prefix, rest, found := bytes.Cut(piece, []byte(" "))
			switch parsed, bad := time.Parse(time.RFC3339Nano, string(prefix)); {
			case found && bad == nil:
				stamp, piece = parsed, rest
			case err == nil || partOfLine:
			case !errors.Is(err, io.EOF):
				return err
			case removedLog.Match(piece):
				return ErrRemoved
			case bytes.HasPrefix(piece, []byte("failed to ")):
				// The kubelet's own error, such as "failed to create fsnotify watcher", follows the lines that it has sent.
				return errors.New(string(piece))
			}
		}
		atStart = !partOfLine
		if resuming && stamp.Equal(c.last) {
			known := min(repeated, len(piece))
			piece, repeated = piece[known:], repeated-known
		}
		if len(piece) > 0 && (!resuming || !stamp.Before(c.last)) {
			c.skipped = c.skipped || repeated > 0
			resuming, repeated = false, 0
			c.count(stamp, len(piece))
			if !emit(piece) {
				return errTooLong
			}
		}
		if errors.Is(err, io.EOF) {
			c.skipped = c.skipped || repeated > 0
			return nil
		} else if err != nil && !partOfLine {
			return err
		}
	}
}

func (c *cursor) count(stamp time.Time, size int) {
	if c.first.IsZero() {
		c.first = stamp
	}
	if stamp.After(c.last) {
		c.last, c.atLast = stamp, 0
	}
	if !stamp.IsZero() && stamp.Equal(c.last) {
		c.atLast += size
	}
}
