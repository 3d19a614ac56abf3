// Package helmplugin installs, updates and removes a Helm plugin.
//
// Works in the folder that the `helm` program uses, which `HELM_PLUGINS` moves, and runs the
// plugin's hooks. If an install or update hook fails, the plugin is put back as it was. The Helm
// modules use downloader plugins for charts and values files. Hooks get the connection options in
// Helm's variables.
//
//kubego:added 0.1.0
package helmplugin

import (
	"context"
	"errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home/plugins"
	"kubego/module_utils/helm/shellopts"
)

// Module is helm_plugin.
var Module = ansible.Define(ansible.Spec{Name: "helm_plugin", Group: "helm", Rules: ansible.Rules{
	MutuallyExclusive: helm.Exclusive([]string{"plugin_name", "plugin_path"}),
	RequiredIf: []ansible.RequiredIf{
		{Option: "state", Value: "present", Requires: []string{"plugin_path"}},
		{Option: "state", Value: "absent", Requires: []string{"plugin_name"}},
		{Option: "state", Value: "latest", Requires: []string{"plugin_name"}},
	},
}}, run)

type options struct {
	// `present` installs from `plugin_path`. `latest` updates a plugin that came from git.
	State string `opt:"state" default:"present" choices:"present,absent,latest"`
	// A folder, which is linked, the path or URL of a `.tgz` or `.tar.gz` archive, or a git URL, which needs `git`.
	// A password in a git URL is not stored: to update such a plugin, give the URL again with a branch in `plugin_version`,
	// or set up a git credential helper for `state: latest`.
	PluginPath string `opt:"plugin_path"`
	// The plugin to update or remove.
	PluginName string `opt:"plugin_name"`
	// A git tag, branch or commit, or a constraint such as `^3.9`. A plugin at another version is replaced.
	PluginVersion string `opt:"plugin_version"`
	// Helm 3 cannot check a plugin's signature, so an explicit `true` is refused.
	Verify bool `opt:"verify" default:"true"`
	// Refused, for the same reason.
	Keyring string `opt:"keyring,path"`
	helm.Downloads
	helm.Connection
}

type result struct {
	// What became of the plugin.
	Msg string `json:"msg"`
	helm.Outcome
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	flags, err := shellopts.Options{
		Values: map[string]*string{"plugin_path": &o.PluginPath, "plugin_version": &o.PluginVersion},
		Flags:  map[string]any{"--version": &o.PluginVersion, "--verify": &o.Verify, "--keyring": &o.Keyring},
	}.Read(task)
	if err = errors.Join(err, o.RefuseFlags()); err != nil {
		return nil, err
	}
	if o.Verify && (task.Given("verify") || flags["--verify"]) || o.Keyring != "" {
		return nil, errors.New("verify: true and keyring need Helm 4: the Helm 3 SDK cannot check a plugin's signature; check it yourself and leave them out")
	}
	var change plugins.Change
	var verb, done, unchanged string
	files, out := o.HomeFor(task, "", o.Downloads), &result{}
	switch o.State {
	case "present":
		out.Command = helm.CommandLine(helm.Flags{"version": o.PluginVersion}, "plugin", "install", o.PluginPath)
		verb, done, unchanged = "Installed", "Plugin installed successfully", "Plugin already exists"
		change, err = files.Plugins.Install(ctx, ansible.ExpandPath(o.PluginPath), o.PluginVersion)
	case "latest":
		out.Command = helm.CommandLine(nil, "plugin", "update", o.PluginName)
		verb, done, unchanged = "Updated", "Plugin updated successfully", "Plugin is up to date"
		change, err = files.Plugins.Update(ctx, o.PluginName, o.PluginVersion)
		if change.Name == "" {
			unchanged = "Plugin not found"
		}
	case "absent":
		out.Command = helm.CommandLine(nil, "plugin", "uninstall", o.PluginName)
		verb, done, unchanged = "Uninstalled", "Plugin uninstalled successfully", "Plugin not found or is already uninstalled"
		change, err = files.Plugins.Remove(ctx, o.PluginName)
	}
	out.Msg, out.Stdout = unchanged, change.Output
	if change.Changed {
		out.Msg = done
	}
	if change.Changed && err == nil && !task.CheckMode {
		out.Stdout += verb + " plugin: " + change.Name + "\n"
	}
	return out, out.Finish(task, err)
}
