package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

const maxConfigBytes = 16 << 20

// gatherFile does for the script what Ansible and the Python half do for the plugins.
func gatherFile(task *ansible.Task, path string) (*result, error) {
	o, types := &options{}, k8sTypes
	if path == "" {
		return o.gather(context.Background(), task, "", types)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	config, err := readConfig(task, path)
	if err != nil {
		return nil, err
	}
	switch plugin, _ := config["plugin"].(string); plugin[strings.LastIndex(plugin, ".")+1:] {
	case "", "k8s":
	case "openshift":
		types = openShiftTypes
	default:
		return nil, fmt.Errorf("%s is for the plugin %s, not for k8s or openshift", path, plugin)
	}
	delete(config, "plugin")
	task.DropUnknown(config, o)
	if err := task.Bind(config, o, ansible.Rules{}); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range o.Connections {
		o.Connections[i].resolvePaths(filepath.Dir(path))
	}
	return o.gather(context.Background(), task, path, types)
}

func readConfig(task *ansible.Task, path string) (config map[string]any, err error) {
	data, err := text.ReadFile(path, maxConfigBytes)
	if errors.Is(err, text.ErrVaulted) || bytes.Contains(data, []byte("$ANSIBLE_VAULT;")) {
		return nil, fmt.Errorf("%s holds vaulted text, which only Ansible can read: pass the file itself to -i", path)
	} else if err != nil {
		return nil, err
	}
	documents, err := manifest.Dictionaries(path, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		task.Warn("%s sets nothing, so all of the current cluster is listed.", path)
		return map[string]any{}, nil
	case len(documents) > 1:
		return nil, fmt.Errorf("%s holds %d documents, and an inventory file is one", path, len(documents))
	}
	return documents[0], nil
}

// resolvePaths makes relative paths start at the inventory file's folder, as the connection plugin does.
func (c *connection) resolvePaths(folder string) {
	paths := []*string{&c.CACert, &c.ClientCert, &c.ClientKey}
	for i := range c.Kubeconfig.Paths {
		paths = append(paths, &c.Kubeconfig.Paths[i])
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(folder, *path)
		}
	}
}
