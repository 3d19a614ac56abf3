package schedule

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type needs = map[string][]string

func TestOrder(t *testing.T) {
	names, needed := []string{"web", "db", "edge", "logs"}, needs{"edge": {"web"}, "web": {"db", "elsewhere"}}
	order, err := Order(names, needed)
	require.NoError(t, err)
	assert.Equal(t, []string{"db", "logs", "web", "edge"}, order)

	assert.Equal(t, []string{"web", "db", "elsewhere"}, AllNeeds("edge", needed))

	order, err = Order(names, Reverse(names, needed))
	require.NoError(t, err)
	assert.Equal(t, []string{"edge", "logs", "web", "db"}, order)
}

func TestOrderNamesACycle(t *testing.T) {
	_, err := Order([]string{"a", "b", "c"}, needs{"a": {"b"}, "b": {"c"}, "c": {"b"}})
	require.ErrorContains(t, err, "cycle: b needs c needs b;")
	_, err = Order([]string{"a"}, needs{"a": {"a"}})
	require.ErrorContains(t, err, "cycle: a needs a;")
}

func TestRunStartsEachAsSoonAsItMay(t *testing.T) {
	order, needed := []string{"slow", "quick", "after slow", "after quick"}, needs{"after slow": {"slow"}, "after quick": {"quick"}}
	takes := map[string]time.Duration{"slow": 10, "quick": 1, "after slow": 1, "after quick": 10}
	for name, c := range map[string]struct {
		limit  int
		strict bool
		want   time.Duration
	}{"side by side": {8, false, 11}, "one at a time": {1, false, 22}, "strictly in order": {8, true, 20}} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			started := time.Now()
			Run(order, needed, c.limit, c.strict, func(name string) {
				calls.Add(1)
				time.Sleep(takes[name])
			})
			assert.Equal(t, c.want, time.Since(started), name)
			assert.EqualValues(t, len(order), calls.Load(), name)
		})
	}
}
