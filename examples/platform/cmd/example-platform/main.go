// Command example-platform holds the modules of example.platform.
package main

import (
	"kubego/examples/platform/modules/database"
	featureflag "kubego/examples/platform/modules/feature_flag"
	"kubego/module_utils/ansible"
)

func main() {
	ansible.Main([]ansible.Module{database.Module, featureflag.Module})
}
