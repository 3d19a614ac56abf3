package reconcile

import (
	"maps"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

var handlers = []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}

// oneOf has the fields of which a dictionary may hold only one, by the dictionary's own field.
var oneOf = map[string][]string{
	"env":            {"value", "valueFrom"},
	"valueFrom":      {"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"},
	"livenessProbe":  handlers,
	"readinessProbe": handlers,
	"startupProbe":   handlers,
	"postStart":      handlers,
	"preStop":        handlers,
	"resourceClaims": {"resourceClaimName", "resourceClaimTemplateName"},
	"clientConfig":   {"url", "service"},
	"defaultBackend": {"service", "resource"},
	"port":           {"name", "number"},
	"paramRef":       {"name", "selector"},
}

// dependent is a field that is allowed only while another has a certain value.
type dependent struct{ field, on, value string }

var (
	rollingUpdate    = dependent{"rollingUpdate", "type", "RollingUpdate"}
	localhostProfile = dependent{"localhostProfile", "type", "Localhost"}
)

// dependents are listed by their dictionary's own field, after the kind if they hold only for one.
var dependents = map[string]dependent{
	"Deployment strategy":                 rollingUpdate,
	"StatefulSet updateStrategy":          rollingUpdate,
	"CustomResourceDefinition conversion": {"webhook", "strategy", "Webhook"},
	"seccompProfile":                      localhostProfile,
	"appArmorProfile":                     localhostProfile,
}

// switchExclusive adds to a patch a null for each live field that cannot stay beside one that the
// patch sets, and reports whether there was any. A merge would keep both, and the server refuse that.
func switchExclusive(resource kube.Resource, patch, live map[string]any) (switched bool) {
	if !isBuiltIn(resource) {
		return false
	}
	eachPair(patch, live, func(p pair) {
		if p.replaced || p.live == nil || p.desired["$patch"] != nil || !isTyped(resource, p.at) {
			return
		}
		for _, field := range excluded(resource, p) {
			if _, named := p.desired[field]; !named && p.live[field] != nil {
				p.desired[field], switched = nil, true
			}
		}
	})
	return resource.Is("", "ConfigMap") && moveConfigMapKeys(patch, live) || switched
}

// excluded returns the fields that may not be set beside those that the pair's desired sets.
func excluded(resource kube.Resource, p pair) []string {
	choices := oneOf[p.at.last()]
	switch {
	case p.at.last() == "volumes":
		// Every field but the name is a source.
		choices = slices.Concat(slices.Collect(maps.Keys(p.live)), slices.Collect(maps.Keys(p.desired)))
		choices = slices.DeleteFunc(choices, func(field string) bool { return field == "name" || field[:min(1, len(field))] == "$" })
	case p.at.last() == "spec" && resource.Is("policy", "PodDisruptionBudget"):
		choices = []string{"minAvailable", "maxUnavailable"}
	}
	if slices.ContainsFunc(choices, func(field string) bool { return p.desired[field] != nil }) {
		return choices
	}
	rule, found := dependents[resource.Kind+" "+p.at.last()]
	if !found {
		rule, found = dependents[p.at.last()]
	}
	switch chosen := nested.Get[string](p.desired, rule.on); {
	case !found:
	case chosen != "" && chosen != rule.value:
		return []string{rule.field}
	case rule == rollingUpdate && p.desired[rule.field] != nil && p.live[rule.on] == "Recreate":
		// The server's default allows it. To leave OnDelete would restart pods, so that must be asked for.
		return []string{rule.on}
	}
	return nil
}

// moveConfigMapKeys removes a key from data when the patch puts it in binaryData, and the reverse.
func moveConfigMapKeys(patch, live map[string]any) (moved bool) {
	for to, from := range map[string]string{"data": "binaryData", "binaryData": "data"} {
		for key, value := range nested.Map(patch, to) {
			_, named := nested.Map(patch, from)[key]
			if value == nil || named || nested.Map(live, from)[key] == nil {
				continue
			}
			if _, given := patch[from]; !given {
				patch[from] = map[string]any{}
			}
			if keys := nested.Map(patch, from); keys != nil {
				keys[key], moved = nil, true
			}
		}
	}
	return moved
}
