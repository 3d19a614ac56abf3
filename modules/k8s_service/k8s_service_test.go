package k8sservice

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

func bind(t *testing.T, text string) (*ansible.Task, *options) {
	args := map[string]any{"name": "web", "namespace": "shop"}
	require.NoError(t, yaml.Unmarshal([]byte("{"+text+"}"), &args))
	task, o := ansible.NewTask("k8s_service"), &options{}
	require.NoError(t, task.Bind(args, o, ansible.Rules{}))
	return task, o
}

func TestOptionsAreLaidOverTheDefinition(t *testing.T) {
	const defined = "definition: {metadata: {name: other}, spec: {type: NodePort, ports: [{name: a}], selector: {app: a, tier: a}}}"
	for args, want := range map[string]string{
		"":                               "{}",
		"type: ClusterIP":                "{type: ClusterIP}",
		defined:                          "{type: NodePort, ports: [{name: a}], selector: {app: a, tier: a}}",
		defined + ", ports: [{name: b}]": "{type: NodePort, ports: [{name: b}], selector: {app: a, tier: a}}",
		defined + ", selector: {app: b}": "{type: NodePort, ports: [{name: a}], selector: {app: b, tier: a}}",
		defined + ", type: LoadBalancer": "{type: LoadBalancer, ports: [{name: a}], selector: {app: a, tier: a}}",
	} {
		task, o := bind(t, args)
		service, err := o.service(t.Context(), task, &kube.Client{})
		require.NoError(t, err, args)
		got, err := json.Marshal(service.Object)
		require.NoError(t, err)
		assert.YAMLEq(t, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: "+want+"}", string(got), args)
	}
}

func TestDefinitionMustBeOneService(t *testing.T) {
	for args, want := range map[string]string{
		"definition: {kind: Pod}":                          "must be one Service",
		"definition: {apiVersion: serving.knative.dev/v1}": "must be one Service",
		"definition: [{spec: {}}, {spec: {}}]":             "must be one Service",
		"definition: {spec: text}":                         "spec must be a dictionary",
		"namespace: ''":                                    "may not be empty",
	} {
		task, o := bind(t, args)
		_, err := o.service(t.Context(), task, &kube.Client{})
		assert.ErrorContains(t, err, want, args)
	}
}

func TestOptionsWithoutEffectWarn(t *testing.T) {
	for args, want := range map[string]string{
		"merge_type: [merge]":              "^$",
		"merge_type: [json, merge]":        "^merge_type json is passed over",
		"merge_type: [merge], apply: true": "^merge_type has no effect",
		"force: true, apply: true":         "^force has no effect",
	} {
		task, o := bind(t, args)
		assert.NotContains(t, o.writeOptions(task).MergeTypes, "json")
		assert.Regexp(t, want, strings.Join(task.Warnings(), "\n"), args)
	}
}
