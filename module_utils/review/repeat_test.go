package review

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnotherTaskCannotRepeatADeletion(t *testing.T) {
	remove, terminating := write(Delete), write(Delete)
	terminating.Before = parse("{metadata: {deletionTimestamp: now}}")
	once := request{Plan: planOf(start(t, request{Record: true}), remove)}
	assert.ErrorContains(t, apply(t, once, remove, remove), "not again")
	assert.NoError(t, apply(t, once, remove, terminating))
	twice := request{Plan: planOf(start(t, request{Record: true}), remove, remove)}
	assert.NoError(t, apply(t, twice, remove, remove))
}

func TestAnotherTaskCannotRepeatARestart(t *testing.T) {
	planned := func(writes ...Write) request {
		return request{Plan: planOf(start(t, request{Record: true, Unknown: []string{"at"}}), writes...)}
	}
	first, second := change("{at: 1}", "{at: 2}"), change("{at: 2}", "{at: 3}")
	assert.NoError(t, apply(t, planned(first), second))
	assert.Error(t, apply(t, planned(first), first, second))
	assert.NoError(t, apply(t, planned(first, second), first, second))
}
