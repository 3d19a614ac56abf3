package ansible

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWhenProgressIsPrinted(t *testing.T) {
	// A step is an activity from one second of the task until another.
	type step struct {
		from, until int
		limit       time.Duration
		state       func(second int) string
	}
	always := func(state string) func(int) string { return func(int) string { return state } }
	for name, c := range map[string]struct {
		steps []step
		want  map[int]string
	}{
		"a short task":    {[]step{{0, 9, 0, always("a")}}, map[int]string{}},
		"no change":       {[]step{{0, 60, 5 * time.Minute, always("a")}}, map[int]string{10: "a (10s of 5m)"}},
		"no real limit":   {[]step{{0, 60, math.MaxInt32 * time.Second, always("a")}}, map[int]string{10: "a (10s)"}},
		"a late activity": {[]step{{30, 60, time.Hour, always("a")}}, map[int]string{34: "a (4s of 1h)"}},
		"constant change": {[]step{{0, 20, 0, func(s int) string { return fmt.Sprint(s) }}}, map[int]string{10: "10 (10s)", 14: "14 (14s)", 18: "18 (18s)"}},
		"one change":      {[]step{{0, 99, 0, func(s int) string { return fmt.Sprint(s > 68) }}}, map[int]string{10: "false (10s)", 70: "true (1m10s)"}},
		"a wait in a batch": {
			[]step{{0, 30, 0, always("batch")}, {5, 20, 90 * time.Second, always("wait")}},
			map[int]string{10: "wait (5s of 1m30s)", 22: "batch (22s)"},
		},
		"a short wait in a batch":    {[]step{{0, 30, 0, always("batch")}, {9, 11, 0, always("wait")}}, map[int]string{10: "batch (10s)"}},
		"a wait with nothing to say": {[]step{{0, 30, 0, always("batch")}, {1, 30, 0, always("")}}, map[int]string{10: "batch (10s)"}},
	} {
		task, got, ends := NewTask(""), map[int]string{}, map[int]func(){}
		task.progress.started = time.Unix(0, 0)
		for second := range 100 {
			now := time.Unix(int64(second), 0)
			for i, s := range c.steps {
				switch second {
				case s.from:
					ends[i] = task.progress.begin(&activity{now, s.limit, func(context.Context) string { return s.state(int(task.progress.asked.Unix())) }})
				case s.until:
					ends[i]()
				}
			}
			if line := task.progressLine(now); line != "" {
				got[second] = line
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestProgressIsOneMaskedLine(t *testing.T) {
	task := NewTask("")
	task.Secret("abc")
	task.Conceal("two\nlines")
	task.ConcealInProgress(func(scratch *Task) { scratch.ConcealAs("db.user", "admin") })
	for state, want := range map[string]string{
		"abc two\nlines admin":             "******** ******** <value of db.user>",
		"\x1b[2Jad\x1b[0mmin\r\nnext":      "<value of db.user> next",
		strings.Repeat("x", 297) + "admin": strings.Repeat("x", 297) + "<va...",
	} {
		assert.Equal(t, want, task.presentable(state))
	}
	assert.Equal(t, "admin", task.Scrub("admin"), "what progress conceals is not final")
}
