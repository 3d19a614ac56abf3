// Package redirect decides which redirects an HTTP client that writes may follow.
package redirect

import (
	"errors"
	"fmt"
	"net/http"
)

// Max is how many redirects one request may follow.
const Max = 10

// KeepMethod is a CheckRedirect that refuses to change a request's method. After a 301, 302 or 303
// net/http would send a GET, whose 200 then passes for the answer to the write.
func KeepMethod(next *http.Request, via []*http.Request) error {
	if method := via[0].Method; next.Method != method {
		return fmt.Errorf("it redirects a %s to %s://%s%s (%s), which would turn it into a %s; use an address that is not redirected",
			method, next.URL.Scheme, next.URL.Host, next.URL.Path, next.Response.Status, next.Method)
	}
	if len(via) > Max {
		return errors.New("too many redirects")
	}
	return nil
}
