package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/kube"
)

func TestBareMetadataAsksForNothing(t *testing.T) {
	for name, c := range map[string]patchCase{
		"the object's own": {resource: configMaps, desired: "metadata: {labels: null, annotations: null, finalizers: null}", want: "metadata: {finalizers: null}"},
		"a pod template's": {resource: deployments, desired: "{metadata: {}, spec: {template: {metadata: {annotations: null}}}}", want: "{metadata: {}, spec: {template: {metadata: {}}}}"},
		"free-form":        {resource: widgets, desired: "{metadata: {}, spec: {metadata: {labels: null}}}", want: "{metadata: {}, spec: {metadata: {labels: null}}}"},
	} {
		got, err := normalized(c.resource.Ref("", ""), &kube.Object{Object: parse(t, c.desired)})
		require.NoError(t, err)
		want := parse(t, c.want)
		want["apiVersion"], want["kind"] = c.resource.APIVersion(), c.resource.Kind
		assert.Equal(t, want, got.Object, name)
	}
}

func TestBodyOfAServerSideApply(t *testing.T) {
	for name, c := range map[string]patchCase{
		"typed nulls are left out": {configMaps, "{metadata: {}, data: {a: null}}", "data: {a: x}", "{metadata: {}, data: {}}"},
		"free-form nulls are data": {widgets, "{metadata: {labels: {a: null}}, spec: {a: null}}", "{}", "{metadata: {labels: {}}, spec: {a: null}}"},
		"a placeholder is not owned": {
			webhooks, "{metadata: {}, webhooks: [{name: a, clientConfig: {caBundle: ''}}]}", "{}", "{metadata: {}, webhooks: [{name: a, clientConfig: {}}]}",
		},
		"a custom list keeps what was filled in": {
			widgets, "{metadata: {}, hooks: [{name: a, caBundle: ''}]}", "hooks: [{name: a, caBundle: live}]", "{metadata: {}, hooks: [{name: a, caBundle: live}]}",
		},
		"saved metadata": {configMaps, "metadata: {name: a, resourceVersion: '1', managedFields: [], generation: 2}", "{}", "metadata: {name: a}"},
		"stringData wins over data": {
			resourceOf("v1", "Secret"), "{apiVersion: v1, kind: Secret, metadata: {}, data: {a: YQ==, b: YQ==}, stringData: {a: b, b: null}}", "{}",
			"{apiVersion: v1, kind: Secret, metadata: {}, data: {a: Yg==, b: YQ==}}",
		},
	} {
		got := applyBody(c.resource.Ref("", "x"), &kube.Object{Object: parse(t, c.desired)}, &kube.Object{Object: parse(t, c.live)})
		assert.Equal(t, parse(t, c.want), got, name)
	}
}

func TestApplyThatDropsItsLabelsKeepsThoseOfOthers(t *testing.T) {
	for name, c := range map[string]struct{ previous, desired, want string }{
		"its last label":      {"metadata: {labels: {a: x}}", "metadata: {}", "metadata: {labels: {}}"},
		"an empty dictionary": {"metadata: {labels: {}, annotations: {}}", "metadata: {}", "metadata: {labels: {}, annotations: {}}"},
		"a pod template's":    {"spec: {template: {metadata: {annotations: {a: x}}}}", "spec: {template: {metadata: {}}}", "spec: {template: {metadata: {annotations: {}}}}"},
		"it never had any":    {"metadata: {}", "metadata: {}", "metadata: {}"},
	} {
		desired := parse(t, c.desired)
		keepOthersMetadata(deployments, parse(t, c.previous), desired)
		assert.Equal(t, parse(t, c.want), desired, name)
	}
}

func TestRepeatedApplyKeepsOnlyTheNamedFieldsOfAUnion(t *testing.T) {
	for name, c := range map[string]patchCase{
		"a strategy that drifted": {deployments, "spec: {strategy: {type: A}}", "spec: {strategy: {type: A, rollingUpdate: {}}}", "spec: {strategy: {type: A, $retainKeys: [type]}}"},
		"an empty strategy":       {deployments, "spec: {strategy: {}}", "spec: {strategy: {type: A}}", "spec: {strategy: {}}"},
		"a volume as applied":     {kube.Pods, "spec: {volumes: [{name: v, secret: {}}]}", "spec: {volumes: [{name: v, secret: {defaultMode: 1}}]}", "spec: {volumes: [{name: v, secret: {}}]}"},
		"another source":          {kube.Pods, "spec: {volumes: [{name: v}]}", "spec: {volumes: [{name: v, nfs: {}}]}", "spec: {volumes: [{name: v, $retainKeys: [name]}]}"},
		"another kind's strategy": {resourceOf("build.openshift.io/v1", "Build"), "spec: {strategy: {type: A}}", "spec: {strategy: {type: A, b: 1}}", "spec: {strategy: {type: A}}"},
	} {
		patch := parse(t, c.desired)
		addRetainKeys(c.resource, patch, parse(t, c.live))
		assert.Equal(t, parse(t, c.want), patch, name)
	}
}

func TestServerSideApplyThatMustBeRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		sent, before, after string
		want                bool
	}{
		"an emptied dictionary is gone": {"spec: {a: {}}", "spec: {a: {b: 1}}", "spec: {}", true},
		"inside a list":                 {container("securityContext: {}"), container("securityContext: {runAsUser: 1}"), container("tty: true"), true},
		"an emptied list is gone":       {"spec: {a: []}", "spec: {a: [{name: b}]}", "spec: {}", true},
		"it is still there":             {"spec: {a: {}}", "spec: {a: {b: 1}}", "spec: {a: {}}", false},
		"the server never stores it":    {"metadata: {labels: {}}", "metadata: {}", "metadata: {}", false},
		"emptied text":                  {"spec: {a: ''}", "spec: {a: x}", "spec: {}", false},
	} {
		assert.Equal(t, c.want, lostEmptied(nil, parse(t, c.sent), parse(t, c.before), parse(t, c.after)), name)
	}
}

func TestBuiltInKinds(t *testing.T) {
	for group, want := range map[string]bool{
		"": true, "apps": true, "networking.k8s.io": true, "route.openshift.io": true,
		"gateway.networking.k8s.io": false, "snapshot.storage.k8s.io": false, "config.openshift.io": false, "example.com": false,
	} {
		assert.Equal(t, want, isBuiltIn(kube.Resource{Group: group}), group)
	}
}
