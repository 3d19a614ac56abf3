package ansible

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hidden replaces a value that is a secret, and Stars a secret inside other text, as in Ansible.
const (
	Hidden = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
	Stars  = "********"
)

// minConcealed spares messages from losing every "1" or "on" to a value that could hide nothing.
const minConcealed = 4

// Secret masks credentials wherever they appear in the result.
func (t *Task) Secret(values ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, value := range values {
		if strings.TrimSpace(value) != "" {
			t.secrets = append(t.secrets, value, strings.TrimSpace(value))
		}
	}
}

// Conceal keeps values out of msg and warnings, but not out of the data that the user asked for.
func (t *Task) Conceal(values ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.concealed = append(t.concealed, values...)
}

// Scrub masks a message as msg is masked, for one that is returned under another key.
func (t *Task) Scrub(message string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.scrub(message)
}

func (t *Task) scrub(message string) string {
	found := slices.Clone(t.secrets)
	for _, value := range slices.Concat(t.secrets, t.concealed) {
		trimmed := strings.TrimSpace(value)
		if len(trimmed) < minConcealed || len(trimmed) > len(message) {
			continue
		}
		quoted := strconv.Quote(trimmed)
		for _, form := range []string{trimmed, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value))} {
			if strings.Contains(message, form) {
				found = append(found, form)
			}
		}
	}
	return starsFor(found).Replace(urlPassword.ReplaceAllString(message, "${1}"+Stars+"@"))
}

// masker returns nil when there is nothing to mask.
func (t *Task) masker() func(string) string {
	if len(t.secrets) == 0 {
		return nil
	}
	stars := starsFor(t.secrets)
	return func(value string) string {
		if slices.Contains(t.secrets, value) {
			return Hidden
		}
		return stars.Replace(value)
	}
}

// starsFor tries longer secrets first, so that one which starts with another leaves no tail.
func starsFor(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, secret, Stars)
	}
	return strings.NewReplacer(pairs...)
}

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

// queryCredentials returns those of a URL as written and as decoded.
func queryCredentials(address string) (found []string) {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return nil
	}
	for _, match := range queryCredential.FindAllStringSubmatch(address, -1) {
		decoded, _ := url.QueryUnescape(match[1])
		found = append(found, match[1], decoded)
	}
	return found
}
