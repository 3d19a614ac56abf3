package install

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const exampleBinary = "example-settings"

// example is the collection example.settings, made with the SDK outside the checkout.
type example struct{ source, installed, compressed string }

// withSharedBuilds is withGo with the flags that make uses, without which the standard library would be compiled anew.
func withSharedBuilds(t *testing.T, h *harness.H) {
	withGo(t, h)
	h.Env["GOFLAGS"], h.Env["CGO_ENABLED"] = "-trimpath -buildvcs=false", "0"
}

// makeExample works as docs/sdk.md says. The runtime's checkout is gone before anything is installed.
func makeExample(t *testing.T, h *harness.H) example {
	withSharedBuilds(t, h)
	e := example{filepath.Join(h.Dir, "my settings"), filepath.Join(h.Dir, "collections"), filepath.Join(h.Dir, "dist", "example-settings-0.1.0.tar.gz")}
	goCommand := func(args ...string) *harness.Run {
		return h.Command("go", append([]string{"-C", e.source}, args...)...)
	}
	sdk := func(args ...string) *harness.Run {
		return goCommand(append([]string{"tool", "kubego-sdk"}, args...)...)
	}
	runtime := copySource(h)
	h.Command(filepath.Join(h.Checkout, "build/kubego-sdk"), "new", "example.settings", "--go-module", "example.com/team/settings.go", "--runtime", runtime, "--dir", e.source).OK()
	goCommand("mod", "vendor").OK()
	require.NoError(t, os.RemoveAll(runtime))
	h.Env["GOMODCACHE"] = filepath.Join(h.Dir, "no modules")

	sdk("add", "package").OK()
	assert.FileExists(t, e.source+"/docs/modules/package.md")
	h.Command("sh", "-ec", `cp -r "$1"/examples/settings/modules/* "$1/tests/playbooks/install/testdata/probe" "$2/modules"`, "sh", h.Checkout, e.source).OK()
	require.NoError(t, os.RemoveAll(e.source+"/modules/package"))
	byHand := h.WriteFile("my settings/plugins/modules/by_hand.py", "# A module in Python.\n")

	stale := sdk("generate", "--check")
	assert.Equal(t, 1, stale.Code)
	assert.Contains(t, stale.Stderr, "cmd/example-settings/main.go")
	goCommand("generate", "./cmd/example-settings/main.go").OK()
	sdk("generate", "--check").OK()
	assert.Empty(t, names(t, e.source, "*", "modules", "package.*"), "a removed module's files go")
	require.NoError(t, os.Remove(byHand), "what was not generated stays")

	sdk("install", "--collections-path", e.installed).OK()
	packed := sdk("dist", "--compress", "always", "--output", filepath.Dir(e.compressed)).OK()
	assert.Regexp(t, `(?s)names no repository.*--repository.*names no licence`, packed.Stderr)
	return e
}

func TestCollectionMadeWithTheSDK(t *testing.T) {
	builder := harness.Offline(t)
	e := makeExample(t, builder)
	folder := filepath.Join(e.installed, "ansible_collections/example/settings")
	binary := filepath.Join(folder, "libexec", hostPlatform, exampleBinary)

	t.Run("binary", func(t *testing.T) {
		assert.Less(t, len(builder.ReadFile(binary)), 5_000_000)
		info, err := buildinfo.ReadFile(binary)
		require.NoError(t, err)
		require.NotEmpty(t, info.Deps)
		for _, module := range info.Deps {
			assert.NotRegexp(t, `k8s\.io|helm\.sh`, module.Path)
		}
		assert.Regexp(t, `(?s)Go: LICENSE.*kubego@v0.0.0: LICENSE\s+Apache License`, builder.ReadFile(folder+"/THIRD-PARTY-NOTICES.txt"))
	})
	for _, set := range ansibles {
		t.Run(set, func(t *testing.T) {
			h := harness.New(t)
			h.Ansible, h.Env["ANSIBLE_COLLECTIONS_PATH"] = set, e.installed
			useExampleLocally(t, h, binary)
			useExampleOverSSH(t, h, checksum(h, binary))
		})
	}
	t.Run("beside kubego.core", func(t *testing.T) { useExampleBesideCore(t, harness.New(t), e) })
	t.Run("become", func(t *testing.T) { useExampleAsNobody(t, harness.Offline(t), e) })
	t.Run("from git", func(t *testing.T) { useExampleFromGit(t, harness.Offline(t), e) })
	t.Run("compressed", func(t *testing.T) { useCompressedExample(t, harness.New(t), e, checksum(builder, binary)) })
	t.Run("editor", func(t *testing.T) { useExampleInAnEditor(t, harness.Offline(t), e) })
	t.Run("sanity", func(t *testing.T) { checkSanity(t, harness.Offline(t), e.installed, "example/settings") })
	t.Run("release", func(t *testing.T) { releaseExample(t, harness.Offline(t), e) })
	t.Run("faults", func(t *testing.T) { generateFaultyExample(t, harness.Offline(t), e) })
}

func useExampleLocally(t *testing.T, h *harness.H, binary string) {
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	h.Command("ansible-vault", "encrypt", h.WriteFile("files/vaulted.txt", "in the vault")).OK()
	h.WriteFile("templates/sum.j2", "sum: {{ 1 + 1 }}")
	run := h.Play(`
		- module_defaults:
		    group/example.settings.settings: {path: local.json}
		  block:
		    - {name: "converges: set", example.settings.json_key: {key: server.port, value: 8080}}
		    - {name: facts, json_facts: {}, collections: [example.settings]}
		- {name: vault, example.settings.probe: {src: vaulted.txt}}
		- {name: async, example.settings.probe: {template: sum.j2}, async: 120, poll: 1}
		- {name: "fails: no kubego.core", ansible.builtin.debug: {msg: "{{ lookup('kubego.core.k8s') }}"}}
	`)
	assert.JSONEq(t, `{"server": {"port": 8080}}`, h.ReadFile("local.json"))
	assert.EqualValues(t, 8080, run.Task("facts").Get("ansible_facts.settings.server.port"))
	assert.Equal(t, "in the vault", run.Task("vault").Get("text"))
	assert.Equal(t, binary, run.Task("vault").Get("binary"), "it runs in place")
	assert.Equal(t, "sum: 2", run.Task("async").Get("text"))
	assert.Regexp(t, "not found", run.Task("no kubego.core").Msg())

	page := h.Command("ansible-doc", "example.settings.probe", "example.settings.hello").OK().Stdout
	for _, text := range []string{"A file to wait for.", "The user who ran the module.", "The example.settings maintainers", "owner"} {
		assert.Contains(t, page, text)
	}
}

func useExampleOverSSH(t *testing.T, h *harness.H, sum string) {
	s := startTarget(t, h, "", "")
	run := s.playbook(map[string]map[string]any{"host": nil}, `
		- hosts: targets
		  gather_facts: false
		  tasks:
		    - {name: no Python, ansible.builtin.ping: {}, ignore_errors: true}
		    - {name: set, example.settings.json_key: &set {path: ~/remote.json, key: host, value: web}}
		    - {name: again, example.settings.json_key: *set}
		    - {name: facts, example.settings.json_facts: {path: ~/remote.json}}
		    - {name: template, example.settings.probe: {template: sum.j2}}
	`).OK()
	assert.True(t, run.Task("no Python").Failed())
	assert.True(t, run.Task("set").Changed())
	assert.False(t, run.Task("again").Changed())
	assert.JSONEq(t, `{"host": "web"}`, h.ReadFile(s.home+"/remote.json"))
	assert.Equal(t, "web", run.Task("facts").Get("ansible_facts.settings.host"))
	assert.Equal(t, "sum: 2", run.Task("template").Get("text"))
	assert.Equal(t, filepath.Join(filepath.Dir(s.cache()), exampleBinary, sum), run.Task("template").Get("binary"))
	assert.Equal(t, 1, strings.Count(run.Output, "/"+exampleBinary+" TO "), "one upload")
}

func useExampleBesideCore(t *testing.T, h *harness.H, e example) {
	h.Env["ANSIBLE_COLLECTIONS_PATH"] += ":" + e.installed
	h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
	playbook := h.StartPlaybook(`
		- hosts: localhost
		  gather_facts: false
		  tasks:
		    - {name: ours, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}, register: found}
		    - {name: theirs, example.settings.hello: {path: greeting, name: "{{ found.resources[0].metadata.name }}"}}
		    - {name: long, example.settings.probe: {await: done, deleted: their thing}}
	`)
	awaitOutput(t, playbook, "the file is not there yet")
	h.WriteFile("done", "")
	assert.Contains(t, playbook.Wait().OK().Stdout, "- delete  their thing\n")
	assert.Equal(t, "Hello, "+h.Namespace+"!\n", h.ReadFile("greeting"))
}

func useExampleAsNobody(t *testing.T, h *harness.H, e example) {
	needSudo(h)
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = e.installed
	h.Vars["ansible_system_tmpdirs"] = []string{openFolder(t, h, "temporary")}
	run := h.Play(`[{name: probe, example.settings.probe: {}, become: true, become_user: nobody}]`)
	assert.EqualValues(t, nobody, run.Task("probe").Get("uid"))
}

func useExampleFromGit(t *testing.T, h *harness.H, e example) {
	h.Command("sh", "-ec", `cp -r "$1" source; cd source; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test`, "sh", e.source).OK()
	galaxyInstall(h, "git+file://"+h.Dir+"/source")
	withGo(t, h)
	h.Env["GOMODCACHE"] = filepath.Join(h.Dir, "no modules")
	run := h.Play(`[{name: "converges: greet", example.settings.hello: {path: greeting}}]`)
	assert.Equal(t, 1, strings.Count(run.Stderr, "example.settings: building "+exampleBinary))
}

func generateFaultyExample(t *testing.T, h *harness.H, e example) {
	withSharedBuilds(t, h)
	h.Command("cp", "-r", e.source, "source").OK()
	const path = "source/modules/hello/module.go"
	sound := h.ReadFile(path)
	for _, fault := range []struct{ old, new, message string }{
		{`opt:"name"`, `opt:"name,secert"`, "secert"},
		{"// Whom to greet.", "", "example.com/team/settings.go/modules/hello.options.Name needs a comment"},
		{`Name: "hello"`, `Name: "probe"`, "both define the module probe"},
	} {
		require.Contains(t, sound, fault.old)
		h.WriteFile(path, strings.Replace(sound, fault.old, fault.new, 1))
		run := h.Command(filepath.Join(h.Checkout, "build/kubego-sdk"), "generate", "--dir", "source")
		assert.Equal(t, 1, run.Code)
		assert.Contains(t, run.Stderr, fault.message)
	}
	h.WriteFile(path, sound)
	h.Command("diff", "-r", e.source, "source").OK()
}

// The SDK makes the same files for this collection as `make generate` does, and builds the example where it lies.
func TestSDKInTheCheckout(t *testing.T) {
	h := harness.Offline(t)
	withGo(t, h)
	sdk := filepath.Join(h.Checkout, "build/kubego-sdk")
	h.Command(sdk, "install", "--dir", h.Checkout, "--bin", filepath.Join(h.Checkout, "build/bin"), "--collections-path", ".").OK()
	for _, folder := range []string{"plugins", "meta", "docs"} {
		h.Command("diff", "-r", "-x", "__pycache__", "-x", "*.go", filepath.Join(h.Checkout, folder), "ansible_collections/kubego/core/"+folder).OK()
	}
	h.Command(sdk, "install", "--dir", filepath.Join(h.Checkout, "examples/settings"), "--collections-path=~/collections").OK()
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = filepath.Join(h.Home, "collections")
	h.Play(`[{name: set, example.settings.json_key: {path: app.json, key: a, value: b}}]`)
	assert.JSONEq(t, `{"a": "b"}`, h.ReadFile("app.json"))
}
