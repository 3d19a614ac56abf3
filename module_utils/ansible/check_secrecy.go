package ansible

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// A token, a secret or a key must end the name, because token_url and secret_name are no credentials.
	credentialName = regexp.MustCompile(`passw(or|r)?d|passphrase|(^|_)(pass|pwd)(_|\d*$)|(token|secret|(api|access|private|secret)_?key)s?$`)
)

// checkSecrecy has the author decide for each option that is named like a credential, and could hold one.
func (c *checker) checkSecrecy(where string, option Option, element reflect.Type) {
	if option.Is("secret") || option.Is("notsecret") {
		if option.Is("secret") && option.Is("notsecret") {
			c.fault(where, "it has the flag notsecret, but it or its parent is secret")
		}
		return
	}
	if option.Choices != nil || slices.ContainsFunc([]string{"path", "file", "vault", "template"}, option.Is) ||
		slices.Contains([]string{"bool", "duration", "mode", "bytes", "bits"}, option.kindOf(element)) || implements[Redactor](element) {
		return
	}
	for _, name := range spellings([]Option{option}) {
		words := strings.ToLower(wordStart.ReplaceAllString(strings.ReplaceAll(name, "-", "_"), "${1}_${2}"))
		if credentialName.MatchString(words) {
			c.fault(where, "%s is named like a credential, and would be printed: add the flag secret, or notsecret if it is none", name)
			return
		}
	}
}
