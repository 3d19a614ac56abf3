package render

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/crypto/bcrypt"

	"kubego/module_utils/internal/leaves"
)

// A salted hash differs in every rendering, so no comparison of renderings shows that its password has changed.
// The stored hashes are checked against the passwords instead.

var (
	bcryptHash    = regexp.MustCompile(`\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}`)
	shownPassword = regexp.MustCompile(`kubego-hashed-([0-9a-f]*)`)
)

// showPasswords makes the functions that hash a password print it for shownPassword.
func showPasswords(source string) string {
	return rewriteWords(source, func(word string) string {
		switch word {
		case "bcrypt":
			return "printf `kubego-hashed-%x`"
		case "htpasswd":
			return "printf `%s:kubego-hashed-%x`"
		}
		return word
	})
}

// hashesAnotherPassword reports whether the chart now hashes a password that none of the stored hashes is of.
// Only one that all the samplers give counts, which leaves out those that are random or come from the release's own objects.
func hashesAnotherPassword(ctx context.Context, stored rendering, samplers ...*sampler) bool {
	hashes := stored.findAll(bcryptHash, 0)
	if len(hashes) == 0 {
		return false
	}
	var passwords []string
	for i, s := range samplers {
		s = s.through(nil)
		s.env.showPasswords = true
		if !s.draw(ctx, 1) {
			return false
		}
		shown := s.samples[0].findAll(shownPassword, 1)
		if i == 0 {
			passwords = shown
		}
		passwords = slices.DeleteFunc(passwords, func(password string) bool { return !slices.Contains(shown, password) })
	}
	return slices.ContainsFunc(passwords, func(encoded string) bool {
		password, _ := hex.DecodeString(encoded)
		return !slices.ContainsFunc(hashes, func(hash string) bool { return bcrypt.CompareHashAndPassword([]byte(hash), password) == nil })
	})
}

// findAll returns one group of each match in the objects' values, also in those that are in base64.
func (r rendering) findAll(pattern *regexp.Regexp, group int) (found []string) {
	leaves.Map(r.inOrder(), func(_ leaves.Path, leaf any) any {
		text := fmt.Sprint(leaf)
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(plain)
		}
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			found = append(found, match[group])
		}
		return leaf
	})
	return found
}
