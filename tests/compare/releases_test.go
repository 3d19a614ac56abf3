package compare_test

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/tests/harness"
)

type releaseMode string

const (
	clientSideReleases releaseMode = "helm3"
	serverSideReleases releaseMode = "helm4"
	// sharedReleases has the modules and both programs take turns on our release.
	sharedReleases releaseMode = "turns"
)

// TestRandomReleases takes the same random steps on one release by our modules and on its twin by the helm program. Their
// objects and histories must agree, our list of changes must be true, check mode must predict it, and a second run be ok.
func TestRandomReleases(t *testing.T) {
	kinds := readKinds(t)
	done := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		t.Log(done.counts)
		assert.Less(t, 3*done.counts["refused"], done.counts["steps"], "steps that are refused prove little")
	})
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		for i, mode := range []releaseMode{clientSideReleases, serverSideReleases, sharedReleases} {
			t.Run(fmt.Sprint("seed=", seed, ",", mode), func(t *testing.T) {
				r := newReleases(t, mode, rand.New(rand.NewPCG(seed, uint64(i))), done)
				r.drawChart(kinds)
				for range 4 * *rounds {
					r.take(r.drawStep())
				}
			})
		}
	}
}

// releases are twins of one name in two namespaces.
type releases struct {
	*runner
	mode         releaseMode
	random       *rand.Rand
	done         *tally
	ours, theirs string
	objects      []*chartObject
	// notes say what was done so far.
	notes []note
}

// note is about one object, or if that is nil about the release.
type note struct {
	object *chartObject
	text   string
}

func newReleases(t *testing.T, mode releaseMode, random *rand.Rand, done *tally) *releases {
	r := &releases{runner: newRunner(t), mode: mode, random: random, done: done}
	r.ours, r.theirs = r.h.Namespace, r.h.Namespace+"-twin"
	r.h.Env["HELM_MAX_HISTORY"] = "0"
	namespaces := r.collectionIn("", object{"apiVersion": "v1", "kind": "Namespace"})
	_, err := namespaces.Create(t.Context(), &unstructured.Unstructured{Object: object{"metadata": object{"name": r.theirs}}}, metav1.CreateOptions{})
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, o := range r.objects {
			r.deleteByHand(o)
		}
		require.NoError(t, namespaces.Delete(context.Background(), r.theirs, metav1.DeleteOptions{}))
	})
	return r
}

func (r *releases) note(o *chartObject, format string, args ...any) {
	r.notes = append(r.notes, note{o, fmt.Sprintf(format, args...)})
}

// complain fails the test with the steps that bear on the object, or for nil with all.
func (r *releases) complain(o *chartObject, format string, args ...any) {
	var steps []string
	for _, n := range r.notes {
		if n.object == nil {
			steps = append(steps, n.text)
		} else if o == nil || o == n.object {
			steps = append(steps, fmt.Sprint("  ", n.object, ", ", n.text))
		}
	}
	r.t.Errorf("%s: %s\nafter:\n  %s", r.t.Name(), fmt.Sprintf(format, args...), strings.Join(steps, "\n  "))
}

func (r *releases) deleteByHand(o *chartObject) {
	r.note(o, "by hand: deleted")
	for _, namespace := range []string{r.ours, r.theirs} {
		options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
		if err := r.collectionIn(namespace, o.identity).Delete(context.Background(), o.nameIn(namespace), options); !apierrors.IsNotFound(err) {
			require.NoError(r.t, err)
		}
	}
}

// state is a release's records, oldest first, and its live objects, which are nil where missing.
type state struct {
	records []record
	live    map[*chartObject]object
}

// record is a revision as Helm stores it.
type record struct {
	Version     int
	Info        struct{ Status string }
	Config      object
	ApplyMethod string `json:"apply_method"`
}

// definition is nil for an object that the revision lacks.
func (r record) definition(o *chartObject) object {
	if text := nested.Get[string](r.Config, "objects", o.id); text != "" {
		return fromJSON(text)
	}
	return nil
}

func (s state) newest() record {
	if len(s.records) == 0 {
		return record{}
	}
	return s.records[len(s.records)-1]
}

// base is the revision that an upgrade starts from. An install has none.
func (s state) base() record {
	newest := s.newest()
	if newest.Info.Status == "uninstalled" {
		return record{}
	} else if i := slices.IndexFunc(s.records, func(r record) bool { return r.Info.Status == "deployed" }); i >= 0 {
		return s.records[i]
	}
	return newest
}

func (s state) history() (statuses []string) {
	for _, record := range s.records {
		statuses = append(statuses, fmt.Sprint(record.Version, " ", record.Info.Status))
	}
	return statuses
}

func (r *releases) read(namespace string) state {
	s := state{records: r.records(namespace), live: map[*chartObject]object{}}
	for _, o := range r.objects {
		// A controller adds a claim's finalizer, and removes it after a deletion.
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			s.live[o] = r.getFrom(r.collectionIn(namespace, o.identity), o.nameIn(namespace))
			metadata := nested.Map(s.live[o], "metadata")
			if metadata == nil || metadata["deletionTimestamp"] == nil && (o.kind() != "PersistentVolumeClaim" || metadata["finalizers"] != nil) {
				break
			}
			require.True(r.t, time.Now().Before(deadline), "%s has not settled", o)
		}
	}
	return s
}

func (r *releases) records(namespace string) (records []record) {
	secrets, err := r.collectionIn(namespace, object{"apiVersion": "v1", "kind": "Secret"}).List(r.t.Context(), metav1.ListOptions{LabelSelector: "owner=helm"})
	require.NoError(r.t, err)
	for _, secret := range secrets.Items {
		encoded := strings.NewReader(nested.Get[string](secret.Object, "data", "release"))
		text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, encoded)))
		require.NoError(r.t, err)
		var one record
		require.NoError(r.t, json.NewDecoder(text).Decode(&one))
		records = append(records, one)
	}
	slices.SortFunc(records, func(a, b record) int { return a.Version - b.Version })
	return records
}

type verb string

const (
	upgrade   verb = "upgrade"
	rollback  verb = "rollback"
	uninstall verb = "uninstall"
)

// step is one command for both releases, and what came of it.
type step struct {
	verb verb
	// target is the revision that a rollback returns to. Of an upgrade's, only the values are set.
	target                                         record
	force, serverSide, forceConflicts, keepHistory bool
	// byProgram has the twin's program write to our release too.
	byProgram bool

	ourBefore, ourAfter, theirBefore, theirAfter state
	// spared were deleted from the twin, so that its program could go on.
	spared []*chartObject
	// ourError and theirError are empty unless the step was refused.
	ourError, theirError string
}

// drawStep also makes the edits that come before the step.
func (r *releases) drawStep() *step {
	now := r.read(r.ours)
	for range r.random.IntN(4) {
		r.editByHand(pick(r.random, r.objects))
	}
	s := &step{verb: upgrade, serverSide: r.mode == serverSideReleases, forceConflicts: !r.oneIn(4)}
	if r.mode == sharedReleases {
		s.serverSide, s.byProgram = r.oneIn(2), r.oneIn(2)
	}
	good := slices.DeleteFunc(slices.Clone(now.records), func(record record) bool { return record.Info.Status == "failed" })
	switch draw := r.random.IntN(20); {
	case draw < 5 && len(now.records) > 1 && len(good) > 0:
		s.verb, s.target, s.forceConflicts = rollback, pick(r.random, good), true
		if !s.byProgram {
			s.serverSide = s.target.ApplyMethod == "ssa"
		}
	case draw >= 18 && len(now.records) > 0 && now.newest().Info.Status != "uninstalled":
		// Older releases of Helm 3 would leave the revision before a failed one as deployed.
		// And `helm upgrade --install` takes revision 9 for newer than 10, so it would miss that the release is uninstalled.
		s.verb, s.keepHistory = uninstall, r.oneIn(2) && now.newest().Info.Status == "deployed" && now.newest().Version < 10
	default:
		if len(now.records) > 0 && !r.oneIn(10) {
			r.editChart()
		}
		s.target.Config, s.force = r.values(r.ours), !s.serverSide && r.oneIn(6)
	}
	for _, o := range r.objects {
		was, is := now.newest().definition(o), s.target.definition(o)
		if o.hook == nil && was != nil && is == nil && !s.byProgram && r.oneIn(6) {
			r.patchByHand(o, types.MergePatchType, object{"metadata": object{"annotations": object{releaseName: "another"}}})
		}
		if s.verb == upgrade && toJSON(was) != toJSON(is) {
			r.note(o, "in the chart: %s", toJSON(is))
		}
	}
	return s
}

func (r *releases) take(s *step) {
	r.avoidDifferences(s)
	s.ourBefore, s.theirBefore = r.read(r.ours), r.read(r.theirs)
	program, args := r.command(s, "NAMESPACE")
	r.note(nil, "%s %s (on ours by the program: %t), at %q", program, strings.Join(args, " "), s.byProgram, s.ourBefore.history())
	r.done.add("steps", string(s.verb))
	if s.byProgram {
		s.ourError, s.ourAfter = r.runProgram(s, r.ours), r.read(r.ours)
	} else {
		r.runAndJudgeModule(s)
		r.prepareTwin(s)
	}
	if !r.skipsTwin(s) {
		s.theirError = r.runProgram(s, r.theirs)
	}
	s.theirAfter = r.read(r.theirs)
	r.compareWithHelm(s)
	if s.ourError != "" {
		r.note(nil, "refused: %s", s.ourError)
		r.done.add("refused")
	}
	for _, o := range r.objects {
		if s.ourError == "" {
			o.accepted = o.tried
		}
		o.tried = o.accepted
		// These would fail step after step.
		if isAnothers(s.ourAfter.live[o]) || o.hook != nil && s.ourError != "" {
			r.deleteByHand(o)
		}
	}
}

func isAnothers(live object) bool {
	return nested.Get[string](live, "metadata", "annotations", releaseName) == "another"
}

func (r *releases) chart() string {
	return filepath.Join(r.h.Checkout, "tests", "compare", "testdata", "chart")
}

// command names the program by its set of tools.
func (r *releases) command(s *step, namespace string) (program string, args []string) {
	program, args = "helm3", []string{string(s.verb), "app", "--namespace", namespace}
	switch s.verb {
	case upgrade:
		args = append(args, "--install", "--values=values.json", fmt.Sprint("--force=", s.force))
	case rollback:
		args = append(args, fmt.Sprint(s.target.Version))
	case uninstall:
		args = append(args, fmt.Sprint("--keep-history=", s.keepHistory))
	}
	if s.serverSide {
		program, args = "helm4", slices.DeleteFunc(args, func(arg string) bool { return arg == "--force=false" })
		if s.verb != uninstall {
			args = append(args, "--server-side=true", fmt.Sprint("--force-conflicts=", s.forceConflicts))
		}
	}
	return program, args
}

// runProgram returns its error, if it fails.
func (r *releases) runProgram(s *step, namespace string) string {
	program, args := r.command(s, namespace)
	if s.verb == upgrade {
		r.h.WriteFile("values.json", toJSON(r.values(namespace)))
		args = append(args, r.chart())
	}
	if run := r.h.Command(r.h.Tool(program, "helm"), args...); run.Code != 0 {
		return fmt.Sprint("exit code ", run.Code, ": ", run.Stderr)
	}
	return ""
}

func (r *releases) runModule(s *step, checkMode bool) *harness.Result {
	module, args := "helm", object{
		"name": "app", "namespace": r.ours, "_ansible_check_mode": checkMode,
		"_kubego": base64.StdEncoding.EncodeToString([]byte(`{"changes": "fields"}`)),
	}
	switch s.verb {
	case upgrade:
		args["chart_ref"], args["values"] = r.chart(), s.target.Config
		if s.serverSide {
			args["server_side"], args["force_conflicts"] = "true", s.forceConflicts
		} else {
			args["force"] = s.force
		}
	case rollback:
		module, args["revision"] = "helm_rollback", s.target.Version
	case uninstall:
		args["state"], args["purge"] = "absent", !s.keepHistory
	}
	return r.h.Module(module, args)
}
