package reconcile

import (
	"slices"
	"strings"

	"kubego/module_utils/kube"
)

// The API groups that Kubernetes and OpenShift serve from Go types. A suffix would not do: the
// Gateway API and many others are CRDs under k8s.io.
var (
	kubernetesGroups = strings.Fields(`admissionregistration apiextensions apiregistration authentication authorization certificates
		coordination discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource scheduling
		storage storagemigration`)
	openShiftGroups = strings.Fields("apps build image oauth project route template user")
)

// isBuiltIn tells the kinds that take a strategic merge patch from custom resources, without a request.
func isBuiltIn(resource kube.Resource) bool {
	if name, ok := strings.CutSuffix(resource.Group, ".k8s.io"); ok {
		return slices.Contains(kubernetesGroups, name)
	}
	if name, ok := strings.CutSuffix(resource.Group, ".openshift.io"); ok {
		return slices.Contains(openShiftGroups, name)
	}
	// A CRD's group must have a dot.
	return !strings.Contains(resource.Group, ".")
}

// freeFormFields are the fields of built-in kinds that hold any JSON, by kind.
var freeFormFields = map[string]string{
	"CustomResourceDefinition": "openAPIV3Schema", "ControllerRevision": "data", "Template": "objects",
	"DeviceClass": "parameters", "ResourceClaim": "parameters", "ResourceClaimTemplate": "parameters",
}

// isTyped reports whether the dictionary at a path is known to be decoded into a Go type. Of a
// custom resource only the metadata is; the server itself drops nulls from the fields that its CRD declares.
func isTyped(resource kube.Resource, at path) bool {
	if !isBuiltIn(resource) {
		return len(at) > 0 && at[0] == "metadata"
	}
	field, hasFreeForm := freeFormFields[resource.Kind]
	return !hasFreeForm || !slices.Contains(at, field)
}

// replacedWhole gives the path of a dictionary that a strategic merge patch replaces rather than
// merges, or nil. Kubernetes has one such field.
func replacedWhole(resource kube.Resource) path {
	if resource.Is("policy", "PodDisruptionBudget") {
		return path{"spec", "selector"}
	}
	return nil
}
