package fingerprint

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/release"
)

type values = map[string]any

// The labels are those that version 0.2.0 stored for these inputs. Never update one: users' records hold them too.
func TestChartLabelIsTheOneThatWasReleased(t *testing.T) {
	for name, c := range map[string]struct {
		chart        string
		values       values
		postRendered bool
		want         string
	}{
		"the least of a chart":                     {"minimal", values{}, false, "1.0eef24fa1bc9f981ff0ed321d4c77938b8561951.f2e42e0b"},
		"every metadata field, files and a schema": {"metadata", values{}, false, "1.2f322c41c31295016828e326a87e7347633362d1.f2e42e0b"},
		"dependencies and nested subcharts":        {"umbrella", values{}, false, "1.05a782faa2068e5ed52e7ec9d9a5d60017e526bb.f2e42e0b"},
		"requirements.yaml and its lock":           {"legacy", values{}, false, "1.5746b88ade24c8adcde58b97874fd551b579ab48.f2e42e0b"},
		"a float":                                  {"minimal", values{"size": 1e6}, false, "1.0eef24fa1bc9f981ff0ed321d4c77938b8561951.e7e00982"},
		"an integer":                               {"minimal", values{"size": int64(1e6)}, false, "1.0eef24fa1bc9f981ff0ed321d4c77938b8561951.91cf9939"},
		"a post-renderer":                          {"minimal", values{}, true, "1.0eef24fa1bc9f981ff0ed321d4c77938b8561951.7ce27e82"},
		"nested integers": {
			"minimal", values{"a": values{"b": int64(1)}, "list": []any{int64(2), "x"}, "on": true}, false,
			"1.0eef24fa1bc9f981ff0ed321d4c77938b8561951.08ca24dc",
		},
	} {
		t.Run(name, func(t *testing.T) {
			loaded, err := loader.LoadDir(filepath.Join("testdata", c.chart))
			require.NoError(t, err)
			assert.Equal(t, c.want, NewSource(Chart(loaded), c.values, c.postRendered).Label(1))
		})
	}
}

func TestSourceOf(t *testing.T) {
	for label, want := range map[string]Source{
		"2.abc.def":   {Chart: "abc", Settings: "def"},
		"1.abc.def":   {},
		"2.abc":       {},
		"2.abc.def.x": {},
		"":            {},
	} {
		source, found := SourceOf(&release.Release{Version: 2, Labels: map[string]string{"kubego.core/chart": label}})
		assert.Equal(t, want, source, label)
		assert.Equal(t, want != Source{}, found, label)
	}
}

// Users' records hold this label, so the digest must stay. It was worked out with sha256sum.
func TestAnswersLabel(t *testing.T) {
	const want = "7.f622197370eef5d2ad207aadfcd22f057f35200b"
	answers := Answers{KubeVersion: "v1.34.0", APIs: []string{"v1", "apps/v1"}, Objects: []string{"b@2", "a@1", "b@2"}}
	assert.Equal(t, want, answers.Label(7))

	labels := map[string]string{"kubego.core/answers": want}
	assert.True(t, answers.RecordedIn(&release.Release{Version: 7, Labels: labels}))
	assert.False(t, answers.RecordedIn(&release.Release{Version: 8, Labels: labels}), "Helm copied it from an earlier revision")
	assert.False(t, Answers{}.RecordedIn(&release.Release{Version: 7}))
}
