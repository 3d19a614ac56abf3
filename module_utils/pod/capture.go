package pod

import (
	"fmt"

	"kubego/module_utils/text"
)

// Capture collects output, and refuses more than its limit.
type Capture struct {
	// Name opens the refusal.
	Name  string
	Limit int64

	data []byte
}

func (c *Capture) Write(data []byte) (int, error) {
	if int64(len(c.data)+len(data)) > c.Limit {
		// So much text is of no use in a result, and costs the controller dearly.
		c.data = nil
		return 0, fmt.Errorf("%s: %w", c.Name, text.TooLarge(c.Limit))
	}
	c.data = append(c.data, data...)
	return len(data), nil
}

func (c *Capture) String() string { return string(c.data) }

// complaints keeps the start of what a script of ours prints on its standard error.
type complaints struct{ data []byte }

func (c *complaints) Write(data []byte) (int, error) {
	c.data = append(c.data, data[:min(len(data), 4096-len(c.data))]...)
	return len(data), nil
}
