// Command kubego-helm holds what needs the Helm SDK, which would slow the start of every other module.
package main

import (
	"kubego/lookup/kustomize"
	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/cli"
	"kubego/modules/helm"
	helminfo "kubego/modules/helm_info"
	helmlist "kubego/modules/helm_list"
	helmplugin "kubego/modules/helm_plugin"
	helmplugininfo "kubego/modules/helm_plugin_info"
	helmpull "kubego/modules/helm_pull"
	helmregistryauth "kubego/modules/helm_registry_auth"
	helmreleases "kubego/modules/helm_releases"
	helmrepository "kubego/modules/helm_repository"
	helmrollback "kubego/modules/helm_rollback"
	helmtemplate "kubego/modules/helm_template"
	helmtest "kubego/modules/helm_test"
)

func main() {
	ansible.Main([]ansible.Module{
		helm.Module,
		helminfo.Module,
		helmlist.Module,
		helmplugin.Module,
		helmplugininfo.Module,
		helmpull.Module,
		helmregistryauth.Module,
		helmreleases.Module,
		helmrepository.Module,
		helmrollback.Module,
		helmtemplate.Module,
		helmtest.Module,
	}, kustomize.Lookup, cli.Command)
}
