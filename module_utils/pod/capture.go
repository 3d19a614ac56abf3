package pod

import (
	"bytes"
	"fmt"
	"strings"

	"kubego/module_utils/text"
)

// Capture collects output, and refuses more than its limit.
type Capture struct {
	// Name opens the refusal.
	Name  string
	Limit int64

	// One slice that grows would leave five times its size behind.
	chunks [][]byte
	size   int64
}

func (c *Capture) Write(data []byte) (int, error) {
	if c.size += int64(len(data)); c.size > c.Limit {
		// So much text is of no use in a result, and costs the controller dearly.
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

// complaints keeps the start of what a script of ours prints on its standard error.
type complaints struct{ data []byte }

func (c *complaints) Write(data []byte) (int, error) {
	c.data = append(c.data, data[:min(len(data), 4096-len(c.data))]...)
	return len(data), nil
}
