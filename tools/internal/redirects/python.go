package redirects

import (
	_ "embed"
	"fmt"
	"strings"

	"kubego/module_utils/ansible"
)

//go:embed link_real.py
var linkReal string

// What other collections import from kubernetes.core's module_utils.
var moduleUtils = strings.Fields(`ansiblemodule apply args_common client/discovery client/resource common copy exceptions
	hashes helm helm_args_common k8s/client k8s/core k8s/exceptions k8s/resource k8s/runner k8s/service k8s/waiter
	k8sdynamicclient selector version`)

// Not an ImportError, which the importers catch and answer with advice of their own.
const unlinkedImport = `raise RuntimeError(
    "This needs Python code of the real kubernetes.core, which the redirects of kubego.core hide. "
    "Run ` + "`ansible localhost -m kubernetes.core.link_real`" + ` on the controller, "
    "with ` + "`--playbook-dir DIR`" + ` if the redirects are in DIR/collections."
)
`

// ansible-doc lists files, not redirects. When a task runs, the redirect wins.
const listingStub = `DOCUMENTATION = """
short_description: Runs kubego.core.%s
"""
`

// Ansible imports this package before it reads the routing of actions, which ansible-lint asks for first.
const lintHook = `"""Shows ansible-lint the files in plugins/modules, since a redirected name breaks its rule fqcn[canonical].

Tasks keep the redirects, by which both names of a module share their module_defaults.
"""

import sys

if "ansiblelint" in sys.modules:
    from ansible_collections.kubego.core.plugins.plugin_utils.runtime.ansible_private import plugin_routing

    routing = plugin_routing(sys.modules["ansible_collections.kubernetes.core"])
    routing["action"] = routing["modules"] = {}
`

// The action in kubego.core that the redirects lead to, and in which ansible-lint looks for main.
const namedAction = `from ..plugin_utils.compat.named_action import NamedAction


class ActionModule(NamedAction):
    name = %[1]q


def main() -> None:
    from ..plugin_utils.compat import lint

    lint.check_options(%[1]q)
`

// pythonFiles returns each file by its path. link_real swaps the folders module_utils and connection for links.
func pythonFiles(modules []ansible.Description) map[string]string {
	const plugins = Folder + "/kubernetes.core/plugins/"
	files := map[string]string{
		plugins + "action/__init__.py":    lintHook,
		plugins + "action/link_real.py":   linkReal,
		plugins + "connection/kubectl.py": fmt.Sprintf(listingStub, "kubectl") + "\n" + unlinkedImport,
	}
	for _, m := range modules {
		files["plugins/action/"+m.Name+".py"] = fmt.Sprintf(namedAction, m.Name)
		files[plugins+"modules/"+m.Name+".py"] = fmt.Sprintf(listingStub, m.Name)
	}
	for _, name := range moduleUtils {
		files[plugins+"module_utils/"+name+".py"] = unlinkedImport
	}
	return files
}

// actionImports sends Python's imports of the real action plugins to the link that link_real makes.
func actionImports(modules []ansible.Description) dict {
	const plugins = "ansible_collections.kubernetes.core.plugins."
	imports := dict{}
	for _, m := range modules {
		imports[plugins+"action."+m.Name] = dict{"redirect": plugins + "real_action." + m.Name}
	}
	return imports
}
