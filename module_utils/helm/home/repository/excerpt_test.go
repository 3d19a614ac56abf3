package repository

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

const usualIndex = `apiVersion: v1
entries:
  app:
  - description: |
      Looks like a key:

      db:
      # and a comment
    name: app
    urls:
    - app-1.0.0.tgz
    version: 1.0.0
  - name: app
    urls: [app-2.0.0.tgz]
    version: 2.0.0
  app-extra:
  - {name: app-extra, urls: [extra.tgz], version: 1.0.0}
  db:
  - name: db
    urls: [db.tgz]
    version: 3.0.0
generated: "2024-01-01T00:00:00Z"
`

func TestAnEntryIsTheSameAsInTheWholeIndex(t *testing.T) {
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(usualIndex) }
	asJSON, err := yaml.YAMLToJSON([]byte(usualIndex))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		index string
		// cut says that the entry of db is read without the others.
		cut bool
	}{
		"as helm writes it":          {usualIndex, true},
		"CRLF and a byte order mark": {"\uFEFF" + edited("\n", "\r\n"), true},
		"a document marker":          {"# mine\n---\n" + usualIndex, true},
		"indented lists":             {edited("\n  - ", "\n    - ", "\n    ", "\n      "), true},
		"deeper indentation":         {edited("\n  ", "\n     "), true},
		"quoted names":               {edited("\n  app:", "\n  'app':", "\n  db:", "\n  \"db\":"), true},
		"comments and blank lines":   {edited("\n  db:", "\n\n# next\n  db:\n# first"), true},
		"a chart with no versions":   {edited("\n  db:", "\n  old: []\n  db:"), true},
		"entries last, no newline":   {edited("\ngenerated: \"2024-01-01T00:00:00Z\"\n", ""), true},
		"a list at the top":          {edited("generated:", "publicKeys:\n- key\ngenerated:"), true},
		"an anchor in the entry":     {edited("name: db", "name: &n db\n    description: *n"), true},
		"an anchor in another entry": {edited("version: 2.0.0", "version: &v 2.0.0", "3.0.0", "*v"), false},
		"an alias for an entry":      {edited("  app-extra:", "  app-extra: &all", "\n  db:", "\n  copy: *all\n  db:"), false},
		"an entry on one line":       {edited("app-extra:\n  - ", "app-extra: [", "1.0.0}", "1.0.0}]"), false},
		"text that runs to the edge": {edited("  - name: app\n", "  - name: app\n    description: \"one\ntwo\"\n"), false},
		"an indented document":       {"  " + edited("\n", "\n  "), false},
		"a second document":          {usualIndex + "---\n" + edited("3.0.0", "4.0.0"), false},
		"JSON":                       {string(asJSON), false},
	} {
		whole, err := parseIndex([]byte(c.index))
		require.NoError(t, err, name)
		require.NotEmpty(t, whole.Entries["db"], name)
		for _, chart := range []string{"app", "app-extra", "db", "missing"} {
			index, _, err := parseEntries([]byte(c.index), chart)
			require.NoError(t, err, name)
			assert.Equal(t, whole.Entries[chart], index.Entries[chart], "%s: %s", name, chart)
			if chart == "db" {
				assert.Equal(t, c.cut, len(index.Entries) == 1, name)
			}
		}
	}
}

func TestWhatIsNoIndexIsRefused(t *testing.T) {
	for _, text := range []string{"", "<html>\n</html>\n", "entries:\n  db: []\n", strings.Replace(usualIndex, "app-extra:", "db:", 1)} {
		_, _, err := parseEntries([]byte(text), "db")
		assert.Error(t, err, text)
	}
}
