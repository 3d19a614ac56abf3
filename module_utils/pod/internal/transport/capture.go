package transport

import (
	"bytes"
	"fmt"
	"strings"

	"kubego/module_utils/text"
)

// Capture collects output, and refuses more than its limit.
type Capture struct {
	// Name starts the error for too much output.
	Name  string
	Limit int64

	// Growing a single slice would allocate five times its final size.
	chunks [][]byte
	size   int64
}

func (c *Capture) Write(data []byte) (int, error) {
	c.size += int64(len(data))
	if c.size > c.Limit {
		// So much text is of no use in a result, and takes much of the controller's memory.
		c.chunks = nil
		return 0, fmt.Errorf("%s: %w", c.Name, text.TooLarge(c.Limit))
	}
	if last := len(c.chunks) - 1; last >= 0 && len(c.chunks[last])+len(data) <= chunkBytes {
		c.chunks[last] = append(c.chunks[last], data...)
	} else {
		c.chunks = append(c.chunks, bytes.Clone(data))
	}
	return len(data), nil
}

func (c *Capture) String() string {
	var whole strings.Builder
	whole.Grow(int(min(c.size, c.Limit)))
	for _, chunk := range c.chunks {
		whole.Write(chunk)
	}
	return whole.String()
}
