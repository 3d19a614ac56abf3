package plugins

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/plugin"

	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/program"
)

// Schemes lists the URL schemes that the plugins serve. It is empty if they cannot be read.
func (in Installed) Schemes() (schemes []string) {
	plugins, _ := in.List()
	for _, p := range plugins {
		for _, downloader := range p.metadata.Downloaders {
			schemes = append(schemes, downloader.Protocols...)
		}
	}
	return schemes
}

// Fetch downloads an address through the first plugin that serves its scheme.
func (in Installed) Fetch(ctx context.Context, address string, access download.Access, limit int64) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	plugins, err := in.List()
	if err != nil {
		return nil, err
	}
	for _, p := range plugins {
		for _, downloader := range p.metadata.Downloaders {
			words := strings.Fields(downloader.Command)
			if len(words) == 0 || !slices.Contains(downloader.Protocols, scheme) {
				continue
			}
			variables := in.Settings.PluginVariables(p.Name, p.folder)
			variables["HELM_PLUGIN_USERNAME"], variables["HELM_PLUGIN_PASSWORD"] = access.Username, access.Password
			variables["HELM_PLUGIN_PASS_CREDENTIALS_ALL"] = strconv.FormatBool(access.PassCredentials)
			data, _, err := in.Settings.RunForCluster(ctx, program.Call{
				Path: filepath.Join(p.folder, words[0]), Args: slices.Concat(words[1:], []string{access.CertFile, access.KeyFile, access.CAFile, address}),
				Env: program.Pairs(variables), MaxOutput: limit,
			})
			if err != nil {
				return nil, fmt.Errorf("plugin %q: %w", p.Name, err)
			}
			return data, nil
		}
	}
	return nil, fmt.Errorf("no plugin serves the scheme %q; install one with helm_plugin", scheme)
}

func (in Installed) runHook(ctx context.Context, p Plugin, event string) (string, error) {
	variables := in.Settings.PluginVariables(p.Name, p.folder)
	argv := hookCommand(p.metadata, event, variables)
	if argv == nil {
		return "", nil
	}
	output, _, err := in.Settings.RunForCluster(ctx, program.Call{
		Path: argv[0], Args: argv[1:], Env: program.Pairs(variables), Unset: repositoryVariables, MaxOutput: maxPrintedBytes,
	})
	if err != nil {
		err = fmt.Errorf("the %s hook of plugin %q failed: %w", event, p.Name, err)
	}
	return string(output), err
}

// hookCommand returns nil if the plugin has no such hook for this platform.
func hookCommand(metadata plugin.Metadata, event string, variables map[string]string) []string {
	commands := metadata.PlatformHooks[event]
	if len(commands) == 0 {
		if metadata.Hooks[event] == "" {
			return nil
		}
		return []string{"sh", "-c", metadata.Hooks[event]}
	}
	chosen := forThisPlatform(commands)
	if chosen.Command == "" {
		return nil
	}
	argv := append(strings.Split(chosen.Command, " "), chosen.Args...)
	for i, word := range argv {
		argv[i] = os.Expand(word, func(name string) string {
			if value, set := variables[name]; set {
				return value
			}
			return os.Getenv(name)
		})
	}
	return argv
}

// forThisPlatform has the SDK choose among numbered placeholders: it would expand a real command from
// the process's environment. The zero command means that none fits.
func forThisPlatform(commands []plugin.PlatformCommand) plugin.PlatformCommand {
	numbered := slices.Clone(commands)
	for i := range numbered {
		numbered[i].Command = strconv.Itoa(i)
	}
	number, _, _ := plugin.PrepareCommands(numbered, false, nil)
	if i, err := strconv.Atoi(number); err == nil {
		return commands[i]
	}
	return plugin.PlatformCommand{}
}
