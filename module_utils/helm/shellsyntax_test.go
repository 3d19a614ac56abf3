package helm

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/download"
)

func TestQuotesInRawSetValues(t *testing.T) {
	for entry, want := range map[string]string{
		`notes."example\.com/team"=blue`: `notes.example\.com/team=blue`,
		`flags="-a 1 --wait"`:            `flags=-a 1 --wait`,
		`password='s3"cret'`:             `password=s3"cret`,
		`'a=1,b=$HOME'`:                  `a=1,b=$HOME`,
		`a=""`:                           `a=`,
		// These are not one quoted word.
		`a\.b=c\,d`: "", `path=C:\\dir`: "", `motd=it's`: "", `motd=say "hi"`: "", `flags=-a 1 -b 2`: "",
	} {
		task, in := ansible.NewTask("helm"), Input{Values: Values{SetValues: []setValue{{entry, "raw"}, {entry, "string"}}}}
		require.NoError(t, in.ReadShellSyntax(task, nil, nil))
		assert.Equal(t, []setValue{{cmp.Or(want, entry), "raw"}, {entry, "string"}}, in.SetValues)
		assert.Empty(t, task.Warnings(), entry)
	}
}

func TestALiteralSetValueThatLooksWrittenForAShellWarns(t *testing.T) {
	for entry, want := range map[string]string{`a=secret --set b=secret`: "it holds --set", `a\\.b=secret`: "for a dot in a key"} {
		task, in := ansible.NewTask("helm"), Input{Values: Values{SetValues: []setValue{{entry, "raw"}}}}
		require.NoError(t, in.ReadShellSyntax(task, nil, nil))
		assert.Equal(t, entry, in.SetValues[0].Value)
		require.Len(t, task.Warnings(), 1)
		assert.Contains(t, task.Warnings()[0], want)
		assert.NotContains(t, task.Warnings()[0], "secret")
	}
}

func TestFlagsInsideOptions(t *testing.T) {
	in := Input{Chart: Chart{ChartRepoURL: "https://example.com --username me --password 'a b' --devel"}, Values: Values{ValuesFiles: []string{`"my values.yml"`, "my values.yml"}}}
	require.NoError(t, in.ReadShellSyntax(ansible.NewTask("helm"), nil, nil))
	assert.Equal(t, Input{
		Chart: Chart{ChartRepoURL: "https://example.com", ChartVersion: ">0.0.0-0"}, Values: Values{ValuesFiles: []string{"my values.yml", "my values.yml"}},
		login: download.Access{Username: "me", Password: "a b"},
	}, in)

	for version, want := range map[string]string{
		"1.0 --set a=secret": "use set_values", "1.0 --dry-run": "use check_mode", "1.0 -n web": "use release_namespace", "1.0 --nonesuch": "--nonesuch",
	} {
		err := (&Input{Chart: Chart{ChartVersion: version}}).ReadShellSyntax(ansible.NewTask("helm"), nil, nil)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}
