package patch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/fingerprint"
)

const (
	settings = "---\n# Source: app/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, labels: {tier: a}}\ndata: {flag: 'on', size: '0644'}\n"
	widget   = "---\n# Source: app/widget.yaml\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one, namespace: other}\nspec: {size: '1', big: 9007199254740993}\n"
)

func TestManifest(t *testing.T) {
	const patchedSettings = "---\n# Source: app/settings.yaml\napiVersion: v1\ndata:\n  flag: \"on\"\n  size: \"yes\"\nkind: ConfigMap\nmetadata:\n  labels:\n    tier: a\n  name: settings\n"
	merge := map[string]any{"data": map[string]any{"size": "yes"}}
	for name, c := range map[string]struct {
		option Option
		want   string
	}{
		"data":                    {Option{merge, &Target{Kind: "ConfigMap"}}, patchedSettings + widget},
		"by label":                {Option{merge, &Target{LabelSelector: "tier in (a)"}}, patchedSettings + widget},
		"the release's namespace": {Option{merge, &Target{Namespace: "shop"}}, patchedSettings + widget},
		"its own name":            {Option{Patch: "kind: ConfigMap\nmetadata: {name: settings}\ndata: {size: 'yes'}"}, patchedSettings + widget},
		"no rename":               {Option{"metadata: {name: any}\ndata: {size: 'yes'}", &Target{Name: "set.*"}}, patchedSettings + widget},
		"operations":              {Option{"- {op: replace, path: /data/size, value: 'yes'}", &Target{Version: "v1", Kind: "Config.*"}}, patchedSettings + widget},
		"a deletion":              {Option{"$patch: delete", &Target{Kind: "ConfigMap"}}, widget},
		"part of a name":          {Option{merge, &Target{Name: "set"}}, settings + widget},
		"another type": {
			Option{"spec: {size: 2}", &Target{Group: "example.com"}},
			settings + "---\n# Source: app/widget.yaml\napiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: one\n  namespace: other\nspec:\n  big: 9007199254740993\n  size: 2\n",
		},
	} {
		list, err := Parse([]Option{c.option})
		require.NoError(t, err, name)
		pass := list.NewPass("shop")
		patched, err := pass.Manifest(settings + widget)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, patched, name)
		assert.Equal(t, c.want == settings+widget, pass.Finish(&release.Release{}) != nil, name)
	}
}

func TestParseRefuses(t *testing.T) {
	for want, option := range map[string]Option{
		"is empty":                {"# nothing", &Target{}},
		"not valid YAML (line 2)": {"a: b\nhunter2: [", &Target{}},
		"neither a dictionary":    {"patch.yml", &Target{}},
		"a JSON patch needs":      {Patch: "- {op: remove, path: /a}"},
		"needs a target, or":      {Patch: "spec: {}"},
		"its target":              {"spec: {}", &Target{Name: "("}},
	} {
		_, err := Parse([]Option{option})
		assert.ErrorContains(t, err, want)
	}
}

// Users' records hold this digest, so it must stay. It was worked out with sha256sum.
func TestTheDigestIsTheOneThatWasReleased(t *testing.T) {
	list, err := Parse([]Option{{"spec: {replicas: 2}", &Target{Kind: "Deployment"}}, {"- {op: remove, path: /a}", &Target{Name: "web"}}})
	require.NoError(t, err)
	assert.Equal(t, "15efe99d", fingerprint.Source{}.WithPatches(list.Content()).Patches)
}
