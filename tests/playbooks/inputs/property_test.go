package inputs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

type dict = map[string]any

var (
	word    = rapid.StringMatching(`[a-c][a-z0-9]{0,2}`)
	awkward = rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "on", "0644", "<&>", "{{ x }}", "a\r\nb\n", "\u0085\u2028", `"\`}))
	texts   = rapid.MapOfN(word, awkward, 0, 3)
)

// anyJSON leaves out null, which in a patch means "remove" and so cannot be stored by one.
func anyJSON(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{awkward.AsAny(), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e6, 1e6).AsAny()}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(anyJSON(depth-1), 0, 3).AsAny(), rapid.MapOfN(word, anyJSON(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func kinds(group string) map[string]*rapid.Generator[dict] {
	distinct := func(t *rapid.T, least int) []string {
		return rapid.SliceOfNDistinct(word, least, 3, rapid.ID).Draw(t, "names")
	}
	return map[string]*rapid.Generator[dict]{
		"ConfigMap": rapid.Custom(func(t *rapid.T) dict {
			return dict{"metadata": dict{"annotations": texts.Draw(t, "annotations")}, "data": texts.Draw(t, "data")}
		}),
		"Secret": rapid.Custom(func(t *rapid.T) dict { return dict{"stringData": texts.Draw(t, "stringData")} }),
		"Gear": rapid.Custom(func(t *rapid.T) dict {
			return dict{"apiVersion": group + "/v1", "spec": rapid.MapOfN(word, anyJSON(2), 0, 3).Draw(t, "spec")}
		}),
		"Service": rapid.Custom(func(t *rapid.T) dict {
			var ports []any
			for _, port := range rapid.SliceOfNDistinct(rapid.IntRange(80, 84), 1, 3, rapid.ID).Draw(t, "ports") {
				ports = append(ports, dict{"name": fmt.Sprint("p", port), "port": port})
			}
			return dict{"spec": dict{"type": "NodePort", "ports": ports}}
		}),
		// No controller writes to a PodTemplate between two runs, as one would to a Deployment.
		"PodTemplate": rapid.Custom(func(t *rapid.T) dict {
			var containers []any
			for _, name := range distinct(t, 1) {
				env := []any{}
				for _, variable := range distinct(t, 0) {
					env = append(env, dict{"name": variable, "value": awkward.Draw(t, "value")})
				}
				cpu := rapid.SampledFrom([]any{0.5, "500m", 1, "1000m"}).Draw(t, "cpu")
				containers = append(containers, dict{"name": name, "image": "nginx", "env": env, "resources": dict{"requests": dict{"cpu": cpu}}})
			}
			return dict{"template": dict{"spec": dict{"containers": containers}}}
		}),
	}
}

func TestWritingTwiceChangesNothing(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]dict{
		"patch": {}, "replace": {"force": true}, "apply": {"apply": true}, "server": {"apply": true, "server_side_apply": dict{"field_manager": "test"}},
	} {
		t.Run(name, func(t *testing.T) { writeTwice(t, harness.New(t), way) })
	}
}

// Each object meets what the previous seed left under its name, so creating and changing are both covered.
func writeTwice(t *testing.T, h *harness.H, way dict) {
	group := h.Namespace + ".example.com"
	require.True(t, h.Module("k8s", dict{"definition": fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gears.%s},
spec: {group: %[1]s, scope: Namespaced, names: {kind: Gear, plural: gears},
versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group)}).Changed())
	t.Cleanup(func() { h.Kubectl("delete", "crd", "gears."+group, "--wait=false") })
	for seed := range 12 {
		var definitions []dict
		for kind, generator := range kinds(group) {
			definition := generator.Example(seed)
			definition["kind"] = kind
			definitions = append(definitions, definition)
		}
		changes := func(checkMode bool) any {
			args := dict{"definition": definitions, "namespace": h.Namespace, "name": "app", "_ansible_check_mode": checkMode}
			maps.Copy(args, way)
			result := h.Module("k8s", args)
			require.False(t, result.Failed(), "seed %d: %s", seed, result.Msg())
			return result.Get("result.results.*.changed")
		}
		input := harness.Object{"seed": seed, "definitions": definitions}.JSON()
		assert.Equal(t, changes(true), changes(false), "check mode must predict %s", input)
		assert.NotContains(t, changes(false), true, input)
	}
}

// Generated options go no further than validation, so that none can name a file or a host to act on.
func TestAnyArgumentsGiveOneResult(t *testing.T) {
	h := harness.Offline(t)
	binaries, err := filepath.Glob(filepath.Join(h.Checkout, "build/bin/*"))
	require.NoError(t, err)
	for _, binary := range binaries {
		table, err := exec.Command(binary, "--describe").Output()
		require.NoError(t, err)
		var modules []ansible.Description
		require.NoError(t, json.Unmarshal(table, &modules))
		for _, module := range modules {
			option := rapid.Map(rapid.SampledFrom(module.Options), func(o ansible.Option) string { return o.Name })
			for seed := range 8 {
				args := harness.Object(rapid.MapOfN(option, anyJSON(2), 1, 4).Example(seed))
				result := h.ParseJSON(h.Command(binary, "--validate", module.Name, h.WriteFile("args", args.JSON())).Stdout)
				assert.Equal(t, false, result.Get("changed"))
				assert.NotContains(t, result.Text("msg"), "internal error", "%s %s", module.Name, args.JSON())
			}
		}
	}
}
