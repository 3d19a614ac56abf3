package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/sdk/collection"
	"kubego/sdk/project"
	"kubego/tests/harness"
)

func gitIn(h *harness.H, folder string, args ...string) {
	h.Command("git", append([]string{"-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).OK()
}

func commitAll(h *harness.H, folder string) {
	gitIn(h, folder, "init", "--quiet")
	gitIn(h, folder, "add", "--all")
	gitIn(h, folder, "commit", "--quiet", "--message", "test")
}

// checkSums does as docs/installing.md says, and returns the names in the folder.
func checkSums(t *testing.T, h *harness.H, folder string) []string {
	checked, all := h.Command("env", "-C", folder, "sha256sum", "-c", "SHA256SUMS").OK().Stdout, names(t, folder, "*")
	assert.Equal(t, len(all)-1, strings.Count(checked, ": OK\n"), "every other file has a checksum")
	return all
}

func inTarball(h *harness.H, tarball, name string) string {
	return h.Command("tar", "-xzOf", tarball, name).OK().Stdout
}

// Each further platform would take minutes, so releaseExample has several, and shows that a release is reproducible.
func TestRelease(t *testing.T) {
	builder := harness.Offline(t)
	withSharedBuilds(t, builder)
	source := copySource(builder)
	p, err := project.Load(source)
	require.NoError(t, err)
	commitAll(builder, source)
	gitIn(builder, source, "tag", "v"+p.Version)
	const repository = "https://git.example.com/team/kubego"
	builder.Command("make", "-C", source, "release", "PLATFORMS="+hostPlatform, "REPOSITORY="+repository).OK()

	h := harness.Serial(t)
	folder, stem := filepath.Join(h.Dir, "release"), "kubego-core-"+p.Version
	require.NoError(t, os.Rename(filepath.Join(source, "dist", p.Version), folder))
	require.NoError(t, os.RemoveAll(source))
	ours, redirects := stem+"-"+hostPlatform+".tar.gz", "kubernetes-core-6.5.999.tar.gz"
	assert.ElementsMatch(t, []string{ours, stem + ".tar.gz", redirects, "community-kubernetes-2.0.999.tar.gz", stem + ".cdx.json", "RELEASE-NOTES.md", "SHA256SUMS"}, checkSums(t, h, folder))
	assert.Less(t, len(h.ReadFile(folder+"/"+ours)), collection.GalaxyLimit)
	assert.Regexp(t, "^# kubego.core "+p.Version+"\n(?s).*\n## .*\n\n- ", h.ReadFile(folder+"/RELEASE-NOTES.md"))
	for _, name := range []string{ours, redirects} {
		assert.Equal(t, repository, h.ParseJSON(inTarball(h, folder+"/"+name, "MANIFEST.json")).Get("collection_info.repository"), name)
	}

	h.Command("sh", "-c", "! command -v go").OK()
	galaxyInstall(h, folder+"/"+ours, folder+"/"+redirects)
	useInstalled(t, h)

	sbom := h.ParseJSON(h.ReadFile(folder + "/" + stem + ".cdx.json"))
	assert.Subset(t, sbom.Strings("components.*.name"), []string{"stdlib", "helm.sh/helm/v3", "k8s.io/client-go"})
	unpacked, err := filepath.Glob(filepath.Join(h.Env["XDG_CACHE_HOME"], "kubego/builds/*", hostPlatform, "kubego-helm"))
	require.NoError(t, err)
	require.Len(t, unpacked, 1)
	assert.Contains(t, sbom.JSON(), checksum(h, unpacked[0]), "the SBOM names the binary that runs")
}

func releaseExample(t *testing.T, h *harness.H, e example) {
	withGo(t, h)
	other := "darwin-arm64"
	release := func(source string) *harness.Run {
		return h.Command(filepath.Join(h.Checkout, "build/kubego-sdk"), "release", "--dir", source, "--platforms", hostPlatform+","+other)
	}
	refuses := func(message string) {
		t.Helper()
		run := release("first")
		assert.Equal(t, 1, run.Code)
		assert.Contains(t, run.Stderr, message)
		assert.NoDirExists(t, h.Dir+"/first/dist")
	}
	h.Command("cp", "-r", e.source, "first").OK()
	refuses("a release is made from a commit")
	h.WriteFile("first/changelogs/changelog.yaml", "releases: {0.0.9: {changes: {bugfixes: [Older.]}}}\n")
	commitAll(h, "first")
	gitIn(h, "first", "tag", "v0.0.9")
	refuses("git tag v0.1.0")
	gitIn(h, "first", "tag", "0.1.0")
	refuses("there are no changes for 0.1.0")
	h.WriteFile("first/changelogs/changelog.yaml", "releases: {0.1.0: {changes: {bugfixes: [Newer.]}}}\n")
	refuses("M changelogs/changelog.yaml")
	commitAll(h, "first")
	gitIn(h, "first", "tag", "v0.1.0")

	h.Command("sh", "-ec", `umask 077; git clone --quiet first second; echo '*.swp' >>second/.git/info/exclude; echo draft >second/docs/.notes.swp`).OK()
	gitIn(h, "first", "remote", "add", "origin", "https://deploy:a-token@git.example.com/team/settings.git")
	gitIn(h, "second", "remote", "set-url", "origin", "git@git.example.com:team/settings.git")
	assert.NotContains(t, release("first").OK().Output, "a-token")
	h.Env["GOAMD64"] = "v3"
	release("second").OK()
	folder := h.Dir + "/first/dist/0.1.0"
	h.Command("diff", "-r", folder, "second/dist/0.1.0").OK()
	assert.Contains(t, release("first").Stderr, "is not empty")

	const stem = "example-settings-0.1.0"
	assert.ElementsMatch(t, []string{stem + "-" + hostPlatform + ".tar.gz", stem + "-" + other + ".tar.gz", stem + ".tar.gz", stem + ".cdx.json", "RELEASE-NOTES.md", "SHA256SUMS"}, checkSums(t, h, folder))
	for suffix, platforms := range map[string][]string{"-" + other: {other}, "-" + hostPlatform: {hostPlatform}, "": {other, hostPlatform}} {
		listing := h.Command("tar", "-tzf", folder+"/"+stem+suffix+".tar.gz").OK().Stdout
		assert.Equal(t, len(platforms), strings.Count(listing, "/"+exampleBinary+"\n"), suffix)
		for _, platform := range platforms {
			assert.Contains(t, listing, "libexec/"+platform+"/"+exampleBinary)
		}
	}
	assert.Equal(t, "https://git.example.com/team/settings", h.ParseJSON(inTarball(h, folder+"/"+stem+".tar.gz", "MANIFEST.json")).Get("collection_info.repository"))

	delete(h.Env, "PATH")
	h.Env["PYTHONDONTWRITEBYTECODE"] = "1"
	galaxyInstall(h, folder+"/"+stem+".tar.gz")
	h.Command("ansible", "localhost", "-m", "example.settings.hello", "-a", "path=greeting").OK()
	h.Command("ansible-galaxy", "collection", "verify", "--offline", "example.settings").OK()
}
