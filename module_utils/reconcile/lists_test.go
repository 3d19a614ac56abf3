package reconcile

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"kubego/internal/nested"
)

// A new release of Kubernetes' types may add a list that merges.
func TestMergeKeysAreThoseOfKubernetes(t *testing.T) {
	var check func(kind string, at path, of reflect.Type, above []reflect.Type)
	check = func(kind string, at path, of reflect.Type, above []reflect.Type) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct || slices.Contains(above, of) {
			return
		}
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			here := at
			if name != "" {
				here = at.with(name)
			}
			if name == "status" || kind == "MutatingAdmissionPolicy" && name == "variables" { // see isNoOp
				continue
			}
			if name != "" && field.Type.Kind() == reflect.Slice {
				want := field.Tag.Get("patchMergeKey")
				if !strings.Contains(field.Tag.Get("patchStrategy"), "merge") {
					want = ""
				}
				key, _ := mergeKeyAt(here)
				assert.Equal(t, want, key.field, "%s %s", kind, strings.Join(here, "."))
			}
			check(kind, here, field.Type, append(above, of))
		}
	}
	checked := 0
	for kind, of := range scheme.Scheme.AllKnownTypes() {
		_, isObject := of.FieldByName("ObjectMeta")
		if isObject && !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta") && kind.Kind != "ComponentStatus" {
			check(kind.Kind, nil, of, nil)
			checked++
		}
	}
	assert.Greater(t, checked, 40)
}

func TestMergeOfAListWhoseKeyRepeats(t *testing.T) {
	const udp, tcp = "{name: dns, containerPort: 53, protocol: UDP}", "{name: dns-tcp, containerPort: 53, protocol: TCP}"
	const a1, a2, a3, b = "{name: A, value: '1'}", "{name: A, value: '2'}", "{name: A, value: '3'}", "{name: B}"
	list := func(field string, items ...string) string {
		return container(field + ": [" + strings.Join(items, ", ") + "]")
	}
	for name, c := range map[string]struct{ previous, desired, live, want string }{
		"a second protocol is added":          {"", list("ports", udp, tcp), list("ports", udp), list("ports", udp, tcp)},
		"a patch with one protocol adds it":   {"", list("ports", tcp), list("ports", udp), list("ports", tcp, udp)},
		"a patch keeps the other protocol":    {"", list("ports", tcp), list("ports", udp, tcp), list("ports", udp, tcp)},
		"an apply removes the right protocol": {list("ports", udp, tcp), list("ports", tcp), list("ports", udp, tcp), list("ports", tcp)},
		"TCP is the default": {
			"", list("ports", udp, "{containerPort: 53, hostPort: 1}"), list("ports", udp, tcp),
			list("ports", udp, "{name: dns-tcp, containerPort: 53, protocol: TCP, hostPort: 1}"),
		},
		"the order is the definition's":     {"", list("ports", tcp, udp), list("ports", udp, tcp), list("ports", tcp, udp)},
		"equal keys are not drawn together": {"", list("env", a1, b, a2), list("env", a1), list("env", a1, b, a2)},
		"the second occurrence is edited":   {"", list("env", a1, a3), list("env", a1, a2), list("env", a1, a3)},
		"a later value would override ours": {"", list("env", a3), list("env", a1, b, a2), list("env", a3, b)},
		"others' items keep their places":   {list("env", a1, a2), list("env", a1, a3), list("env", a1, b, a2), list("env", a1, b, a3)},
		"an apply removes an item's field":  {list("env", a1, a2), list("env", "{name: A}", a2), list("env", a1, a2), list("env", "{name: A}", a2)},
		"null removes an item's field":      {"", list("env", a1, "{name: A, value: null}"), list("env", a1, a2), list("env", a1, "{name: A}")},
		"other fields merge as usual": {
			"", container("image: new, env: [" + a1 + ", " + a2 + "]"), "spec: {containers: [{name: sidecar}, {name: app, image: old, tty: true}]}",
			"spec: {containers: [{name: sidecar}, {name: app, image: new, tty: true, env: [" + a1 + ", " + a2 + "]}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			meta, err := strategicpatch.NewPatchMetaFromStruct(corev1.Pod{})
			require.NoError(t, err)
			live := parse(t, c.live)
			versions := withoutRepeatedKeys(parse(t, c.previous), parse(t, c.desired), live)
			got, err := versions.result(live, versions.desired, meta)
			require.NoError(t, err)
			want := parse(t, c.want)
			assert.ElementsMatch(t, nested.Maps(want, "spec", "containers"), nested.Maps(got, "spec", "containers"))
			assert.Equal(t, c.live == c.want, versions.lists == nil, "only a list that differs is written")
			assert.Equal(t, parse(t, c.live), live, "the live object is not edited")
		})
	}
}

func TestFurtherOccurrenceStaysBehindTheDesiredItem(t *testing.T) {
	aliases := func(text string) items { return nested.Maps(parse(t, "list: "+text), "list") }
	key, desired := mergeKeys["spec.hostAliases"], aliases("[{ip: b}, {ip: a, hostnames: [new]}]")
	live := aliases("[{ip: a, hostnames: [old]}, {ip: a, hostnames: [more]}, {ip: b}]")
	for range 2 {
		live = nested.Maps(key.merge(key.repeated(live, desired), nil, desired, live))
		assert.Equal(t, aliases("[{ip: b}, {ip: a, hostnames: [new]}, {ip: a, hostnames: [more]}]"), live)
	}
}

func TestAListWithADirectiveIsLeftToTheServer(t *testing.T) {
	patch := parse(t, container("env: [{name: A, $patch: delete}]"))
	versions := withoutRepeatedKeys(nil, patch, parse(t, container("env: [{name: A}, {name: A}]")))
	assert.Equal(t, patch, versions.desired)
	assert.Empty(t, versions.lists)
}
