package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/shellopts"
	"kubego/module_utils/internal/shellwords"
)

// refusedFlags maps flags that playbooks hold inside options, and that are not honoured there, to what does their work.
var refusedFlags = map[string]string{
	"--set": "set_values", "--set-string": "set_values", "--set-json": "set_values", "--set-file": "set_values",
	"--values": "another item of values_files", "-f": "another item of values_files",
	"--show-only": "an item of helm_template's show_only", "-s": "an item of helm_template's show_only",
	"--api-versions": "helm_template's api_versions", "-a": "helm_template's api_versions",
	"--namespace": "release_namespace", "-n": "release_namespace", "--kube-context": "context", "--kubeconfig": "kubeconfig",
	"--history-max": "history_max", "--post-renderer-args": "a script that passes the arguments as post_renderer",
}

// refusedSwitches is refusedFlags for flags that take no value.
var refusedSwitches = map[string]string{
	"--dry-run": "check_mode", "--reuse-values": "reuse_values", "--reset-values": "reset_values",
	"--reset-then-reuse-values": "reset_then_reuse_values", "--keep-history": "purge: false",
}

// ReadShellSyntax reads the quotes and helm flags in the input's options and in a module's own, as shellopts
// describes. options is by option name, and flags maps more flags to the *string or *bool that they set.
func (in *Input) ReadShellSyntax(task *ansible.Task, options map[string]*string, flags map[string]any) error {
	var devel bool
	syntax := shellopts.Options{
		Values: map[string]*string{"chart_version": &in.ChartVersion, "chart_repo_url": &in.ChartRepoURL},
		Flags: map[string]any{
			"--version": &in.ChartVersion, "--repo": &in.ChartRepoURL, "--devel": &devel, "--dependency-update": &in.DependencyUpdate,
			"--plain-http": &in.PlainHTTP, "--insecure-skip-tls-verify": &in.Insecure,
			"--username": &in.login.Username, "--password": &in.login.Password, "--pass-credentials": &in.login.PassCredentials,
			"--ca-file": &in.login.CAFile, "--cert-file": &in.login.CertFile, "--key-file": &in.login.KeyFile,
		},
	}
	for i := range in.ValuesFiles {
		syntax.Values[fmt.Sprintf("values_files item %d", i+1)] = &in.ValuesFiles[i]
	}
	for name := range refusedFlags {
		syntax.Flags[name] = new(string)
	}
	for name := range refusedSwitches {
		syntax.Flags[name] = new(bool)
	}
	maps.Copy(syntax.Values, options)
	maps.Copy(syntax.Flags, flags)

	given, err := syntax.Read(task)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if instead := cmp.Or(refusedFlags[name], refusedSwitches[name]); instead != "" && flags[name] == nil {
			err = errors.Join(err, fmt.Errorf("the flag %s is not supported inside an option, as no helm program is run; use %s", name, instead))
		}
	}
	if devel && in.ChartVersion == "" {
		in.ChartVersion = ">0.0.0-0"
	}
	for i := range in.SetValues {
		item := &in.SetValues[i]
		if item.ValueType != "raw" {
			continue
		}
		var doubt string
		item.Value, doubt = unquoteSetValue(item.Value, syntax.Flags)
		if doubt != "" {
			task.Warn("set_values item %d is taken as it stands, although %s.", i+1, doubt)
		}
	}
	return err
}

// unquoteSetValue removes the quotes of an entry that is one quoted shell word. Any other stays literal: its
// spaces and backslashes may be meant. doubt says why such an entry looks as if it were written for a shell.
func unquoteSetValue(entry string, flags map[string]any) (value, doubt string) {
	words, err := shellwords.Split(entry)
	if err == nil && len(words) == 1 && strings.ContainsAny(entry, `'"`) {
		return words[0], ""
	}
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && flags[name] != nil {
			return entry, "it holds " + name + "; if that is meant as a flag of helm, use the module's options, or another item"
		}
	}
	if key, _, _ := strings.Cut(entry, "="); strings.Contains(key, `\\.`) {
		return entry, `its key holds \\. and no shell removes one backslash; write \. for a dot in a key`
	}
	return entry, ""
}
