package k8s

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"concurrency: 0":                                "concurrency must be from 1 to 100",
		"concurrency: 101":                              "concurrency must be from 1 to 100",
		"prune_set: a, state: patched":                  "prune_set needs the whole list",
		"prune_set: a, state: absent, delete_all: true": "prune_set needs the whole list",
	} {
		r := reporterOf(t, args)
		assert.ErrorContains(t, r.options.check(r.task), want, args)
	}
}

func TestDeleteAllNeedsAKindAlone(t *testing.T) {
	for args, want := range map[string]bool{
		"state: absent": true, "state: present": false, "state: absent, name: a": false, "state: absent, definition: ''": false, "state: absent, src: a.yml": false,
	} {
		r := reporterOf(t, "kind: Pod, delete_all: true, "+args)
		assert.Equal(t, want, r.options.deletesAll(r.task), args)
	}
}
