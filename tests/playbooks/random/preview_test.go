// Package random draws playbooks and holds their plans to their runs. See docs/testing.md.
package random

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 4, "how many seeds to take")
	rounds    = flag.Int("rounds", 2, "how many playbooks each seed draws, one after another")
	readOnly  = flag.Bool("read-only", false, "whether to preview with KUBEGO_READ_ONLY")
)

// seedsInARun share one ansible-playbook.
const seedsInARun = 8

func TestRandomPlaybooks(t *testing.T) { previewAndRun(t, *firstSeed, *seedCount) }

func TestMoreRandomPlaybooks(t *testing.T) { previewAndRun(t, *firstSeed+*seedCount, seedsInARun) }

// previewAndRun holds each playbook's plan to the list of its run, and that to the audit log and the cluster.
func previewAndRun(t *testing.T, first, count uint64) {
	t.Parallel()
	done := &tally{incomplete: map[string]int{}, modules: map[string]int{}}
	t.Cleanup(func() {
		t.Logf("%d playbooks, %d with an incomplete plan: %v. Changes by module: %v", done.playbooks, done.incompletes, done.incomplete, done.modules)
		assert.LessOrEqual(t, 3*done.incompletes, done.playbooks, "incomplete plans prove little")
	})
	eachRound(t, first, count, func(t *testing.T, h *harness.H, _ []*drawer, playbooks []*playbook) {
		previews, _ := run(t, h, playbooks, map[string]string{"KUBEGO_READ_ONLY": fmt.Sprint(*readOnly)}, "--check")
		reals, _ := run(t, h, playbooks, nil)
		for i, p := range playbooks {
			done.add(previews[i], reals[i])
			for _, r := range previews[i].Reasons {
				require.NotNil(t, r.Task, r.Message)
				t.Log("incomplete:", r.Message, previews[i].warnings[r.Task.Name])
			}
			for task, message := range reals[i].failures {
				t.Log(task, " failed: ", message)
			}
			p.complain(t, judge(p.site, previews[i], reals[i]))
		}
	})
}

// eachRound makes a site for each seed. For each round it draws their playbooks, makes the edits by hand, and calls try.
func eachRound(t *testing.T, first, count uint64, try func(*testing.T, *harness.H, []*drawer, []*playbook)) {
	for from, end := first, first+count; from < end; from += seedsInARun {
		to := min(from+seedsInARun, end)
		t.Run(fmt.Sprintf("seeds %d to %d", from, to-1), func(t *testing.T) {
			h := harness.Serial(t)
			repository := serveChart(t, h)
			var drawers []*drawer
			for seed := from; seed < to; seed++ {
				drawers = append(drawers, newSite(t, h, seed, repository))
			}
			for range *rounds {
				var playbooks []*playbook
				for _, d := range drawers {
					p := d.playbook()
					p.site.edit(p.edits...)
					playbooks = append(playbooks, p)
				}
				try(t, h, drawers, playbooks)
			}
		})
	}
}

// complain fails the test with the playbook, if there are faults.
func (p *playbook) complain(t *testing.T, faults []string) {
	t.Helper()
	if len(faults) == 0 {
		return
	}
	told := slices.Clone(faults)
	for _, e := range p.edits {
		told = append(told, "by hand: "+e.String())
	}
	for i, task := range p.tasks {
		told = append(told, fmt.Sprint(i+1, " ", task.module, " ", harness.Object(task.args).JSON(), " ", harness.Object(task.keywords).JSON()))
	}
	short := strings.NewReplacer(strings.TrimSuffix(p.site.home, "home"), "", p.site.chart, "app", " null\n", "\n", `"`, "")
	t.Errorf("%s:\n%s", p.name, short.Replace(strings.Join(told, "\n")+"\n"))
}

type tally struct {
	playbooks, incompletes int
	// incomplete counts plans by their first reason, and modules the changes that each made.
	incomplete, modules map[string]int
}

func (c *tally) add(preview, real outcome) {
	c.playbooks++
	if len(preview.Reasons) > 0 {
		c.incompletes++
		c.incomplete[preview.Reasons[0].Reason]++
	}
	for _, change := range real.Changes {
		for _, task := range change.Tasks {
			c.modules[task.Name[strings.LastIndex(task.Name, " ")+1:]]++
		}
	}
}
