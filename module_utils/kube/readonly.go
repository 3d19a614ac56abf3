package kube

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"kubego/module_utils/preview"
)

// ErrReadOnly is the refusal of a write or a command under kubego_read_only.
var ErrReadOnly = errors.New("kubego_read_only is set, which allows no write and no command; run with --check, or unset it")

// IsReadOnly reports kubego_read_only, which the plugins pass on in the environment. A value that is not clearly false counts as true.
func IsReadOnly() bool {
	return !slices.Contains([]string{"", "0", "f", "false", "n", "no", "off"}, strings.ToLower(os.Getenv("KUBEGO_READ_ONLY")))
}

// IsReadOnly reports whether the client sends nothing but reads.
func (c *Client) IsReadOnly() bool { return c.readOnly }

// refuseUnlessRead holds a read-only client to reads, and to reviews such as that of who the user is.
func (c *Client) refuseUnlessRead(request Request) error {
	if !c.readOnly || request.upgrade == nil && (request.Method == http.MethodGet || preview.IsReview(request.Path)) {
		return nil
	}
	return fmt.Errorf("nothing was sent: %w", ErrReadOnly)
}
