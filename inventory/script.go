package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"kubego/module_utils/ansible"
)

// Script is the binary as an inventory script. Ansible calls one with flags alone.
var Script = ansible.Command{Name: "inventory", Default: true, Run: script}

const (
	configVariable = "KUBEGO_INVENTORY_CONFIG"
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
