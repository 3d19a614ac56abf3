package ansible

import (
	"cmp"
	"slices"
	"strings"
)

// Hidden replaces a value that is a secret, and Stars a secret inside other text, as in Ansible.
const (
	Hidden = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
	Stars  = "********"
)

// minConcealed is the shortest value that Conceal masks. Masking every "1" or "on" would make messages unreadable.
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
	t.concealed.add(values)
}

// Conceal keeps values out of msg and warnings, but not out of the data that the user asked for.
// A value is also found in base64, percent-encoded, and escaped once or several times as JSON or Go's %q escape it.
func (t *Task) Conceal(values ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.concealed.add(values)
}

// maxNames is how many names a message gives for a value that has several.
const maxNames = 2

// ConcealAs is Conceal for a value that has a name. Messages show "<value of NAME>" in its place, unless it is a credential.
func (t *Task) ConcealAs(name, value string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.concealed.add([]string{value})
	trimmed := strings.TrimSpace(value)
	if names := t.concealed.names[trimmed]; len(names) <= maxNames && !slices.Contains(names, name) {
		t.concealed.names[trimmed] = append(names, name)
	}
}

// Scrub masks a message as msg is masked, for one that is returned under another key.
func (t *Task) Scrub(message string) string {
	t.mu.Lock()
	message = t.scrub(message)
	t.mu.Unlock()
	if t.whole != nil {
		return t.whole.Scrub(message)
	}
	return message
}

func (t *Task) scrub(message string) string {
	found := t.concealed.find(message)
	for _, match := range urlPassword.FindAllStringSubmatchIndex(message, -1) {
		found = append(found, span{start: match[4], end: match[5]})
	}
	// A credential is masked even if it is shorter than minConcealed.
	short := slices.DeleteFunc(slices.Clone(t.secrets), func(secret string) bool { return len(strings.TrimSpace(secret)) >= minConcealed })
	return starsFor(short).Replace(replaceSpans(message, found, t.placeholder))
}

// placeholder is what a message shows for a concealed value.
func (t *Task) placeholder(value string) string {
	// A name may itself hold a secret, as in {password: password}.
	names := slices.DeleteFunc(slices.Sorted(slices.Values(t.concealed.names[value])), func(name string) bool { return t.concealed.find(name) != nil })
	if len(names) == 0 || slices.Contains(t.secrets, value) {
		return Stars
	}
	if len(names) > maxNames {
		names = append(names[:maxNames], "others")
	}
	return "<value of " + strings.Join(names, " or ") + ">"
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
