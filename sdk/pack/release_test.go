package pack

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

func TestWebAddressOfARemote(t *testing.T) {
	const page = "https://git.example.com/team/tools"
	for remote, want := range map[string]string{
		page:           page,
		page + ".git/": page,
		"https://me:token@git.example.com/team/tools.git?access_token=token#token": page,
		"https://token@git.example.com/team/tools":                                 page,
		"git@git.example.com:team/tools.git":                                       page,
		"git.example.com:/team/tools":                                              page,
		"ssh://git@git.example.com:2222/team/tools.git":                            page,
		"http://git.example.com:8080/tools":                                        "http://git.example.com:8080/tools",
		"https://me:to/ken@git.example.com/tools":                                  "",
		"https://me:123/ken@git.example.com/tools":                                 "",
		"work:team/tools":                                                          "",
		"/srv/git/tools.git":                                                       "",
		"../tools":                                                                 "",
		"file:///srv/git/tools":                                                    "",
		"codecommit::eu-west-1://tools":                                            "",
		"":                                                                         "",
	} {
		assert.Equal(t, want, webAddressOf(remote), remote)
	}
}

func projectWith(t *testing.T, files map[string]string) *project.Project {
	p := &project.Project{Dir: t.TempDir(), Galaxy: project.Galaxy{Readme: "galaxy.yml"}}
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
		require.NoError(t, os.WriteFile(p.Path(name), []byte(text), 0o644))
	}
	return p
}

func TestTheFlagWinsOverTheRepositoryInGalaxyYML(t *testing.T) {
	p := projectWith(t, map[string]string{"galaxy.yml": "{repository: https://example.com/file, license: [MIT]}"})
	for flag, want := range map[string]string{"": "https://example.com/file", "https://example.com/flag": "https://example.com/flag"} {
		other := &collection.Collection{Info: map[string]any{}}
		c, err := Options{Repository: flag, Others: []*collection.Collection{other}}.load(p)
		require.NoError(t, err)
		assert.Equal(t, want, c.Info["repository"])
		assert.Equal(t, want, other.Info["repository"])
	}
}

func TestReleaseNotes(t *testing.T) {
	changelog := []byte(`releases:
  1.0.0: {changes: {bugfixes: [Old.]}}
  1.1.0:
    release_date: "2026-01-02"
    changes:
      bugfixes: ["Mends ` + "``a``" + `.", "See ` + "`the guide <https://example.com/guide>`__" + `."]
      own_section: [Last.]
      breaking_changes: ["First,\nin two lines."]
      release_summary: In short.
  1.2.0: {changes: {bugfixes: [{k8s: a colon}]}}
`)
	notes, err := releaseNotes(changelog, "acme.tools", "1.1.0")
	require.NoError(t, err)
	assert.Equal(t, "# acme.tools 1.1.0\n\nReleased on 2026-01-02.\n\nIn short.\n\n## Breaking changes\n\n- First,\n  in two lines.\n\n"+
		"## Bugfixes\n\n- Mends `a`.\n- See [the guide](https://example.com/guide).\n\n## Own section\n\n- Last.\n", string(notes))
	_, err = releaseNotes(changelog, "acme.tools", "1.2.0")
	require.ErrorContains(t, err, "put it in quotes")
}

func TestSanityIgnoresJoinTheProjectsOwn(t *testing.T) {
	const own = "plugins/action/run_module.py action-plugin-docs # mine\nplugins/lookup/a.py pep8:E501 # mine\n"
	p := projectWith(t, map[string]string{"tests/sanity/ignore-2.19.txt": own})
	c := &collection.Collection{Files: map[string]collection.File{"plugins/modules/by_hand.py": {}}}
	require.NoError(t, addSanityIgnores(c, p))
	assert.Regexp(t, "^"+own+`(plugins/modules/__launcher.sh .*\n)+$`, string(c.Files["tests/sanity/ignore-2.19.txt"].Data))
	assert.NotContains(t, string(c.Files["tests/sanity/ignore-2.20.txt"].Data), "mine")
}
