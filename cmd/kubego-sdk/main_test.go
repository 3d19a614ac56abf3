package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const galaxy = "{namespace: acme, name: tools, version: 1.0.0, readme: README.md, authors: [Acme]}"

func TestRefusalsChangeNothing(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(checkout, "runtime"))
	require.NoError(t, os.MkdirAll("repository/.git", 0o755))
	for path, text := range map[string]string{
		"ansible_collections/acme/tools/galaxy.yml":      galaxy,
		"ansible_collections/acme/tools/modules/a/a.txt": "",
		"version/galaxy.yml":                             strings.Replace(galaxy, "1.0.0", "1.0", 1),
		"namespace/galaxy.yml":                           strings.Replace(galaxy, "acme", "../acme", 1),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	list := func() (paths []string) {
		require.NoError(t, filepath.WalkDir(".", func(path string, _ os.DirEntry, err error) error { paths = append(paths, path); return err }))
		return paths
	}
	before := list()
	const inTools = " --dir ansible_collections/acme/tools"
	for line, message := range map[string]string{
		"":                                 "name a command",
		"build":                            `no command "build"`,
		"new":                              "new needs NAMESPACE.NAME",
		"new acme.tools":                   "needs --runtime",
		"new tools --runtime runtime":      "not of the form NAMESPACE.NAME",
		"new Acme.tools --runtime runtime": `"Acme" cannot be a namespace`,
		"new acme.tools --runtime version": "version is not a checkout of kubego.core",
		"new acme.tools --runtime runtime --dir version":                     "version is not empty",
		"new acme.tools --runtime runtime --go-module a//b":                  "malformed",
		"new acme.tools --runtime runtime --go-module a//b --dir repository": "malformed",
		"new acme.tools --runtime runtime --dir missing/../version":          "version is not empty",
		"new aws.lambda --runtime runtime":                                   `"lambda" is a keyword of Python`,
		"new ansible.builtin --runtime runtime":                              "is Ansible's own",
		"add ../up" + inTools:                                                "cannot be a module's name",
		"add a" + inTools:                                                    "already exists",
		"generate":                                                           "has no galaxy.yml",
		"generate --dir version":                                             "the version must have three numbers",
		"install --dir namespace":                                            "cannot be a namespace",
		"install here":                                                       `does not take the argument "here"`,
		"install --collections-path ." + inTools:                             "would replace the source",
		"dist --repository https://me:token@git.example.com/a" + inTools:     "with no user or password",
		"dist --repository git.example.com/a" + inTools:                      "must be an http or https URL",
		"release" + inTools:                                                  "a release is made from a commit",
		"dist --compress yes":                                                "must be auto, always or never",
		"dist --platforms windows-amd64" + inTools:                           `cannot build for "windows-amd64"`,
	} {
		assert.ErrorContains(t, run(strings.Fields(line)), message, line)
	}
	assert.Equal(t, before, list())
}
