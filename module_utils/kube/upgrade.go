package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// Upgrade sends a request whose header asks for another protocol, and returns the connection, which
// the caller must close, and the answer's header. The request timeout bounds the handshake. As with
// a real write, the request is repeated only if the server did not act on it. Check mode does not
// stop it.
func (c *Client) Upgrade(ctx context.Context, request Request, header http.Header) (io.ReadWriteCloser, http.Header, error) {
	request.upgrade, request.Accept = header.Clone(), "*/*"
	request.upgrade.Set("Connection", "Upgrade")

	ctx, _, release := c.withTimeout(ctx)
	defer release()
	var connection io.ReadWriteCloser
	var answer http.Header
	err := c.exchange(ctx, request, func(response *http.Response) error {
		var switched bool
		connection, switched = response.Body.(io.ReadWriteCloser)
		if !switched {
			_ = response.Body.Close()
			return fmt.Errorf("it answered %s rather than switch to %s; a proxy may be in the way", response.Status, header.Get("Upgrade"))
		}
		answer = response.Header
		return nil
	})
	return connection, answer, err
}
