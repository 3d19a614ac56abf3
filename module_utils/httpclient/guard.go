package httpclient

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/redirect"
)

// ErrCheckMode is the refusal of a request that may write.
var ErrCheckMode = errors.New("the request was not sent, because it may write and the task is in check mode")

type readOnlyKey struct{}

// ReadOnly returns a context whose requests are sent whatever their method, in check mode and under kubego_read_only too.
// It is for a POST that changes nothing, such as a search, a login or the API's own dry run.
func ReadOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// guard is the transport that every request passes first, also after a redirect.
type guard struct {
	task *ansible.Task
	// anonymous is next without the client certificate.
	next, anonymous http.RoundTripper
}

func isRead(request *http.Request) bool {
	return slices.Contains([]string{"", http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method)
}

// RoundTrip implements http.RoundTripper.
func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	g.conceal(request)
	if err := g.refusal(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	next := g.next
	if isRedirectedAway(request) {
		next = g.anonymous
	}
	response, err := next.RoundTrip(request)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		err = fmt.Errorf("%w; ca_path names the authority to trust", err)
	}
	return response, err
}

func (g guard) refusal(request *http.Request) error {
	switch {
	case isRead(request) || request.Context().Value(readOnlyKey{}) != nil:
	case g.task.CheckMode:
		return ErrCheckMode
	case ansible.IsReadOnly():
		return fmt.Errorf("nothing was sent: %w", ansible.ErrReadOnly)
	}
	return nil
}

// isRedirectedAway reports a request to another server than the one that the module named.
func isRedirectedAway(request *http.Request) bool {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	return first.URL.Host != request.URL.Host
}

var credentialHeader = regexp.MustCompile(`(?i)auth|cookie|credential|key|password|secret|session|signature|token`)

// conceal covers the credentials that no option holds, such as the token from a login. Errors quote URLs, and servers echo headers.
func (g guard) conceal(request *http.Request) {
	address := request.URL.String()
	_, password, _ := request.BasicAuth()
	g.task.Conceal(slices.Concat(ansible.URLPasswords(address), ansible.URLTokens(address), []string{password})...)
	for _, cookie := range request.Cookies() {
		g.task.Conceal(cookie.Value)
	}
	for name, values := range request.Header {
		if !credentialHeader.MatchString(name) {
			continue
		}
		for _, value := range values {
			// What follows a scheme such as Bearer may be quoted alone.
			g.task.Conceal(value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
}

// forwardedHeaders are all that another server gets, because a credential's header can have any name.
var forwardedHeaders = []string{"Accept", "Accept-Encoding", "Accept-Language", "If-Range", "Range", "User-Agent"}

// checkRedirect keeps credentials and bodies with the server that the module named. By itself net/http withholds
// only Authorization and Cookie, and not from another port, a subdomain or plain HTTP.
func (g guard) checkRedirect(next *http.Request, via []*http.Request) error {
	// A refusal quotes the new address.
	g.task.Conceal(ansible.URLTokens(next.URL.String())...)
	if err := redirect.KeepMethod(next, via); err != nil {
		return err
	}
	first := via[0].URL
	switch {
	case next.URL.Scheme == first.Scheme && next.URL.Host == first.Host:
		return nil
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from HTTPS to this plain address")
	case !isRead(next) || next.ContentLength != 0:
		return fmt.Errorf("%s redirects a %s to this other server; name that one in the task if it is meant", first.Host, next.Method)
	}
	maps.DeleteFunc(next.Header, func(name string, values []string) bool {
		text := strings.Join(values, " ")
		return !slices.Contains(forwardedHeaders, http.CanonicalHeaderKey(name)) || g.task.Scrub(text) != text
	})
	return nil
}
