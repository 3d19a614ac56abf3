package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANewObjectsPasswordHasNoDigestWithoutAKey(t *testing.T) {
	for object, isHidden := range map[string]bool{
		"{env: [{name: DB_PASSWORD, value: GUESS}]}":               true,
		"{env: [{name: CLIENT_SECRET, value: GUESS}]}":             true,
		"{env: [{name: DB, value: 'postgres://app:GUESS@db'}]}":    true,
		"{args: [serve, --password=GUESS]}":                        true,
		`{data: {app.ini: "user = a\npassword = GUESS"}}`:          true,
		"{spec: {adminPassword: GUESS}}":                           true,
		"{secret-hash: " + strings.Repeat("f", 60) + "GUESS}":      true,
		"{image: 'a@sha256:" + strings.Repeat("f", 60) + "GUESS'}": false,
		"{env: [{name: DB_PASSWORD, valueFrom: {name: GUESS}}]}":   false,
		"{args: ['--password=$(GUESS)']}":                          false,
		"{secretName: GUESS}":                                      false,
		"{existingSecret: GUESS}":                                  false,
		"{url: 'https://db:5432/GUESS'}":                           false,
	} {
		with := func(word string) Write { return create(strings.Replace(object, "GUESS", word, 1)) }
		spelled := func(word string) string { return encode(planOf(start(t, request{Record: true}), with(word))) }
		assert.Equal(t, isHidden, spelled("aaaa") == spelled("bbbb"), object)

		keyed := request{Plan: planOf(start(t, request{Record: true, Key: "key"}), with("aaaa")), Key: "key"}
		assert.NoError(t, apply(t, keyed, with("aaaa")), object)
		if err := apply(t, keyed, with("bbbb")); assert.Error(t, err, object) {
			assert.Equal(t, isHidden, !strings.Contains(err.Error(), "bbbb"), object)
		}
	}
}
