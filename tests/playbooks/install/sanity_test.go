package install

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// The other tests of `ansible-test sanity` install packages from PyPI.
var offlineSanityTests = strings.Fields(`action-plugin-docs compile empty-init ignores line-endings no-assert no-get-exception
	no-illegal-filenames no-smart-quotes replace-urlopen shebang symlinks use-argspec-type-path use-compat-six`)

func TestSanity(t *testing.T) {
	h := harness.Offline(t)
	checkSanity(t, h, h.Env["ANSIBLE_COLLECTIONS_PATH"], "kubego/core")
}

// checkSanity works on a copy of an installed collection, because ansible-test writes to it.
func checkSanity(t *testing.T, h *harness.H, collectionsPath, name string) {
	h.Ansible, h.Env["ANSIBLE_COLLECTIONS_PATH"] = "ansible-test", h.Dir
	folder := filepath.Join(h.Dir, "ansible_collections", name)
	h.Command("sh", "-ec", `mkdir -p "$2"; cp -R "$1/." "$2"`, "sh", filepath.Join(collectionsPath, "ansible_collections", name), folder).OK()
	inFolder := func(args ...string) *harness.Run { return h.Command("env", append([]string{"-C", folder}, args...)...) }
	inFolder(strings.Fields("ansible-test sanity --python 3.12 --test " + strings.Join(offlineSanityTests, " --test "))...).OK()

	// These two run without ansible-test, which would install their libraries first.
	scripts := h.Tool(h.Ansible, "../lib/python3.12/site-packages/ansible_test/_util/controller/sanity")
	assert.Empty(t, inFolder("python", scripts+"/code-smell/runtime-metadata.py", "meta/runtime.yml").OK().Output)

	h.Env["PYTHONPATH"], h.Env["PYTHONDONTWRITEBYTECODE"] = filepath.Join(h.Checkout, "tests/playbooks/install/testdata/sanity"), "1"
	found, ignored := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(h.ReadFile(folder + "/tests/sanity/ignore-2.20.txt")) {
		entry, reason, _ := strings.Cut(line, " # ")
		assert.NotEmpty(t, reason, entry)
		if strings.Contains(entry, " validate-modules:") {
			ignored[entry] = true
		}
	}
	for _, kind := range []string{"modules", "callback", "connection", "inventory", "lookup"} {
		args := []string{"python", scripts + "/validate-modules/validate.py", "--format", "json", "--arg-spec", "--collection", "ansible_collections/" + name, "--plugin-type", strings.TrimSuffix(kind, "s")}
		files := names(t, folder, "plugins", kind, "*.[ps][yh]")
		if len(files) == 0 {
			continue
		}
		for _, file := range files {
			args = append(args, "plugins/"+kind+"/"+file)
		}
		run := inFolder(args...)
		require.Empty(t, run.Stderr)
		reports := h.ParseJSON(run.Stdout)
		for path := range reports {
			for i := range reports.List(path + ".errors") {
				fault := reports.Map(fmt.Sprint(path, ".errors.", i))
				entry := path + " validate-modules:" + fault.Text("code")
				found[entry] = true
				assert.True(t, ignored[entry], "%s: %s", entry, fault.Text("msg"))
				if fault.Text("code") == "invalid-documentation" {
					assert.Contains(t, fault.Text("msg"), "secret: extra keys not allowed", "the entry hides nothing else")
				}
			}
		}
	}
	assert.Equal(t, ignored, found, "ansible-test also fails for an entry that is not needed")
}
