package lookup

import (
	"context"
	"errors"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/manifest"
)

// ResourceName is the command behind the k8s_config_resource_name filter.
var ResourceName = ansible.Plugin("config-resource-name", resourceName)

type filterInput struct {
	// A ConfigMap or a Secret.
	Resource any `opt:"resource,private"`
}

func resourceName(ctx context.Context, task *ansible.Task, input *filterInput) (string, error) {
	if _, ok := input.Resource.(map[string]any); !ok {
		return "", errors.New("resource must be a dictionary; for YAML text, use the from_yaml filter first")
	}
	// Reading it as the k8s module does makes both hash the same bytes.
	documents, err := manifest.Source{Definition: input.Resource}.Load(ctx, task, manifest.Download{})
	if err != nil {
		return "", err
	}
	if len(documents) == 0 || documents[0].GetName() == "" {
		return "", errors.New("resource must have a metadata.name key to generate a resource name")
	}
	object := documents[0].Unstructured
	if !manifest.AppendHash(task, object) {
		return "", fmt.Errorf("the kind of %s must be ConfigMap or Secret, not %q", object.GetName(), object.GetKind())
	}
	return object.GetName(), nil
}
