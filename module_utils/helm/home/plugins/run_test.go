package plugins

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/plugin"
)

func TestHookCommand(t *testing.T) {
	t.Setenv("INHERITED", "process")
	t.Setenv("HELM_PLUGIN_DIR", "/another/plugin")
	elsewhere := plugin.PlatformCommand{OperatingSystem: "plan9", Command: "rc"}
	here := plugin.PlatformCommand{OperatingSystem: runtime.GOOS, Command: "$HELM_PLUGIN_DIR/install -v", Args: []string{"$INHERITED and more"}}
	for name, c := range map[string]struct {
		script   string
		commands []plugin.PlatformCommand
		want     []string
	}{
		"none":                 {"", nil, nil},
		"a script":             {"echo $HELM_PLUGIN_DIR", nil, []string{"sh", "-c", "echo $HELM_PLUGIN_DIR"}},
		"this platform's":      {"unused", []plugin.PlatformCommand{elsewhere, {Command: "any"}, here}, []string{"/my plugin/install", "-v", "process and more"}},
		"any platform's":       {"", []plugin.PlatformCommand{elsewhere, {Command: "any"}}, []string{"any"}},
		"only other platforms": {"unused", []plugin.PlatformCommand{elsewhere}, nil},
	} {
		metadata := plugin.Metadata{Hooks: plugin.Hooks{plugin.Install: c.script}, PlatformHooks: plugin.PlatformHooks{plugin.Install: c.commands}}
		assert.Equal(t, c.want, hookCommand(metadata, plugin.Install, map[string]string{"HELM_PLUGIN_DIR": "/my plugin"}), name)
	}
}
