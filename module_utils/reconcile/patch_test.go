package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/kube"
)

// patchCase is a definition, the live object, and the patch to send. An empty want is the definition as it is.
type patchCase struct {
	resource            kube.Resource
	desired, live, want string
}

func assertPatches(t *testing.T, options Options, meaning nullMeaning, cases map[string]patchCase) {
	t.Helper()
	for name, c := range cases {
		desired := parse(t, c.desired)
		want := parse(t, c.want)
		if want == nil {
			want = parse(t, c.desired)
		}
		assert.Equal(t, want, New(new(kube.Client), options).asPatch(c.resource.Ref("", "x"), desired, parse(t, c.live), meaning), name)
		assert.Equal(t, parse(t, c.desired), desired, "%s: the definition is not edited", name)
	}
}

func TestNullsOfAPlainPatch(t *testing.T) {
	assertPatches(t, Options{}, nullRemoves, map[string]patchCase{
		"removes a live value":      {configMaps, "data: {a: null}", "data: {a: x}", ""},
		"has nothing to remove":     {configMaps, "data: {a: null, b: x}", "{}", "data: {b: x}"},
		"in a new item":             {kube.Pods, container("resources: {limits: {cpu: null}}"), "spec: {containers: [{name: other, resources: {limits: {cpu: 1}}}]}", container("resources: {limits: {}}")},
		"in a live item":            {kube.Pods, container("resources: {limits: {cpu: null}}"), container("resources: {limits: {cpu: 1}}"), ""},
		"in a list that's replaced": {kube.Pods, "spec: {tolerations: [{value: null}]}", "spec: {tolerations: [{value: x}]}", "spec: {tolerations: [{}]}"},
		"a stored null stays":       {widgets, "spec: {a: null}", "spec: {a: null}", "spec: {}"},
		"data in a free-form list":  {widgets, "spec: {list: [{a: null}]}", "{}", ""},
		"a custom resource's label": {widgets, "metadata: {labels: {a: null}}", "{}", "metadata: {labels: {}}"},
	})
}

func TestNullsOfAnApply(t *testing.T) {
	assertPatches(t, Options{}, nullIsStored, map[string]patchCase{
		"typed":                 {configMaps, "data: {a: null, b: null}", "data: {a: x}", "data: {a: null}"},
		"free-form":             {widgets, "spec: {a: null}", "{}", ""},
		"a CRD's default value": {crds, "spec: {scope: null, versions: [{schema: {openAPIV3Schema: {default: null}}}]}", "{}", "spec: {versions: [{schema: {openAPIV3Schema: {default: null}}}]}"},
	})
}

func TestNullsOfARestoreSetNothing(t *testing.T) {
	assertPatches(t, Options{}, nullIsIgnored, map[string]patchCase{
		"typed":     {configMaps, "data: {a: null}", "data: {a: x}", "data: {}"},
		"free-form": {widgets, "spec: {a: null}", "spec: {a: x}", "spec: {}"},
	})
}

func TestExclusiveFieldsSwitch(t *testing.T) {
	assertPatches(t, Options{}, nullRemoves, map[string]patchCase{
		"value to valueFrom":   {kube.Pods, container("env: [{name: A, valueFrom: {}}]"), container("env: [{name: A, value: x}]"), container("env: [{name: A, valueFrom: {}, value: null}]")},
		"another variable":     {kube.Pods, container("env: [{name: A, valueFrom: {}}]"), container("env: [{name: B, value: x}]"), ""},
		"a probe's handler":    {kube.Pods, container("livenessProbe: {grpc: {}}"), container("livenessProbe: {exec: {}, periodSeconds: 1}"), container("livenessProbe: {grpc: {}, exec: null}")},
		"only a probe's times": {kube.Pods, container("livenessProbe: {periodSeconds: 2}"), container("livenessProbe: {exec: {}}"), ""},
		"a volume's source":    {kube.Pods, "spec: {volumes: [{name: v, nfs: {}}]}", "spec: {volumes: [{name: v, emptyDir: {}}]}", "spec: {volumes: [{name: v, nfs: {}, emptyDir: null}]}"},
		"to Recreate":          {deployments, "spec: {strategy: {type: Recreate}}", "spec: {strategy: {rollingUpdate: {}}}", "spec: {strategy: {type: Recreate, rollingUpdate: null}}"},
		"from Recreate":        {deployments, "spec: {strategy: {rollingUpdate: {}}}", "spec: {strategy: {type: Recreate}}", "spec: {strategy: {rollingUpdate: {}, type: null}}"},
		"the same strategy":    {deployments, "spec: {strategy: {type: RollingUpdate}}", "spec: {strategy: {rollingUpdate: {}}}", ""},
		"a budget's bound":     {budgets, "spec: {minAvailable: 0}", "spec: {maxUnavailable: 1}", "spec: {minAvailable: 0, maxUnavailable: null}"},
		"text to bytes":        {configMaps, "binaryData: {a: eA==}", "data: {a: x, b: x}", "{binaryData: {a: eA==}, data: {a: null}}"},
		"both are asked for":   {budgets, "spec: {minAvailable: 1, maxUnavailable: 1}", "spec: {maxUnavailable: 1}", ""},
		"a custom resource":    {widgets, container("env: [{name: A, valueFrom: {}}]"), container("env: [{name: A, value: x}]"), ""},
	})
}

func TestFieldsThatAControllerFillsIn(t *testing.T) {
	bundle := func(value string) string { return "webhooks: [{name: a, clientConfig: {caBundle: " + value + "}}]" }
	roles := resourceOf("rbac.authorization.k8s.io/v1", "ClusterRole")
	assertPatches(t, Options{}, nullRemoves, map[string]patchCase{
		"an empty caBundle":     {webhooks, bundle("''"), bundle("live"), bundle("live")},
		"a null caBundle":       {webhooks, bundle("null"), bundle("live"), bundle("live")},
		"kubebuilder's newline": {webhooks, bundle("Cg=="), bundle("live"), bundle("live")},
		"a real caBundle":       {webhooks, bundle("mine"), bundle("live"), ""},
		"aggregated rules":      {roles, "{aggregationRule: {}, rules: []}", "rules: [{verbs: [get]}]", "{aggregationRule: {}, rules: [{verbs: [get]}]}"},
		"plain rules":           {roles, "rules: []", "rules: [{verbs: [get]}]", ""},
		"a claim's volume":      {claims, "spec: {volumeName: ''}", "spec: {volumeName: pv}", "spec: {volumeName: pv}"},
		"a template's node":     {deployments, "spec: {template: {spec: {nodeName: ''}}}", "spec: {template: {spec: {nodeName: a}}}", ""},
	})
	assertPatches(t, Options{OnlyExisting: true}, nullRemoves, map[string]patchCase{
		"null clears it under state patched": {webhooks, bundle("null"), bundle("live"), ""},
	})
}

func TestBudgetsSelectorIsSentWithoutNulls(t *testing.T) {
	patch := parse(t, "spec: {minAvailable: null, selector: {matchLabels: {app: a, tier: null}}}")
	assert.Equal(t, parse(t, "spec: {minAvailable: null, selector: {matchLabels: {app: a}}}"), withWholeValue(budgets, patch, patch))
	assert.Equal(t, patch, withWholeValue(deployments, patch, patch))
}

func TestPatchThatNeedNotBeSent(t *testing.T) {
	const twoVariables = "env: [{name: A, value: a}, {name: B, value: b}]"
	for name, c := range map[string]struct {
		resource               kube.Resource
		mergeType, patch, live string
		want                   bool
	}{
		"a subset":                    {configMaps, strategicMerge, "data: {a: x}", "data: {a: x, b: x}", true},
		"another value":               {configMaps, strategicMerge, "data: {a: z}", "data: {a: x}", false},
		"a removal":                   {configMaps, strategicMerge, "data: {a: null}", "data: {a: x}", false},
		"another spelling":            {kube.Pods, strategicMerge, container("resources: {limits: {cpu: 0.5}}"), container("resources: {limits: {cpu: 500m}}"), false},
		"some items of a merged list": {kube.Pods, strategicMerge, container("env: [{name: B}]"), container(twoVariables), true},
		"the same as a merge patch":   {kube.Pods, jsonMerge, container("env: [{name: B}]"), container(twoVariables), false},
		"the same in a custom kind":   {widgets, strategicMerge, container("env: [{name: B}]"), container(twoVariables), false},
		"another order":               {kube.Pods, strategicMerge, container("env: [{name: B}, {name: A}]"), container(twoVariables), false},
		"part of a replaced list":     {kube.Pods, strategicMerge, container("args: [a]"), container("args: [a, b]"), false},
		"a directive":                 {kube.Pods, strategicMerge, container("env: [{name: A, $patch: delete}]"), container(twoVariables), false},
		"a value that is overridden":  {kube.Pods, strategicMerge, container("env: [{name: A, value: a}]"), container("env: [{name: A, value: a}, {name: A, value: b}]"), false},
		"one of two protocols":        {services, strategicMerge, "spec: {ports: [{port: 53, protocol: UDP}]}", "spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}", true},
		"part of a budget's selector": {budgets, strategicMerge, "spec: {selector: {matchLabels: {a: x}}}", "spec: {selector: {matchLabels: {a: x, b: x}}}", false},
		"all of a budget's selector":  {budgets, strategicMerge, "spec: {selector: {matchLabels: {a: x}}}", "spec: {selector: {matchLabels: {a: x}}}", true},
		"some of a mutating policy's variables": {
			resourceOf("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy"), strategicMerge, "spec: {variables: [{name: a}]}", "spec: {variables: [{name: a}, {name: b}]}", false,
		},
		"a missing, empty dictionary":   {kube.Pods, strategicMerge, container("securityContext: {}"), container("tty: true"), false},
		"a dictionary in place of text": {widgets, strategicMerge, "spec: {a: {}}", "spec: {a: x}", false},
	} {
		assert.Equal(t, c.want, isNoOp(c.resource, c.mergeType, parse(t, c.patch), parse(t, c.live)), name)
	}
}

func TestWhatAFallbackToAMergePatchWouldLose(t *testing.T) {
	ports := func(items string) string { return "spec: {ports: [" + items + "]}" }
	for name, c := range map[string]struct {
		live, patch, result string
		want                []string
	}{
		"a renumbered port":         {ports("{name: web, port: 80, targetPort: 80}"), ports("{name: web, port: 81}"), ports("{name: web, port: 81, targetPort: 81}"), nil},
		"the one unnamed port":      {ports("{port: 80}"), ports("{port: 81}"), ports("{port: 81}"), nil},
		"its own target":            {ports("{name: web, port: 80, targetPort: 8}"), ports("{name: web, port: 81}"), ports("{name: web, port: 81, targetPort: 81}"), []string{"spec.ports[80].targetPort"}},
		"another port":              {ports("{name: web, port: 80}, {name: b, port: 9}"), ports("{name: web, port: 81}"), ports("{name: web, port: 81}"), []string{"spec.ports[9]"}},
		"a default that comes back": {container("imagePullPolicy: Always"), container("image: a"), container("image: a, imagePullPolicy: Always"), nil},
		"a container's field":       {container("tty: true"), container("image: a"), container("image: a"), []string{"spec.containers[app].tty"}},
		"a sidecar":                 {"spec: {containers: [{name: app}, {name: sidecar}]}", container("image: a"), container("image: a"), []string{"spec.containers[sidecar]"}},
		"a removal that was asked":  {container("tty: true"), container("tty: null"), container("image: a"), nil},
		"a finalizer":               {"metadata: {finalizers: [a, b]}", "metadata: {finalizers: [a]}", "metadata: {finalizers: [a]}", []string{"metadata.finalizers[b]"}},
	} {
		assert.Equal(t, c.want, lostByMerge(nil, "", parse(t, c.live), parse(t, c.patch), parse(t, c.result)), name)
	}
}
