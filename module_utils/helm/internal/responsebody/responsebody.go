// Package responsebody lets a transport see or change the cluster's answers on their way to the SDK.
package responsebody

import (
	"bytes"
	"io"
	"net/http"
)

// Edit sends a request, and gives an answer with status 200 the body that edit makes of its own. Nil turns it into a 404.
func Edit(next http.RoundTripper, request *http.Request, edit func(body []byte) []byte) (*http.Response, error) {
	response, err := next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if body = edit(body); body == nil {
		response.StatusCode = http.StatusNotFound
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}
