package inventory

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// cluster is one entry of connections.
type cluster struct {
	name        string
	client      *kube.Client
	namespaces  []string
	lists       []*list
	kubeconfigs []string
	// settings are the host variables by which the connection plugin finds this cluster. They hold no credential.
	settings vars
}

func connect(task *ansible.Task, entry connection, source string, index int) (*cluster, error) {
	namespaces, err := entry.namespaces(task)
	if err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, entry.Connection)
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(client.Config.Host)
	if err != nil {
		return nil, err
	}
	c := &cluster{
		name:       cmp.Or(entry.Name, defaultName(server)),
		client:     client,
		namespaces: namespaces,
		settings:   vars{"ansible_connection": "kubego.core.kubectl", "ansible_remote_tmp": "/tmp/"},
	}
	for _, path := range client.KubeconfigPaths {
		if path == "" {
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		c.kubeconfigs = append(c.kubeconfigs, path)
	}
	if source != "" {
		c.settings["ansible_kubectl_inventory_source"], c.settings["ansible_kubectl_inventory_index"] = literal(source), index
	}
	// Defaults are pinned too: the current context may change before the last task has run.
	c.settings.optional("ansible_kubectl_kubeconfig", strings.Join(c.kubeconfigs, string(filepath.ListSeparator)))
	c.settings.optional("ansible_kubectl_context", client.Context)
	c.lists, err = c.plan(entry.selection)
	return c, err
}

// namespaces returns the names, sorted. It warns of an invalid one, for which the server would return an empty list.
func (c connection) namespaces(task *ansible.Task) (names []string, err error) {
	for _, name := range c.Namespaces {
		name = strings.TrimSpace(name)
		if name == "" {
			return nil, errors.New("namespaces holds an empty name")
		} else if validation.IsDNS1123Label(name) != nil {
			task.Warn("namespaces holds %q, and a name has only lower-case letters, digits and dashes; quote one such as no or on.", name)
		}
		names = append(names, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// defaultName leaves out a user and password in the URL.
func defaultName(server *url.URL) string {
	return strings.NewReplacer(".", "-", ":", "_").Replace(server.Host + strings.TrimRight(server.Path, "/"))
}
