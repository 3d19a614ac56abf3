package podlog

import (
	"errors"
	"fmt"
	"strings"
)

const chunkBytes = 32 << 10

// Keep says how much of each log is wanted.
type Keep struct {
	// Bytes is the most that is kept of one log. With 0 no log is read.
	Bytes int
	// Lines counts from the log's end. With 0 the log is kept from its start.
	Lines int
	// All asks for the log of every run but a sidecar's, as it is written. Otherwise only those of runs that fail, and of
	// pods that are being deleted, are read ahead.
	All bool
}

// errTooLong comes with the part of a log that fits Keep.Bytes.
var errTooLong = errors.New("it is too long")

// Tail returns the last lines of a log. If they hold more than Bytes, it returns the whole lines that fit: half a secret
// would escape masking.
func (k Keep) Tail(log string) (string, error) {
	start := len(strings.TrimSuffix(log, "\n"))
	for lines := 0; lines < k.Lines && start >= 0; lines++ {
		start = strings.LastIndexByte(log[:start], '\n')
	}
	if log = log[start+1:]; len(log) <= k.Bytes {
		return log, nil
	}
	_, log, _ = strings.Cut(log[len(log)-k.Bytes-1:], "\n")
	return log, fmt.Errorf("%w: its last %d lines hold more than %d KiB", errTooLong, k.Lines, k.Bytes>>10)
}

// buffer holds the start or the end of a log.
type buffer struct {
	Keep
	// Growing a single slice would allocate five times its final size.
	chunks [][]byte
	size   int
}

// add reports whether there is room for more.
func (b *buffer) add(data []byte) bool {
	if last := len(b.chunks) - 1; last >= 0 && len(b.chunks[last])+len(data) <= cap(b.chunks[last]) {
		b.chunks[last] = append(b.chunks[last], data...)
	} else {
		b.chunks = append(b.chunks, append(make([]byte, 0, max(len(data), chunkBytes)), data...))
	}
	b.size += len(data)
	for b.Lines > 0 && b.size-len(b.chunks[0]) > b.Bytes {
		b.size -= len(b.chunks[0])
		b.chunks[0], b.chunks = nil, b.chunks[1:]
	}
	return b.Lines > 0 || b.size <= b.Bytes
}

func (b *buffer) text() (string, error) {
	var whole strings.Builder
	whole.Grow(b.size)
	for _, chunk := range b.chunks {
		whole.Write(chunk)
	}
	switch log := whole.String(); {
	case b.Lines > 0:
		return b.Tail(log)
	case len(log) > b.Bytes:
		return log[:b.Bytes], fmt.Errorf("%w: only its first %d MiB are returned", errTooLong, b.Bytes>>20)
	default:
		return log, nil
	}
}
