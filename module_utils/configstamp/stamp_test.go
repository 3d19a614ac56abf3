package configstamp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
)

func parse(t *testing.T, text string) *kube.Object {
	object := &kube.Object{}
	require.NoError(t, yaml.Unmarshal([]byte(text), &object.Object))
	return object
}

// These values are in users' clusters. They were computed with Python's hmac, from the format's description.
func TestTheStoredFormat(t *testing.T) {
	assert.Equal(t, []string{"kubego.core/config", "kubego-config-key", "key", "kubego.core/config-key"}, []string{Annotation, KeyName, keyEntry, keyType})
	sources := []source{{kind: "ConfigMap", name: "app"}, {kind: "Secret", name: "db"}}
	app := parse(t, `{metadata: {labels: {any: label}}, data: {b: "", a: é}, binaryData: {logo: /w==}}`)
	db := parse(t, `{type: Opaque, data: {password: aHVudGVyMg==}}`)
	assert.Equal(t, "b613679a0814d9ec772f95d778c35fc5", digest(nil, sources[:1], []*kube.Object{nil}))
	assert.Equal(t, "32773aed503587208f94d71dea88a264", digest(nil, sources[:1], []*kube.Object{app}))
	assert.Equal(t, "2af50b33274a32c393d9c504a7ab733e", digest([]byte("0123456789abcdef"), sources, []*kube.Object{app, db}))
}

func TestSourcesOfAWorkload(t *testing.T) {
	workload := parse(t, `
spec:
  template:
    spec:
      imagePullSecrets: [{name: registry}]
      volumes:
        - {configMap: {name: volume}}
        - {secret: {secretName: volume, optional: true}}
        - {projected: {sources: [{configMap: {name: projected}}, {secret: {name: projected}}, {configMap: {name: kube-root-ca.crt}}]}}
        - {emptyDir: {}}
      initContainers:
        - envFrom: [{configMapRef: {name: all}}, {secretRef: {name: all, optional: true}}]
      containers:
        - env: [{value: plain}, {valueFrom: {configMapKeyRef: {name: one}}}, {valueFrom: {secretKeyRef: {name: all}}}]`)
	assert.Equal(t, []source{
		{"ConfigMap", "all", false}, {"ConfigMap", "one", false}, {"ConfigMap", "projected", false}, {"ConfigMap", "volume", false},
		{"Secret", "all", false}, {"Secret", "projected", false}, {"Secret", "volume", true},
	}, sourcesOf(workload.Object))
}
