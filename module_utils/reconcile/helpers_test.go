package reconcile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/kube"
)

var (
	configMaps  = resourceOf("v1", "ConfigMap")
	services    = resourceOf("v1", "Service")
	deployments = resourceOf("apps/v1", "Deployment")
	budgets     = resourceOf("policy/v1", "PodDisruptionBudget")
	webhooks    = resourceOf("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")
	crds        = resourceOf("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	widgets     = resourceOf("example.com/v1", "Widget")
)

func resourceOf(apiVersion, kind string) kube.Resource {
	group, version, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group, version = "", group
	}
	return kube.Resource{Group: group, Version: version, Kind: kind, Plural: strings.ToLower(kind) + "s"}
}

// parse reads YAML into the types that the server's answers have. Empty text is nil.
func parse(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	require.NoError(t, utiljson.Unmarshal(data, &object))
	return object
}

// container is a Pod's spec whose one container has these fields.
func container(fields string) string { return "spec: {containers: [{name: app, " + fields + "}]}" }
