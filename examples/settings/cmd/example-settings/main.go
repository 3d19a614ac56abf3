// Command example-settings holds the modules of example.settings.
package main

import (
	jsonfacts "kubego/examples/settings/modules/json_facts"
	jsonkey "kubego/examples/settings/modules/json_key"
	"kubego/module_utils/ansible"
)

func main() {
	ansible.Main([]ansible.Module{jsonfacts.Module, jsonkey.Module})
}
