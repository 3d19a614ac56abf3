package kube

import (
	"fmt"
	"net/http"

	"kubego/module_utils/ansible"
	"kubego/module_utils/preview"
)

// IsReadOnly reports whether the client sends nothing but reads.
func (c *Client) IsReadOnly() bool { return c.readOnly }

// refuseUnlessRead holds a read-only client to reads, and to reviews such as that of who the user is.
func (c *Client) refuseUnlessRead(request Request) error {
	if !c.readOnly || request.upgrade == nil && (request.Method == http.MethodGet || preview.IsReview(request.Path)) {
		return nil
	}
	return fmt.Errorf("nothing was sent: %w", ansible.ErrReadOnly)
}
