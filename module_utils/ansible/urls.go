package ansible

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A pattern finds the password of a URL that is too malformed to parse, too. One with a bare slash
// is known by what comes before the slash, which cannot be a port.
var urlPassword = regexp.MustCompile(`(\b[a-zA-Z][a-zA-Z0-9+.-]*://[^\s/:@\[]*:)([^\s/]+|\d*[^\s/\d@][^\s@]*)@`)

// Git hosts take a token in place of the user. A short word there is a real user's name.
var urlToken = regexp.MustCompile(`^https?://([^\s/:@]{20,}):?@`)

// URLPasswords returns the password of a URL as written and as decoded, or nothing if it has none.
func URLPasswords(address string) []string {
	if match := urlToken.FindStringSubmatch(address); match != nil {
		return match[1:]
	}
	match := urlPassword.FindStringSubmatch(address)
	if match == nil || !strings.HasPrefix(address, match[0]) {
		return nil
	}
	decoded, _ := url.PathUnescape(match[2])
	// Go's parser quotes what it took for the port.
	if port, _, cut := strings.Cut(match[2], "/"); cut && len(port) >= minConcealed {
		return []string{match[2], decoded, port}
	}
	return []string{match[2], decoded}
}

// Git hosts and object stores take a token or a signature in the query. A short value there is a switch.
var queryCredential = regexp.MustCompile(`(?i)[?&](?:[\w-]*(?:token|signature|secret|password|api[_-]?key)|sig)=([^&#\s]{12,})`)

// URLTokens returns the tokens and signatures in a URL's query, as written and as decoded.
func URLTokens(address string) (found []string) {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return nil
	}
	for _, match := range queryCredential.FindAllStringSubmatch(address, -1) {
		decoded, _ := url.QueryUnescape(match[1])
		found = append(found, match[1], decoded)
	}
	return found
}

// maskOption is maskURL, but knows that a proxy's address may lack its scheme. In other text, such as an image's
// name:tag@digest, that shape holds no password.
func (t *Task) maskOption(option Option, text string) string {
	if strings.HasSuffix(option.Name, "proxy") && !strings.Contains(text, "://") {
		return strings.TrimPrefix(t.maskURL("http://"+text), "http://")
	}
	return t.maskURL(text)
}

// maskURL notes the credentials in an option's text, and returns that as invocation shows it. What only
// looks like one is kept out of messages, but not out of results: there it may be a name that a command printed.
func (t *Task) maskURL(text string) string {
	passwords, likely := URLPasswords(text), URLTokens(text)
	if passwords != nil && strings.Contains(passwords[0], "/") {
		passwords, likely = nil, append(likely, passwords...)
	}
	t.Secret(passwords...)
	likely = slices.DeleteFunc(likely, func(value string) bool { return value == "" })
	if len(likely) == 0 {
		return text
	}
	t.Conceal(likely...)
	return starsFor(likely).Replace(text)
}
