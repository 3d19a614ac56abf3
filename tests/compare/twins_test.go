package compare_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/internal/nested"
	"kubego/tests/cluster"
	"kubego/tests/harness"
)

type mode string

const (
	patchMode      mode = "patch"
	applyMode      mode = "apply"
	serverSideMode mode = "server-side"
)

var modes = []mode{patchMode, applyMode, serverSideMode}

const (
	lastApplied  = "kubectl.kubernetes.io/last-applied-configuration"
	fieldManager = "test"
)

// twins are two objects that get the same definitions: one from the k8s module, and one from kubectl.
type twins struct {
	name string
	mode mode
	// faults are those of kubectl to allow for.
	faults []kubectlFault
	// definition is the next to be written. It has no name.
	definition object

	// history has the earlier definitions and what others did, for a failure's message.
	history []string
	// complaints are what the latest write got wrong.
	complaints []string
	// refused says that the server took the latest definition from neither.
	refused bool
	// diverged says that the two may differ from here on, so that no further write can be compared.
	diverged bool
}

func (w *twins) kind() string      { return nested.Get[string](w.definition, "kind") }
func (w *twins) isCustom() bool    { return w.kind() == "Gadget" }
func (w *twins) ourName() string   { return w.name + "-ours" }
func (w *twins) theirName() string { return w.name + "-kubectl" }

func (w *twins) complain(format string, args ...any) {
	w.complaints, w.diverged = append(w.complaints, fmt.Sprintf(format, args...)), true
}

func (w *twins) report() string {
	return fmt.Sprintf("%s, %s:\n  %s\nafter:\n  %s", w.kind(), w.mode, strings.Join(w.complaints, "\n  "), strings.Join(w.history, "\n  "))
}

// write is one definition on its way to both twins.
type write struct {
	*twins
	// ourBefore and theirBefore are nil while there is no object.
	ourBefore, theirBefore object
	// forKubectl is the definition as the faults have corrected it.
	forKubectl object
	// twice has kubectl run a second time.
	twice bool
	// The entries of the module's three runs.
	check, real, again harness.Object
	// The object after the last two. The harness itself fails a test that writes in check mode.
	afterReal, afterAgain object
	kubectlErr            error
}

// runner writes to twins in one namespace.
type runner struct {
	t      *testing.T
	h      *harness.H
	client *dynamic.DynamicClient
}

func newRunner(t *testing.T) *runner {
	h := harness.New(t)
	// Not as the test's user, whose every request the harness parses after each run in check mode.
	config, err := clientcmd.BuildConfigFromFlags("", cluster.FromEnvironment().Kubeconfig)
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	return &runner{t, h, client}
}

func (r *runner) newTwins(name string, mode mode, definition object) *twins {
	w := &twins{name: r.h.Namespace + "-" + name, mode: mode, faults: kubectlFaults, definition: definition}
	r.t.Cleanup(func() {
		for _, name := range []string{w.ourName(), w.theirName()} {
			if err := r.collection(w).Delete(context.Background(), name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				require.NoError(r.t, err)
			}
		}
	})
	return w
}

func (r *runner) collection(w *twins) dynamic.ResourceInterface {
	return r.collectionIn(r.h.Namespace, w.definition)
}

func (r *runner) collectionIn(namespace string, definition object) dynamic.ResourceInterface {
	kind := schema.FromAPIVersionAndKind(nested.Get[string](definition, "apiVersion"), nested.Get[string](definition, "kind"))
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	if kind.Kind == "ValidatingWebhookConfiguration" {
		return r.client.Resource(resource)
	}
	return r.client.Resource(resource).Namespace(namespace)
}

func (r *runner) get(w *twins, name string) object { return r.getFrom(r.collection(w), name) }

// getFrom returns nil for a missing object.
func (r *runner) getFrom(collection dynamic.ResourceInterface, name string) object {
	live, err := collection.Get(r.t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(r.t, err)
	return deepCopy(live.Object)
}

// patchAsOthers patches both twins as another field manager, unless the patch does not fit them.
func (r *runner) patchAsOthers(w *twins, patchType types.PatchType, patch any) {
	options := metav1.PatchOptions{FieldManager: "others"}
	if _, err := r.collection(w).Patch(r.t.Context(), w.ourName(), patchType, []byte(toJSON(patch)), options); err != nil {
		return
	}
	w.history = append(w.history, "others: "+toJSON(patch))
	_, err := r.collection(w).Patch(r.t.Context(), w.theirName(), patchType, []byte(toJSON(patch)), options)
	require.NoError(r.t, err, w.report())
}

// writeAll gives twins of one mode their definitions, and leaves its complaints on each.
func (r *runner) writeAll(all []*twins) {
	if len(all) == 0 {
		return
	}
	var writes []*write
	for _, twins := range all {
		w := &write{twins: twins, ourBefore: r.get(twins, twins.ourName()), theirBefore: r.get(twins, twins.theirName()), forKubectl: deepCopy(twins.definition)}
		w.history = append(w.history, "definition: "+toJSON(w.definition))
		for _, fault := range w.faults {
			if fault.correct != nil {
				fault.correct(w)
			}
		}
		writes = append(writes, w)
	}
	r.runModule(writes, true, func(w *write, entry harness.Object) { w.check = entry })
	r.runModule(writes, false, func(w *write, entry harness.Object) { w.real, w.afterReal = entry, r.get(w.twins, w.ourName()) })
	r.runModule(writes, false, func(w *write, entry harness.Object) { w.again, w.afterAgain = entry, r.get(w.twins, w.ourName()) })
	r.runKubectl(writes)
	if again := slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return !w.twice }); len(again) > 0 {
		r.runKubectl(again)
	}
	for _, w := range writes {
		w.judgeResults()
		r.compareWithKubectl(w)
	}
}

func (r *runner) runModule(writes []*write, checkMode bool, record func(w *write, entry harness.Object)) {
	var definitions []any
	for _, w := range writes {
		definitions = append(definitions, nested.With(w.definition, w.ourName(), "metadata", "name"))
	}
	args := object{"namespace": r.h.Namespace, "definition": definitions, "continue_on_error": true, "_ansible_check_mode": checkMode, "apply": writes[0].mode != patchMode}
	if writes[0].mode == serverSideMode {
		args["server_side_apply"] = object{"field_manager": fieldManager, "force_conflicts": true}
	}
	result := r.h.Module("k8s", args)
	require.False(r.t, result.Failed(), result.Msg())
	for i, w := range writes {
		entry := result.Object
		if len(writes) > 1 {
			entry = result.Map(fmt.Sprint("result.results.", i))
		}
		record(w, entry)
	}
}

// runKubectl takes as many objects in one command as kubectl can, since it is slow to start.
func (r *runner) runKubectl(writes []*write) {
	var together []*write
	for _, w := range writes {
		switch {
		case w.mode != patchMode || w.theirBefore == nil:
			together = append(together, w)
		case w.isCustom():
			w.kubectlErr = r.kubectlPatch(w, "merge", w.forKubectl)
		default:
			w.kubectlErr = r.kubectlPatch(w, "strategic", w.forKubectl)
		}
	}
	if together != nil {
		r.kubectlFiles(together...)
	}
}

func (r *runner) kubectlPatch(w *write, patchType string, patch object) error {
	resource := strings.ToLower(w.kind())
	if group, version, grouped := strings.Cut(nested.Get[string](w.definition, "apiVersion"), "/"); grouped {
		resource += "." + version + "." + group
	}
	_, err := r.h.TryKubectl("", "patch", resource, w.theirName(), "--type", patchType, "--patch", toJSON(patch))
	return err
}

func (r *runner) kubectlFiles(writes ...*write) {
	var input strings.Builder
	for _, w := range writes {
		input.WriteString(toJSON(nested.With(w.forKubectl, w.theirName(), "metadata", "name")))
	}
	command := map[mode][]string{
		patchMode: {"create"}, applyMode: {"apply"}, serverSideMode: {"apply", "--server-side", "--force-conflicts", "--field-manager", fieldManager},
	}[writes[0].mode]
	written, err := r.h.TryKubectl(input.String(), append(command, "--validate=false", "--output=name", "--filename=-")...)
	for _, w := range writes {
		w.kubectlErr = nil
		if !strings.Contains(written, "/"+w.theirName()+"\n") {
			require.Error(r.t, err)
			w.kubectlErr = err
		}
	}
}

func failure(entry harness.Object) string { return entry.Text("error.msg") }

// judgeResults holds the module's three runs to what happened to its object.
func (w *write) judgeResults() {
	changed := differences("", stored(w.ourBefore), stored(w.afterReal))
	if w.real.Get("changed") != (changed != nil) {
		w.complain("changed is %v, and the object's changes are %q", w.real.Get("changed"), changed)
	}
	if w.check.Get("changed") != w.real.Get("changed") || (failure(w.check) == "") != (failure(w.real) == "") {
		w.complain("check mode has changed=%v %s, and the real run changed=%v %s", w.check.Get("changed"), failure(w.check), w.real.Get("changed"), failure(w.real))
	} else if wrong := differences("", w.predictable(w.check.Map("result")), w.predictable(w.afterReal)); wrong != nil && failure(w.real) == "" {
		w.complain("check mode's result and the real one differ in %q", wrong)
	}
	if written := differences("", stored(w.afterReal), stored(w.afterAgain)); written != nil || w.again.Get("changed") != false || failure(w.real) == "" && failure(w.again) != "" {
		w.complain("the second run has changed=%v %s, and wrote %q", w.again.Get("changed"), failure(w.again), written)
	}
	for _, warning := range w.real.Strings("warnings") {
		if strings.Contains(warning, "did not store") || strings.Contains(warning, "server ignored") {
			w.complain("it warns: %s", warning)
		}
	}
}

// predictable is what one dry run can show of an object. Only a second server-side apply brings back
// an empty dictionary or list whose last field the first has removed.
func (w *write) predictable(live object) any {
	if w.mode == serverSideMode {
		return withoutEmpty(content(live))
	}
	return content(live)
}

func withoutEmpty(value any) any {
	switch value := value.(type) {
	case object:
		maps.DeleteFunc(value, func(_ string, inner any) bool { return withoutEmpty(inner) == nil })
		if len(value) == 0 {
			return nil
		}
	case []any:
		for _, item := range value {
			withoutEmpty(item)
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}

func (r *runner) compareWithKubectl(w *write) {
	for _, fault := range w.faults {
		if fault.retry != nil && w.kubectlErr != nil && failure(w.real) == "" {
			fault.retry(r, w)
		}
	}
	if (failure(w.real) == "") != (w.kubectlErr == nil) {
		w.complain("only one is refused. Ours: %s. Kubectl's: %v", failure(w.real), w.kubectlErr)
		return
	}
	w.refused = w.kubectlErr != nil
	if w.refused {
		if w.real.Get("changed") != false {
			w.complain("it was refused, and yet changed")
		}
		return
	}
	ours, theirs := content(w.afterReal), content(r.get(w.twins, w.theirName()))
	for _, fault := range w.faults {
		if fault.amend != nil {
			fault.amend(w, theirs)
		}
	}
	// Kubectl records the corrected definition, so only ours can be held to the real one.
	if different := differences("", withoutLastApplied(ours), withoutLastApplied(theirs)); different != nil {
		w.complain("our object and kubectl's differ in %q", different)
	}
	if recorded := nested.Get[string](ours, "metadata", "annotations", lastApplied); (recorded != "") != (w.mode == applyMode) {
		w.complain("the last-applied annotation is %q", recorded)
	}
}

// stored is an object without what controllers and the clock change. The server raises the
// generation of some kinds for any write that has an empty list or dictionary.
func stored(live object) object {
	if live == nil {
		return nil
	}
	owners := object{}
	for _, entry := range nested.Maps(live, "metadata", "managedFields") {
		// The server makes up before-first-apply for an object that has no manager.
		if entry["subresource"] == nil && entry["manager"] != "before-first-apply" {
			owners[fmt.Sprint(entry["manager"], " ", entry["operation"])] = entry["fieldsV1"]
		}
	}
	live = nested.With(live, owners, "metadata", "managedFields")
	delete(live, "status")
	delete(nested.Map(live, "metadata"), "resourceVersion")
	delete(nested.Map(live, "metadata"), "generation")
	return live
}

// content is an object without what tells it from its twin, or from a dry run's answer.
func content(live object) object {
	if len(live) == 0 {
		return nil
	}
	name, uid := nested.Get[string](live, "metadata", "name"), nested.Get[string](live, "metadata", "uid")
	live = fromJSON(strings.NewReplacer(name, "(name)", uid, "(uid)").Replace(toJSON(live)))
	delete(live, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "creationTimestamp"} {
		delete(nested.Map(live, "metadata"), field)
	}
	delete(nested.Map(live, "metadata", "annotations"), "deprecated.daemonset.template.generation")
	if spec := nested.Map(live, "spec"); live["kind"] == "Service" {
		delete(spec, "clusterIP")
		delete(spec, "clusterIPs")
		for _, port := range nested.Maps(spec, "ports") {
			port["nodePort"] = port["nodePort"] != nil
		}
	}
	return live
}

func withoutLastApplied(live object) object {
	live = nested.Without(live, "metadata", "annotations", lastApplied)
	if len(nested.Map(live, "metadata", "annotations")) == 0 {
		return nested.Without(live, "metadata", "annotations")
	}
	return live
}

// differences names each field that two values have differently.
func differences(path string, a, b any) (found []string) {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	if mapA, mapB := nested.Map(a), nested.Map(b); mapA != nil && mapB != nil {
		both := maps.Clone(mapA)
		maps.Copy(both, mapB)
		for _, field := range slices.Sorted(maps.Keys(both)) {
			_, inA := mapA[field]
			if _, inB := mapB[field]; inA != inB && both[field] == nil {
				found = append(found, fmt.Sprintf("%s.%s: null in the first: %t, in the second: %t", path, field, inA, inB))
			}
			found = append(found, differences(path+"."+field, mapA[field], mapB[field])...)
		}
		return found
	}
	if listA, listB := nested.Get[[]any](a), nested.Get[[]any](b); len(listA) > 0 && len(listA) == len(listB) {
		for i := range listA {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), listA[i], listB[i])...)
		}
		return found
	}
	return []string{strings.ReplaceAll(fmt.Sprintf("%s: %s against %s", path, toJSON(a), toJSON(b)), `"`, "'")}
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func fromJSON(text string) (value object) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

// deepCopy also makes every number a float64, so that all objects here compare.
func deepCopy(value object) object { return fromJSON(toJSON(value)) }
