package compare_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"kubego/internal/nested"
)

// kubectlFault is a case in which kubectl is the one that is wrong. None excuses a difference: each
// says how to get the right object from kubectl, and ours must then equal that.
type kubectlFault struct {
	name, reason string
	// correct edits what kubectl is given.
	correct func(w *write)
	// retry is another way for kubectl, after the server refused its write and took ours.
	retry func(r *runner, w *write)
	// amend edits the object that kubectl made.
	amend func(w *write, theirs object)
	// example must show the fault.
	example example
}

// example is two definitions of a kind, with a merge patch by someone else between them.
type example struct {
	mode                        mode
	kind, first, others, second string
}

// kubectlFaults take effect in this order.
var kubectlFaults = []kubectlFault{
	{
		name:    "repeated merge key",
		reason:  "A strategic merge patch edits, deletes or moves the wrong one of two items that share a key.",
		correct: makeKeysUnique, amend: restoreKeys,
		example: example{applyMode, "v1 Service", `spec: {ports: [{name: dns, port: 53, protocol: UDP}]}`, "",
			`spec: {ports: [{name: dns, port: 53, protocol: UDP}, {name: dns-tcp, port: 53, protocol: TCP}]}`},
	},
	{
		name:    "stringData",
		reason:  "The server moves it into data, so an apply never removes a key that is dropped from it.",
		correct: encodeStringData,
		example: example{applyMode, "v1 Secret", `stringData: {a: a, b: b}`, "", `stringData: {a: a}`},
	},
	{
		name:    "bare labels",
		reason:  "A template whose loop yields nothing leaves `labels:` or `annotations:`, which removes everyone else's too.",
		correct: dropBareMetadata,
		example: example{patchMode, "v1 ConfigMap", `{}`, `metadata: {labels: {theirs: a}}`, `metadata: {labels: null}`},
	},
	{
		name:    "last label dropped",
		reason:  "An apply that drops its last label or annotation removes everyone else's too.",
		correct: keepOthersMetadata,
		example: example{applyMode, "v1 ConfigMap", `metadata: {labels: {mine: a}}`, `metadata: {labels: {theirs: a}}`, `{}`},
	},
	{
		name:    "null in a typed field",
		reason:  `Where there is nothing to remove, the server stores "" or 0 for it, and the next run removes that.`,
		correct: dropIdleNulls, amend: removeNullAnnotations,
		example: example{serverSideMode, "v1 ConfigMap", `data: {a: a, b: b}`, "", `data: {a: a, b: null}`},
	},
	{
		name:    "null in a free-form field",
		reason:  "It is data, which a merge patch cannot carry.",
		amend:   storeNulls,
		example: example{applyMode, "(group)/v1 Gadget", `spec: {free: a}`, "", `spec: {free: null}`},
	},
	{
		name:    "fields that exclude each other",
		reason:  "A merge keeps the old field beside the new one, and the server refuses both together.",
		correct: removeExcluded, retry: patchExcludedFirst,
		example: example{patchMode, "policy/v1 PodDisruptionBudget", `spec: {minAvailable: 1}`, "", `spec: {maxUnavailable: 1}`},
	},
	{
		name:    "emptied list or dictionary",
		reason:  "A server-side apply that removes its last item or field removes it too, and the next one puts it back.",
		correct: applyTwice,
		example: example{serverSideMode, "(group)/v1 Gadget", `spec: {typed: {count: 1, ports: [{name: a}]}}`, "",
			`spec: {typed: {count: 1, ports: []}}`},
	},
	{
		name:    "renumbered port",
		reason:  "A strategic merge patch keeps the old number too, and the server refuses two ports of one name.",
		retry:   mergePatchPorts,
		example: example{patchMode, "v1 Service", `spec: {ports: [{name: web, port: 80}]}`, "", `spec: {ports: [{name: web, port: 81}]}`},
	},
}

// place is a dictionary of a definition, beside the one that a strategic merge would merge it into.
type place struct {
	// path has the names of the fields that lead here, each after a dot.
	path       string
	own, other object
}

func (p place) is(fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return strings.HasSuffix(p.path, "."+field) })
}

// eachPlace takes merge keys from Kubernetes' Go types, and so shares no table with the module.
func eachPlace(own, other object, visit func(place)) {
	var meta strategicpatch.LookupPatchMeta
	if typed, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(nested.Get[string](own, "apiVersion"), nested.Get[string](own, "kind"))); err == nil {
		meta, _ = strategicpatch.NewPatchMetaFromStruct(typed)
	}
	place{own: own, other: other}.walk(meta, visit)
}

func (p place) walk(meta strategicpatch.LookupPatchMeta, visit func(place)) {
	visit(p)
	for field, value := range p.own {
		var inner strategicpatch.LookupPatchMeta
		var rules strategicpatch.PatchMeta
		if fields := nested.Map(value); fields != nil {
			if meta != nil {
				inner, rules, _ = meta.LookupPatchMetadataForStruct(field)
			}
			next := place{path: p.path + "." + field, own: fields}
			if !slices.Contains(rules.GetPatchStrategies(), "replace") {
				next.other = nested.Map(p.other, field)
			}
			next.walk(inner, visit)
		}
		for _, item := range nested.Maps(value) {
			if meta != nil {
				inner, rules, _ = meta.LookupPatchMetadataForSlice(field)
			}
			next := place{path: p.path + "." + field, own: item}
			for _, other := range nested.Maps(p.other, field) {
				if key := rules.GetPatchMergeKey(); key != "" && other[key] == item[key] {
					next.other = other
				}
			}
			next.walk(inner, visit)
		}
	}
}

// originalKeys undoes makeKeysUnique in the JSON of an object.
var originalKeys = strings.NewReplacer(`"A_AGAIN"`, `"A"`, `"192.0.2.101"`, `"192.0.2.1"`, `"zone-again"`, `"zone"`, ":10053", ":53")

// makeKeysUnique gives kubectl another key for the second of two items, which it then merges rightly.
func makeKeysUnique(w *write) {
	if w.mode == serverSideMode || w.isCustom() {
		return
	}
	eachPlace(w.forKubectl, w.theirBefore, func(p place) {
		for _, port := range nested.Maps(p.own, "ports") {
			for _, key := range []string{"port", "containerPort"} {
				if port[key] == 53.0 && port["protocol"] == "UDP" {
					port[key] = 10053.0
				}
			}
		}
		for _, constraint := range nested.Maps(p.own, "topologySpreadConstraints") {
			if constraint["whenUnsatisfiable"] == "ScheduleAnyway" {
				constraint["topologyKey"] = "zone-again"
			}
		}
		if aliases := having(p.own["hostAliases"], "ip", "192.0.2.1"); len(aliases) == 2 {
			aliases[1]["ip"] = "192.0.2.101"
		}
		switch variables := having(p.own["env"], "name", "A"); {
		case len(variables) == 2:
			variables[1]["name"] = "A_AGAIN"
		case len(variables) == 1 && w.mode == patchMode && having(p.other["env"], "name", "A_AGAIN") != nil:
			// The last value of a variable counts, so a second one would undo the patch.
			p.own["env"] = append(p.own["env"].([]any), object{"name": "A_AGAIN", "$patch": "delete"})
		}
	})
}

func having(list any, field, value string) (found []object) {
	for _, item := range nested.Maps(list) {
		if item[field] == value {
			found = append(found, item)
		}
	}
	return found
}

// restoreKeys also leaves it to us where the items of others go in such a list, as long as they keep
// their order and ours keep theirs. Where the library puts them depends on what else the patch deletes.
func restoreKeys(w *write, theirs object) {
	placeLeftoverAlias(w, theirs)
	maps.Copy(theirs, fromJSON(originalKeys.Replace(toJSON(theirs))))
	if both := toJSON([]object{w.forKubectl, w.theirBefore}); both == originalKeys.Replace(both) {
		return
	}
	split := func(list any) (byOwner [2][]object) {
		for _, item := range nested.Maps(list) {
			owner := 0
			if strings.HasPrefix(strings.ToLower(nested.Get[string](item, "name")), "theirs") {
				owner = 1
			}
			byOwner[owner] = append(byOwner[owner], item)
		}
		return byOwner
	}
	eachPlace(theirs, content(w.afterReal), func(p place) {
		for _, field := range []string{"env", "ports"} {
			if !reflect.DeepEqual(p.own[field], p.other[field]) && reflect.DeepEqual(split(p.own[field]), split(p.other[field])) {
				p.own[field], w.diverged = p.other[field], true
			}
		}
	})
}

// placeLeftoverAlias moves a second host alias that the definition no longer has to where our object
// has its second. Kubectl, which sees two keys, might put it ahead of the first.
func placeLeftoverAlias(w *write, theirs object) {
	spec := nested.Map(theirs, "spec", "template", "spec")
	aliases := nested.Get[[]any](spec, "hostAliases")
	from := slices.IndexFunc(aliases, func(alias any) bool { return nested.Map(alias)["ip"] == "192.0.2.101" })
	to := -1
	for i, alias := range nested.Maps(w.afterReal, "spec", "template", "spec", "hostAliases") {
		if alias["ip"] == "192.0.2.1" {
			to = i
		}
	}
	if from < 0 || to < 0 || to == from || to >= len(aliases) || strings.Contains(toJSON(w.forKubectl), "192.0.2.101") {
		return
	}
	leftover := aliases[from]
	spec["hostAliases"], w.diverged = slices.Insert(slices.Delete(aliases, from, from+1), to, leftover), true
}

func encodeStringData(w *write) {
	plain, data := nested.Map(w.forKubectl, "stringData"), object{}
	if plain == nil {
		return
	}
	maps.Copy(data, nested.Map(w.forKubectl, "data"))
	for key, value := range plain {
		if text, isText := value.(string); isText {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		} else if data[key] == nil {
			data[key] = nil
		}
	}
	w.forKubectl["data"] = data
	delete(w.forKubectl, "stringData")
}

func dropBareMetadata(w *write) {
	eachPlace(w.forKubectl, nil, func(p place) {
		if p.is("metadata") {
			maps.DeleteFunc(p.own, func(field string, value any) bool {
				return value == nil && (field == "labels" || field == "annotations")
			})
		}
	})
}

func keepOthersMetadata(w *write) {
	if w.mode != applyMode {
		return
	}
	eachPlace(w.forKubectl, w.theirBefore, func(p place) {
		for _, field := range []string{"labels", "annotations"} {
			if p.is("metadata") && p.own[field] == nil && p.other[field] != nil {
				p.own[field] = object{}
			}
		}
	})
}

func isFreeForm(w *write, path string) bool {
	return w.isCustom() && !strings.HasPrefix(path, ".metadata") && !strings.HasPrefix(path, ".spec.typed")
}

func dropIdleNulls(w *write) {
	eachPlace(w.forKubectl, w.theirBefore, func(p place) {
		removesNothing := w.mode == serverSideMode || w.mode == applyMode && p.path == ".metadata.annotations"
		maps.DeleteFunc(p.own, func(field string, value any) bool {
			return value == nil && !isFreeForm(w, p.path+"."+field) && (p.other[field] == nil || removesNothing)
		})
	})
}

// removeNullAnnotations is for kubectl apply, which itself turns a null annotation into "".
func removeNullAnnotations(w *write, theirs object) {
	annotations := nested.Map(theirs, "metadata", "annotations")
	for key, value := range nested.Map(w.definition, "metadata", "annotations") {
		if w.mode == applyMode && value == nil && annotations[key] != nil {
			delete(annotations, key)
			w.diverged = true
		}
	}
}

// storeNulls puts back a Gadget's nulls. In a plain patch one outside a list still removes a value.
func storeNulls(w *write, theirs object) {
	if !w.isCustom() || w.mode == serverSideMode {
		return
	}
	was := deepCopy(theirs)
	var store func(defined, before, made object)
	store = func(defined, before, made object) {
		for field, value := range defined {
			old, existed := before[field]
			switch value := value.(type) {
			case object:
				store(value, nested.Map(old), nested.Map(made, field))
			case []any:
				made[field] = value
			case nil:
				if w.mode == applyMode || w.ourBefore == nil || existed && old == nil {
					made[field] = nil
				}
			}
		}
	}
	store(nested.Without(nested.Map(w.definition, "spec"), "typed"), nested.Map(w.ourBefore, "spec"), nested.Map(theirs, "spec"))
	w.diverged = w.diverged || !reflect.DeepEqual(was, theirs)
}

// exclusive are the sets of fields in testdata/kinds.yml of which a dictionary may have one.
var exclusive = [][]string{
	{"value", "valueFrom"}, {"fieldRef", "secretKeyRef"}, {"exec", "httpGet", "tcpSocket"}, {"emptyDir", "configMap"},
	{"minAvailable", "maxUnavailable"}, {"service", "resource", "url"},
}

func removeExcluded(w *write) {
	if w.mode != serverSideMode && !w.isCustom() {
		nullExcluded(w.forKubectl, w.theirBefore)
	}
}

func nullExcluded(definition, live object) {
	eachPlace(definition, live, func(p place) {
		var excluded []string
		for _, fields := range exclusive {
			if slices.ContainsFunc(fields, func(field string) bool { return p.own[field] != nil }) {
				excluded = append(excluded, fields...)
			}
		}
		switch {
		case p.is("service.port"):
			excluded = []string{"name", "number"}
		case p.own["type"] == "Recreate" || p.own["type"] == "OnDelete":
			excluded = []string{"rollingUpdate"}
		case p.own["rollingUpdate"] != nil && p.other["type"] != "RollingUpdate":
			excluded = []string{"type"}
		}
		for _, field := range excluded {
			if p.own[field] == nil && p.other[field] != nil {
				p.own[field] = nil
			}
		}
	})
}

// patchExcludedFirst serves a server-side apply, which cannot remove a field that it does not own.
func patchExcludedFirst(r *runner, w *write) {
	if w.mode != serverSideMode || nested.Get[string](w.forKubectl, "spec", "strategy", "type") != "Recreate" {
		return
	}
	if r.kubectlPatch(w, "merge", object{"spec": object{"strategy": object{"type": "Recreate", "rollingUpdate": nil}}}) == nil {
		r.kubectlFiles(w)
		w.diverged = true // the patch owns the type too
	}
}

func applyTwice(w *write) {
	text := toJSON(w.forKubectl)
	w.twice = w.mode == serverSideMode && w.theirBefore != nil && (strings.Contains(text, "{}") || strings.Contains(text, "[]"))
}

// mergePatchPorts also holds us to losing no port by it.
func mergePatchPorts(r *runner, w *write) {
	if w.mode != patchMode || w.kind() != "Service" {
		return
	}
	w.kubectlErr = r.kubectlPatch(w, "merge", w.forKubectl)
	for _, port := range nested.Maps(w.ourBefore, "spec", "ports") {
		if having(nested.Map(w.afterReal, "spec")["ports"], "name", fmt.Sprint(port["name"])) == nil {
			w.complain("the port %s is lost", port["name"])
		}
	}
}
