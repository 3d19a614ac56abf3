package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"k8s.io/client-go/rest"
)

// Upgrade sends a request whose header asks for another protocol, and returns the connection, which
// the caller must close, and the answer's header. The request timeout bounds the handshake. As with
// a real write, the request is repeated only if the server did not act on it. Check mode does not
// stop it.
func (c *Client) Upgrade(ctx context.Context, request Request, header http.Header) (io.ReadWriteCloser, http.Header, error) {
	// HTTP/2 has no upgrades.
	config := rest.CopyConfig(c.Config)
	config.NextProtos = []string{"http/1.1"}
	http1 := *c
	var err error
	if http1.http, err = newHTTPClient(config); err != nil {
		return nil, nil, err
	}
	request.upgrade, request.Accept = header.Clone(), "*/*"
	request.upgrade.Set("Connection", "Upgrade")

	ctx, _, release := c.withTimeout(ctx)
	defer release()
	var connection io.ReadWriteCloser
	var answer http.Header
	err = http1.exchange(ctx, request, func(response *http.Response) error {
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
