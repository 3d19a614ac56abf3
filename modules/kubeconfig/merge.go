package kubeconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// sections names each list of a kubeconfig, and the key of an entry's settings.
var sections = map[string]string{"clusters": "cluster", "users": "user", "contexts": "context"}

// alternatives are two ways to give one setting. kubectl refuses a file with both, so the new one drops the old.
var alternatives = [][2]string{
	{"certificate-authority", "certificate-authority-data"}, {"client-certificate", "client-certificate-data"}, {"client-key", "client-key-data"},
}

// The choices of an entry's behavior, beside the default of merging.
const (
	behaviorReplace = "replace"
	behaviorKeep    = "keep"
	behaviorRemove  = "remove"
)

// edit returns the content with the options applied, and leaves the original as it is.
func (o *options) edit(task *ansible.Task, content map[string]any) (map[string]any, error) {
	config := map[string]any{"apiVersion": "v1", "kind": "Config"}
	maps.Copy(config, content)
	for _, entry := range o.Clusters {
		entry.apply(config, "clusters", entry.Cluster)
	}
	for _, entry := range o.Users {
		entry.apply(config, "users", entry.User)
	}
	for _, entry := range o.Contexts {
		entry.apply(config, "contexts", entry.Context)
	}
	if len(o.Preferences) > 0 {
		config["preferences"] = merge(config["preferences"], o.Preferences)
	}
	if o.CurrentContext != "" {
		config["current-context"] = o.CurrentContext
	}
	_, secrets := kube.RedactKubeconfig([]any{content, config})
	task.Conceal(secrets...)
	contexts, _ := config["contexts"].([]any)
	// Not an error: another file of KUBECONFIG may hold it.
	if current, _ := config["current-context"].(string); current != "" && (o.CurrentContext != "" || len(o.Contexts) > 0) && indexOf(contexts, current) < 0 {
		task.Warn("The current context is %q, but the file has no context of that name.", current)
	}
	// The options' numbers must compare equal to the file's.
	data, err := json.Marshal(config)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the kubeconfig: %w", err)
	}
	var normal map[string]any
	err = utiljson.Unmarshal(data, &normal)
	return normal, err
}

func (h header) apply(config map[string]any, section string, settings map[string]any) {
	list, _ := config[section].([]any)
	key, i := sections[section], indexOf(list, h.Name)
	switch {
	case i < 0 && h.Behavior == behaviorRemove, i >= 0 && h.Behavior == behaviorKeep:
	case h.Behavior == behaviorRemove:
		config[section] = slices.DeleteFunc(slices.Clone(list), func(item any) bool { return nameOf(item) == h.Name })
	case i < 0:
		config[section] = append(slices.Clone(list), map[string]any{"name": h.Name, key: merge(nil, settings)})
	default:
		entry := merge(list[i], nil)
		if h.Behavior == behaviorReplace {
			entry[key] = nil
		}
		entry[key] = merge(entry[key], settings)
		config[section] = slices.Replace(slices.Clone(list), i, i+1, any(entry))
	}
}

// merge is a JSON merge patch: dictionaries merge, null removes, and all else replaces.
func merge(old any, given map[string]any) map[string]any {
	merged := map[string]any{}
	own, _ := old.(map[string]any)
	maps.Copy(merged, own)
	for _, pair := range alternatives {
		if given[pair[0]] != nil || given[pair[1]] != nil {
			delete(merged, pair[0])
			delete(merged, pair[1])
		}
	}
	for key, value := range given {
		switch inner := value.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			merged[key] = merge(merged[key], inner)
		default:
			merged[key] = value
		}
	}
	return merged
}

func nameOf(item any) string {
	return nested.Get[string](item, "name")
}

func indexOf(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return nameOf(item) == name })
}
