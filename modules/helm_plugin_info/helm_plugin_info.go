// Package helmplugininfo lists the installed Helm plugins.
//
// Reads the folder that the `helm` program uses, which `HELM_PLUGINS` moves. It never changes
// anything. It needs no cluster, and takes the connection options so that it can share
// `module_defaults` with the other Helm modules.
//
//kubego:added 0.1.0
package helmplugininfo

import (
	"context"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home/plugins"
)

// Module is helm_plugin_info.
var Module = ansible.Define(ansible.Spec{Name: "helm_plugin_info", Group: "helm", Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()}}, run)

type options struct {
	// The one plugin to return. Without it, all are returned.
	PluginName string `opt:"plugin_name"`
	helm.Connection
}

type result struct {
	// The plugins.
	//kubego:sample [{name: diff, version: 3.9.0, description: Previews an upgrade}]
	PluginList []plugins.Plugin `json:"plugin_list"`
	helm.Outcome
}

func run(_ context.Context, task *ansible.Task, o *options) (*result, error) {
	if err := o.RefuseFlags(); err != nil {
		return nil, err
	}
	out := &result{PluginList: []plugins.Plugin{}}
	out.Command, out.Stdout = helm.CommandLine(nil, "plugin", "list"), "NAME\tVERSION\tDESCRIPTION\n"
	installed, err := helm.Downloads{}.Home(task).Plugins.List()
	for _, plugin := range installed {
		out.Stdout += fmt.Sprintf("%s\t%s\t%s\n", plugin.Name, plugin.Version, plugin.Description)
		if o.PluginName == "" || o.PluginName == plugin.Name {
			out.PluginList = append(out.PluginList, plugin)
		}
	}
	return out, out.Finish(task, err)
}
