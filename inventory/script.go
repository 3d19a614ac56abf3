package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"kubego/module_utils/ansible"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

// Script is the binary as an inventory script. Ansible calls one with flags alone.
var Script = ansible.Command{Name: "inventory", Default: true, Run: script}

const (
	configVariable = "KUBEGO_INVENTORY_CONFIG"
	maxConfigBytes = 16 << 20
	usage          = `Usage: kubego [--config FILE] --list | --host NAME

Prints the containers and services of Kubernetes clusters as an Ansible inventory script does.
To run a module instead: kubego MODULE ARGUMENTS-FILE. kubego --modules lists them.

`
)

func script(args []string) int {
	flags := pflag.NewFlagSet("kubego", pflag.ContinueOnError)
	list := flags.Bool("list", false, "print all groups, and all hosts with their variables")
	host := flags.String("host", "", "print the variables of the host with this `name`")
	config := flags.String("config", os.Getenv(configVariable), "an inventory `file`, as the plugins take; "+configVariable+" sets it too")
	help := flags.BoolP("help", "h", false, "print this help")
	err := flags.Parse(args)
	if err == nil && *help {
		fmt.Print(usage + flags.FlagUsages())
		return 0
	}
	if err == nil && (*list == flags.Changed("host") || flags.NArg() > 0) {
		err = errors.New("give either --list or --host, and no other argument")
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "kubego: %v\n\n%s%s", err, usage, flags.FlagUsages())
		return 2
	}

	task := ansible.NewTask("The inventory script")
	found, err := gatherFile(task, *config)
	for _, warning := range task.Warnings() {
		fmt.Fprintln(os.Stderr, "kubego: warning:", warning)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(found.answer(*list, *host))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "kubego:", task.Scrub(err.Error()))
		return 1
	}
	return 0
}

func (r *result) answer(list bool, host string) vars {
	if !list {
		if r.Hostvars[host] == nil {
			return vars{}
		}
		return r.Hostvars[host]
	}
	all := vars{"_meta": vars{"hostvars": r.Hostvars}}
	for name, g := range r.Groups {
		all[name] = g
	}
	return all
}

func gatherFile(task *ansible.Task, path string) (*result, error) {
	o, types := &options{}, k8sTypes
	if path == "" {
		return o.gather(context.Background(), task, "", types)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	config, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	if plugin, _ := config["plugin"].(string); strings.HasSuffix(plugin, "openshift") {
		types = openShiftTypes
	}
	delete(config, "plugin")
	task.DropUnknown(config, o)
	if err := task.Bind(config, o, ansible.Rules{}); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range o.Connections {
		o.Connections[i].anchor(filepath.Dir(path))
	}
	return o.gather(context.Background(), task, path, types)
}

func readConfig(path string) (config map[string]any, err error) {
	data, err := text.ReadFile(path, maxConfigBytes)
	if errors.Is(err, text.ErrVaulted) || bytes.Contains(data, []byte("$ANSIBLE_VAULT;")) {
		return nil, fmt.Errorf("%s holds vaulted text, which only Ansible can read: pass the file itself to -i", path)
	} else if err != nil {
		return nil, err
	}
	documents, err := manifest.Dictionaries(path, data)
	if len(documents) > 1 {
		return nil, fmt.Errorf("%s holds %d documents, and an inventory file is one", path, len(documents))
	} else if len(documents) == 0 {
		return nil, err
	}
	return documents[0], err
}

// anchor starts relative paths where the connection plugin will start them.
func (c *connection) anchor(folder string) {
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
