package install

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// copySource copies the checkout as it stands, committed or not, to another path and with other times and modes.
func copySource(h *harness.H) string {
	source := filepath.Join(h.Dir, "source")
	h.Command("sh", "-ec", `umask 077; mkdir "$2"
		tar -C "$1" -c --exclude=./.git --exclude=./build --exclude=./dist --exclude='./.*_cache' . |
			tar -C "$2" -x --touch --no-same-permissions --no-same-owner`, "sh", h.Checkout, source).OK()
	return source
}

// withGo gives a test this machine's Go and its caches, so that a build only has to link.
func withGo(t *testing.T, h *harness.H) {
	output, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &h.Env))
	// Nothing is downloaded, but `go mod tidy` would ask the checksum database about a module that only the cache has.
	maps.Copy(h.Env, map[string]string{"PATH": h.Env["GOROOT"] + "/bin:" + h.Path(), "GOPROXY": "off", "GOSUMDB": "off"})
	// Its counters would be written to HOME while that is being removed.
	h.Command("go", "telemetry", "off").OK()
}

// galaxyInstall installs into the test's own home, which is then the only place with collections.
func galaxyInstall(h *harness.H, what ...string) string {
	delete(h.Env, "ANSIBLE_COLLECTIONS_PATH")
	h.Command("ansible-galaxy", append([]string{"collection", "install", "--offline"}, what...)...).OK()
	return filepath.Join(h.Home, ".ansible/collections/ansible_collections/kubego/core")
}

// useInstalled runs a playbook by both names, where there is no other Kubernetes client.
func useInstalled(t *testing.T, h *harness.H) {
	h.Command("sh", "-c", `! command -v kubectl && ! command -v helm && ! python3 -c 'import kubernetes'`).OK()
	run := h.Play(`
		- name: "converges: create"
		  kubego.core.k8s:
		    definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: "{{ ns }}"}}
		- name: old name
		  kubernetes.core.k8s_info: {kind: ConfigMap, name: app, namespace: "{{ ns }}"}
		- name: other binary
		  kubego.core.helm_plugin_info: {}
	`)
	assert.NotContains(t, run.Output, "kubego.core: building")
	assert.True(t, run.Task("other binary").Has("plugin_list"))
	assert.Len(t, run.Task("old name").List("resources"), 1)
	// Python leaves these in every collection, and verify objects to them.
	h.Command("find", filepath.Join(h.Home, ".ansible/collections"), "-name", "__pycache__", "-prune", "-exec", "rm", "-r", "{}", "+").OK()
	h.Command("ansible-galaxy", "collection", "verify", "--offline", "kubego.core").OK()
}

// Compressing these binaries takes a minute, so only TestRelease does it.
func TestTarballs(t *testing.T) {
	builder := harness.Offline(t)
	withGo(t, builder)
	const repository = "REPOSITORY=https://git.example.com/team/kubego"
	dist, source := filepath.Join(builder.Dir, "my dist"), copySource(builder)
	builder.Command("make", "-C", builder.Checkout, "dist", "DIST="+dist, "COMPRESS=never", repository).OK()
	builder.Command("make", "-C", source, "dist", "COMPRESS=never", repository, "PLATFORMS="+strings.Replace(hostPlatform, "-", "/", 1)).OK()

	sums := builder.ReadFile(dist + "/SHA256SUMS")
	assert.Equal(t, sums, builder.ReadFile(source+"/dist/SHA256SUMS"), "the build is not reproducible")
	tarballs, err := filepath.Glob(dist + "/*.tar.gz")
	require.NoError(t, err)
	require.Len(t, tarballs, 3)
	for _, path := range tarballs {
		assert.Contains(t, sums, checksum(builder, path)+"  "+filepath.Base(path)+"\n")
	}
	assert.Contains(t, builder.Command("make", "-C", source, "dist", "PLATFORMS=linux-x86_64").Stderr, `cannot build for "linux-x86_64"`)

	for _, set := range ansibles {
		t.Run(set, func(t *testing.T) {
			h := harness.New(t)
			h.Ansible = set
			collection := galaxyInstall(h, tarballs...)
			assert.Equal(t, names(t, h.Checkout, "build", "bin", "*"), names(t, collection, "libexec", hostPlatform, "*"))
			assert.Regexp(t, `(?s)helm.sh/helm/v3@\S+: LICENSE\s+Apache License.*k8s.io/client-go@`, h.ReadFile(collection+"/THIRD-PARTY-NOTICES.txt"))
			useInstalled(t, h)
		})
	}
}

func TestGitInstall(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		source := copySource(h)
		h.Command("sh", "-ec", `cd "$1"; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test`, "sh", source).OK()
		galaxyInstall(h, "git+file://"+source, "git+file://"+source+"#/redirects/kubernetes.core")
		require.NoError(t, os.RemoveAll(source))
		builds := filepath.Join(h.Env["XDG_CACHE_HOME"], "kubego", "builds")
		abandoned, lastYear := h.WriteFile("../home/.cache/kubego/builds/abandoned/"+hostPlatform+"/kubego", ""), time.Now().AddDate(-1, 0, 0)
		require.NoError(t, os.Chtimes(abandoned, lastYear, lastYear))
		onFourForks := func() *harness.Run {
			return h.Command("ansible", "all", "-i", "a,b,c,d,", "-c", "local", "-m", "kubego.core.helm_plugin_info")
		}

		h.Env["PATH"] = h.Tool(h.Ansible, "")
		assert.Contains(t, onFourForks().Output, "`go` is not on the controller's PATH")

		withGo(t, h)
		first := onFourForks().OK()
		assert.Len(t, first.Tasks, 4)
		assert.Equal(t, 1, strings.Count(first.Stderr, "kubego.core: building kubego-helm for "+hostPlatform), first.Output)
		assert.NoFileExists(t, abandoned)

		inventory := h.WriteFile("k8s.yml", "plugin: kubego.core.k8s\nconnections: [{name: lab, namespaces: ["+h.Namespace+"]}]\n")
		listing := h.Command("ansible-inventory", "-i", inventory, "--list").OK()
		assert.Contains(t, listing.Stderr, "kubego.core: building kubego for "+hostPlatform)
		assert.Contains(t, h.ParseJSON(listing.Stdout).Strings("all.children"), "lab")
		assert.Len(t, names(t, builds, "*", hostPlatform, "kubego"), 1)

		delete(h.Env, "PATH")
		useInstalled(t, h)

		s := startTarget(t, h, "", "")
		result, _ := s.read(nil)
		assert.Len(t, result.List("resources"), 1, result.Msg())

		withGo(t, h)
		s.fake("uname", "echo Unheard")
		result, _ = s.read(nil)
		assert.Contains(t, result.Msg(), "unsupported GOOS/GOARCH pair unheard/unheard")
	})
}

func TestCheckoutOnCollectionsPath(t *testing.T) {
	h := harness.New(t)
	withGo(t, h)
	h.Env["ANSIBLE_COLLECTIONS_PATH"] = filepath.Join(h.Dir, "collections")
	namespace := openFolder(t, h, "collections/ansible_collections/kubego")
	require.NoError(t, os.Rename(copySource(h), filepath.Join(namespace, "core")))
	const read = `[{name: read, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}}]`
	assert.Len(t, h.Play(read).Task("read").List("resources"), 1)

	h.WriteFile("collections/ansible_collections/kubego/core/cmd/kubego/edit.go", "package main\nnot Go\n")
	failure := h.Play(strings.Replace(read, "read", `"fails: edited"`, 1)).Task("edited")
	assert.Contains(t, failure.Msg(), "edit.go:2", "an edit is built, and the compiler's words reach the user")
}
