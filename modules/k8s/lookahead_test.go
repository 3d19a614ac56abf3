package k8s

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// The steps are: . unchanged, W writes, H writes only what is hidden, F fails, L is unchanged and
// then waits long; n is unchanged and C writes, both as forecast. For each, want has d if its dry run stands for it, and P if it is performed.
func TestLookahead(t *testing.T) {
	for name, c := range map[string]struct {
		steps, want string
		checkMode   bool
	}{
		"one step":                        {steps: ".", want: "P"},
		"a small task":                    {steps: "..", want: "dd"},
		"nothing after a write stands":    {steps: "..W..", want: "ddPPP"},
		"the first step writes":           {steps: "W..", want: "PPP"},
		"a hidden write is a write":       {steps: ".H.", want: "dPP"},
		"a failure is met for real":       {steps: ".F.", want: "dPP"},
		"it resumes after a streak":       {steps: "W.........", want: "PPPPPPPddd"},
		"a write ends the streak":         {steps: "W.....W....", want: "PPPPPPPPPPP"},
		"check mode writes nothing":       {steps: "W.W", want: "ddd", checkMode: true},
		"check mode predicts a failure":   {steps: "WF.", want: "dPP", checkMode: true},
		"no dry run of a certain write":   {steps: "CCC", want: "PPP"},
		"a forecast needs no streak":      {steps: "CnnCnn.", want: "PddPddP"},
		"check mode dry-runs every write": {steps: "CnC", want: "ddd", checkMode: true},
		"a long wait outdates a dry run":  {steps: ".L.", want: "ddP"},
		"and the rest are dry-run afresh": {steps: ".L..", want: "dddd"},
	} {
		attemptOf := func(step int, how string) attempt {
			outcome := reconcile.Outcome{Changed: c.steps[step] == 'W' || c.steps[step] == 'C'}
			done := attempt{note: how}
			switch c.steps[step] {
			case 'H':
				outcome.Before, outcome.After = &kube.Object{Object: map[string]any{"a": "1"}}, &kube.Object{Object: map[string]any{"a": "2"}}
			case 'F':
				done.err = errors.New("refused")
			}
			done.outcomes = []reconcile.Outcome{outcome}
			return done
		}
		ahead := &lookahead{
			steps: len(c.steps), checkMode: c.checkMode,
			dryRunFrom: func(int) func(int) attempt {
				return func(step int) attempt {
					assert.True(t, c.checkMode || c.steps[step] != 'C', name)
					return attemptOf(step, "d")
				}
			},
			forecast: func(step int) reconcile.Forecast {
				return map[byte]reconcile.Forecast{'n': reconcile.NoWrite, 'C': reconcile.WillWrite}[c.steps[step]]
			},
			follows: func(int) bool { return false },
			perform: func(step int) attempt { return attemptOf(step, "P") },
		}
		got := ""
		for step := range len(c.steps) {
			got += ahead.next(step).note
			if c.steps[step] == 'L' {
				ahead.discard()
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
