package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"kubego/module_utils/kube"
)

func TestWhatAManifestMakesOfALiveObject(t *testing.T) {
	pods, secrets, sets := resourceOf("v1", "Pod"), resourceOf("v1", "Secret"), resourceOf("apps/v1", "StatefulSet")
	goTypes := map[string]func() any{
		"Pod": func() any { return &corev1.Pod{} }, "Secret": func() any { return &corev1.Secret{} },
		"ConfigMap": func() any { return &corev1.ConfigMap{} }, "StatefulSet": func() any { return &appsv1.StatefulSet{} },
		"Deployment": func() any { return &appsv1.Deployment{} },
	}
	const rolling = "spec: {strategy: {type: RollingUpdate}}"
	const claim = "spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]}"
	for name, c := range map[string]struct {
		resource            kube.Resource
		previous            []string
		desired, live, want string // an empty want is no change
		threeWay            bool
	}{
		"a hand edit is undone":          {configMaps, []string{"data: {a: x}"}, "data: {a: x}", "data: {a: edited, b: added}", "data: {a: x, b: added}", false},
		"a dropped key goes":             {configMaps, []string{"data: {a: x, protocol: TCP}"}, "data: {a: x}", "data: {a: x, protocol: TCP}", "data: {a: x}", false},
		"text is no quantity":            {configMaps, []string{"data: {cpu: 500m}"}, "data: {cpu: '0.5'}", "data: {cpu: 500m}", "data: {cpu: '0.5'}", false},
		"keys of each earlier version":   {configMaps, []string{"data: {a: x}", "data: {b: x}"}, "data: {c: x}", "data: {a: x, b: x, d: x}", "data: {c: x, d: x}", false},
		"an adopted object loses none":   {configMaps, nil, "data: {a: x}", "data: {b: x}", "data: {a: x, b: x}", false},
		"a key dropped from stringData":  {secrets, []string{"stringData: {a: x, b: x}"}, "stringData: {a: x}", "data: {a: eA==, b: eA==}", "data: {a: eA==}", false},
		"its last key, and no other":     {secrets, []string{"stringData: {a: x}"}, "stringData: null", "data: {a: eA==, b: eA==}", "data: {b: eA==}", false},
		"a bundle that was filled in":    {widgets, []string{"spec: {caBundle: ''}"}, "spec: {caBundle: ''}", "spec: {caBundle: theirs}", "", true},
		"a bundle that was the chart's":  {widgets, []string{"spec: {caBundle: own}"}, "spec: {caBundle: ''}", "spec: {caBundle: own}", "spec: {caBundle: ''}", true},
		"a null in stringData":           {secrets, []string{"stringData: {a: null}"}, "stringData: {a: null}", "data: {a: ''}", "", false},
		"a quantity's spelling":          {pods, nil, container("resources: {limits: {cpu: 0.5}}"), container("resources: {limits: {cpu: 500m}}"), "", false},
		"empty values":                   {pods, nil, container("args: [], tty: false, env: [{name: A, value: ''}]"), container("env: [{name: A}]"), "", false},
		"a field that the type lacks":    {pods, nil, container("future: 1"), container("image: a"), container("image: a, future: 1"), false},
		"defaults in a list's items":     {sets, []string{claim}, claim, "spec: {volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast, volumeMode: Filesystem}, status: {phase: Pending}}]}", "", false},
		"a strategy's defaults":          {deployments, []string{rolling}, rolling, "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}", "", false},
		"a strategy with no type":        {deployments, nil, "spec: {strategy: {rollingUpdate: {maxSurge: 1}}}", "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}}", "", false},
		"a strategy that was edited":     {deployments, []string{rolling}, rolling, "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}}", rolling, false},
		"a custom resource keeps edits":  {widgets, []string{"spec: {a: 1, b: 1, c: 1}"}, "spec: {a: 1, b: 2}", "spec: {a: 9, b: 1, c: 1}", "spec: {a: 9, b: 2}", false},
		"unless it is merged three ways": {widgets, []string{"spec: {a: 1}"}, "spec: {a: 1}", "spec: {a: 9}", "spec: {a: 1}", true},
		"or is adopted":                  {widgets, nil, "spec: {a: 1}", "spec: {a: 9}", "spec: {a: 1}", false},
		"a change that is already there": {widgets, []string{"spec: {a: 1}"}, "spec: {a: 2}", "spec: {a: 2}", "", false},
	} {
		ref := c.resource.Ref("", "a")
		object := func(text string) *kube.Object {
			out, err := normalized(ref, &kube.Object{Object: parse(t, text)})
			require.NoError(t, err, name)
			out.SetName("a")
			return out
		}
		m := Manifest{Desired: object(c.desired), NewTyped: goTypes[ref.Kind], TwoWay: !c.threeWay}
		for _, text := range c.previous {
			m.Previous = append(m.Previous, object(text))
		}
		merged, err := m.mergeInto(ref, object(c.live))
		require.NoError(t, err, name)
		if assert.Equal(t, c.want == "", merged.changesNothing, name) && c.want != "" {
			assert.Equal(t, object(c.want).Object, merged.result, name)
		}
	}
}
