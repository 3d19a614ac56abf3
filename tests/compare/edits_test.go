package compare_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/types"

	"kubego/tests/harness"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the random tests")
	seedCount = flag.Uint64("seeds", 1, "how many seeds they take")
	rounds    = flag.Int("rounds", 2, "how many times TestRandomEdits edits each object; TestRandomReleases takes four steps for each")
)

// kind is an entry of testdata/kinds.yml.
type kind struct {
	Object yaml.Node
	Others []object
}

// readKinds also installs the custom one.
func readKinds(t *testing.T) []kind {
	text, err := os.ReadFile("testdata/kinds.yml")
	require.NoError(t, err)
	var file struct{ Kinds []kind }
	require.NoError(t, yaml.Unmarshal([]byte(installGadgets(t).Replace(string(text))), &file))
	return file.Kinds
}

// installGadgets adds the custom resource, and returns what puts its API group into a text.
func installGadgets(t *testing.T) *strings.Replacer {
	h := harness.Serial(t)
	group := strings.NewReplacer("(group)", h.Namespace+".example.com")
	crd, err := os.ReadFile("testdata/gadgets.yml")
	require.NoError(t, err)
	h.Apply(group.Replace(string(crd)))
	t.Cleanup(func() { h.Kubectl("delete", "crd", group.Replace("gadgets.(group)"), "--wait=false") })
	h.AwaitCRD(group.Replace("gadgets.(group)"))
	require.Eventually(t, func() bool {
		_, err := h.TryKubectl("", "get", "--raw", group.Replace("/openapi/v3/apis/(group)/v1"))
		return err == nil
	}, time.Minute, 50*time.Millisecond, "its schema is not published")
	return group
}

// tally counts what the seeds did.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (c *tally) add(names ...string) {
	c.Lock()
	defer c.Unlock()
	for _, name := range names {
		c.counts[name]++
	}
}

// TestRandomEdits gives the same random definitions to the k8s module and to kubectl. Their objects must
// agree, changed must be true exactly when ours changed, check mode must predict it, and a second run be ok.
func TestRandomEdits(t *testing.T) {
	kinds := readKinds(t)
	done := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		t.Log(done.counts)
		assert.Less(t, 4*done.counts["refused"], done.counts["writes"], "definitions that the server refuses prove little")
	})
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := newRunner(t)
			for i, mode := range modes {
				var editors []*editor
				for j, kind := range kinds {
					random := rand.New(rand.NewPCG(seed, uint64(i*len(kinds)+j)))
					template := newNode(&kind.Object, random)
					twins := r.newTwins(fmt.Sprint(i, "-", j), mode, template.render().(object))
					editors = append(editors, &editor{twins: twins, others: kind.Others, random: random, accepted: template})
				}
				editInRounds(r, editors, done)
			}
		})
	}
}

// editor makes the random definitions of one pair of twins.
type editor struct {
	*twins
	others []object
	random *rand.Rand
	// accepted is what the next edits start from, and tried is what they made of it.
	accepted, tried *node
}

func editInRounds(r *runner, editors []*editor, done *tally) {
	for round := range 1 + *rounds {
		var all []*twins
		for _, e := range editors {
			e.tried = e.accepted.clone()
			if round > 0 {
				e.letOthersWrite(r)
				// With no edit, the same definition must undo what others did to its fields.
				for range e.random.IntN(5) {
					done.add("edits", e.tried.edit(e.random))
				}
			}
			e.definition = deepCopy(e.tried.render().(object))
			all = append(all, e.twins)
		}
		r.writeAll(all)
		for _, e := range editors {
			done.add("writes")
			if e.complaints != nil {
				r.t.Error(e.report())
			}
			if e.refused {
				done.add("refused")
			} else {
				e.accepted = e.tried
			}
		}
		editors = slices.DeleteFunc(editors, func(e *editor) bool { return e.diverged })
	}
}

func (e *editor) letOthersWrite(r *runner) {
	switch draw := e.random.IntN(6); {
	case draw == 0:
		r.patchAsOthers(e.twins, types.MergePatchType, object{"metadata": object{"labels": object{"theirs": "x"}, "annotations": object{"theirs": "x", "one": "drifted"}}})
	case draw < 3 && e.others != nil:
		r.patchAsOthers(e.twins, types.JSONPatchType, []any{e.others[e.random.IntN(len(e.others))]})
	}
}

// TestKubectlFaults keeps the list short: without its entry, each example must set us and kubectl apart.
func TestKubectlFaults(t *testing.T) {
	t.Parallel()
	group := installGadgets(t)
	t.Run("examples", func(t *testing.T) {
		r := newRunner(t)
		parse := func(e example, text string) object {
			fields := object{"metadata": object{}}
			require.NoError(t, yaml.Unmarshal([]byte(text), &fields))
			fields["apiVersion"], fields["kind"], _ = strings.Cut(group.Replace(e.kind), " ")
			return deepCopy(fields)
		}
		for _, mode := range modes {
			faultOf := map[*twins]kubectlFault{}
			var all []*twins
			for i, fault := range kubectlFaults {
				if fault.example.mode != mode {
					continue
				}
				with := r.newTwins(fmt.Sprint(i, "-with"), mode, parse(fault.example, fault.example.first))
				without := r.newTwins(fmt.Sprint(i, "-without"), mode, with.definition)
				without.faults = slices.Delete(slices.Clone(kubectlFaults), i, i+1)
				all, faultOf[with], faultOf[without] = append(all, with, without), fault, fault
			}
			r.writeAll(all)
			for _, w := range all {
				require.Empty(t, w.complaints, w.report())
				example := faultOf[w].example
				if example.others != "" {
					r.patchAsOthers(w, types.MergePatchType, parse(example, example.others))
				}
				w.definition = parse(example, example.second)
			}
			r.writeAll(all)
			for pair := range slices.Chunk(all, 2) {
				fault := faultOf[pair[0]]
				assert.Empty(t, pair[0].complaints, pair[0].report())
				assert.False(t, pair[0].refused, fault.name)
				assert.NotEmpty(t, pair[1].complaints, "kubectl no longer has the fault %q: %s", fault.name, fault.reason)
			}
		}
	})
}
