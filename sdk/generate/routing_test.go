package generate

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/sdk/project"
)

func routingWith(t *testing.T, own string) (string, error) {
	p := &project.Project{Dir: t.TempDir(), Galaxy: project.Galaxy{Namespace: "acme", Name: "tools"}}
	require.NoError(t, os.Mkdir(p.Path("meta"), 0o755))
	require.NoError(t, os.WriteFile(p.Path(ownRouting), []byte(own), 0o644))
	spec := ansible.Spec{Name: "motd", Group: "files", Deprecated: &ansible.Deprecation{Removal: "2031-12-31", Why: "It is slow.", Alternative: "Use banner."}}
	g := &generator{Project: p, files: map[string]string{}, modules: []module{{Description: ansible.Description{Spec: spec}}}}
	g.addRouting()
	return g.files["meta/runtime.yml"], errors.Join(g.faults...)
}

func TestOwnRoutingJoinsTheGenerated(t *testing.T) {
	text, err := routingWith(t, `
requires_ansible: ">=2.19"
action_groups: {files: [{metadata: {extend_group: [other.tools.files]}}], mine: [by_hand]}
plugin_routing:
  modules: {old: {redirect: acme.tools.motd, deprecation: {removal_date: 2030-01-01}}}
  lookup: {gone: {tombstone: {removal_version: 1.0.0}}}
`)
	require.NoError(t, err)
	assert.True(t, IsGenerated(text))
	assert.YAMLEq(t, `
requires_ansible: ">=2.19"
action_groups: {files: [motd, {metadata: {extend_group: [other.tools.files]}}], mine: [by_hand]}
plugin_routing:
  modules:
    motd: {action_plugin: acme.tools.run_module, deprecation: {removal_date: "2031-12-31", warning_text: It is slow. Use banner.}}
    old: {redirect: acme.tools.motd, deprecation: {removal_date: "2030-01-01"}}
  lookup: {gone: {tombstone: {removal_version: 1.0.0}}}
`, text)
}

func TestFaultyRoutingIsRefused(t *testing.T) {
	for own, want := range map[string]string{
		`plugin_routeing: {}`: "Ansible reads no key plugin_routeing",
		`plugin_routing: {modules: {motd: {redirect: a.b.c}}}`: "it routes the module motd, which still exists",
		`action_groups: {files: by_hand}`:                      "action_groups.files must be a list",
		`plugin_routing: [modules]`:                            "plugin_routing must be a dictionary",
		`{a: 1, a: 2}`:                                         "already set",
	} {
		_, err := routingWith(t, own)
		assert.ErrorContains(t, err, ownRouting)
		assert.ErrorContains(t, err, want)
	}
}
