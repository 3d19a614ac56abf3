// Package harness runs real playbooks and modules for tests, each test in a
// namespace and a home of its own. See docs/testing.md.
//
// Its methods fail the test rather than return errors.
package harness

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
)

// H is one test's surroundings.
type H struct {
	// Namespace is the test's own, and the variable ns in playbooks. Being unique,
	// it also makes a good name for cluster-wide objects.
	Namespace string
	// Dir holds the playbooks, and is the working directory of every command.
	Dir string
	// Home is the private HOME.
	Home string
	// Checkout is the top folder of the project.
	Checkout string
	// Env is the whole environment of every command, less PATH unless set here.
	Env map[string]string
	// Vars are the variables of each Play.
	Vars map[string]any
	// Ansible is the set of scripts/tools that runs playbooks: "ansible",
	// "ansible-2.16" or "reference". It may also be the full path of a bin folder.
	Ansible string

	// Kubeconfig is the path of the kubeconfig in KUBECONFIG.
	Kubeconfig string
	// Admin is what Kubeconfig holds: an administrator whom only this test uses.
	Admin cluster.Credentials
	// Token is a bearer token of cluster.TokenUser, an administrator whom all tests
	// share. Requests and the check-mode guard do not see its use.
	Token string

	t       testing.TB
	scratch string
	api     *api
	audit   *auditLog
	private *cluster.Cluster
}

// New prepares a test that runs in parallel with others on the shared cluster.
func New(t *testing.T) *H {
	t.Helper()
	t.Parallel()
	return Serial(t)
}

// Serial is New without t.Parallel. Other packages still run beside it, so a test
// that drains or taints the node belongs in tests/playbooks/exclusive, and must put
// back what it changes. One that breaks discovery can be Private.
func Serial(t *testing.T) *H {
	t.Helper()
	h := prepare(t)
	access := cluster.FromEnvironment()
	if access.Kubeconfig == "" {
		h.Skip("there is no cluster in KUBEGO_TEST_KUBECONFIG: run `make test`")
	}
	h.join(access)
	return h
}

// Offline is New for a test that needs no cluster. It has no kubeconfig.
func Offline(t *testing.T) *H {
	t.Helper()
	t.Parallel()
	return prepare(t)
}

// Private is New on a control plane that is started for this test alone, with
// extra flags for its API server. It has no node.
func Private(t *testing.T, apiServerFlags ...string) *H {
	t.Helper()
	h := Offline(t)
	h.StartCluster(apiServerFlags...)
	return h
}

// StartCluster turns an Offline test into a Private one, for flags that name
// files or servers which the test must make first.
func (h *H) StartCluster(apiServerFlags ...string) {
	h.t.Helper()
	c, err := cluster.Start(h.t.Context(), cluster.Options{APIServerFlags: apiServerFlags})
	require.NoError(h.t, err)
	h.t.Cleanup(func() { require.NoError(h.t, c.Stop()) })
	h.private = c
	h.join(c.Access)
}

// RestartAPIServer kills a Private test's API server and waits for a new one.
func (h *H) RestartAPIServer() {
	h.t.Helper()
	require.NotNil(h.t, h.private, "only a harness.Private test may restart its API server")
	require.NoError(h.t, h.private.RestartAPIServer(h.t.Context()))
}

func prepare(t *testing.T) *H {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs only the tests that need no cluster and no installed collection")
	}
	checkout, err := cluster.Checkout()
	require.NoError(t, err)
	// Not t.TempDir: its long names overflow the path of a Unix socket, and
	// another user cannot enter it.
	scratch, err := os.MkdirTemp("", "test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(scratch)) })
	require.NoError(t, os.Chmod(scratch, 0o755))
	h := &H{
		Namespace: uniqueName("test"),
		Dir:       filepath.Join(scratch, "play"),
		Home:      filepath.Join(scratch, "home"),
		Checkout:  checkout,
		Ansible:   Ansibles()[0],
		t:         t,
		scratch:   scratch,
	}
	h.Vars = map[string]any{"ns": h.Namespace}
	h.Env = h.privateEnvironment()
	if os.Getenv(reuseVariable) == "false" {
		h.Env["KUBEGO_REUSE_CONNECTIONS"] = "false"
	}
	for _, dir := range []string{h.Dir, h.Home, h.Env["TMPDIR"]} {
		require.NoError(t, os.Mkdir(dir, 0o755))
	}
	return h
}

// Ansibles lists the values of H.Ansible for a test of what differs between versions: the newest and the oldest,
// or only the one in KUBEGO_TEST_ANSIBLE.
func Ansibles() []string {
	switch version := os.Getenv("KUBEGO_TEST_ANSIBLE"); {
	case version == "":
		return []string{"ansible", "ansible-2.16"}
	case version == "2.20":
		return []string{"ansible"}
	case filepath.IsAbs(version):
		return []string{version}
	default:
		return []string{"ansible-" + version}
	}
}

// Skip skips the test, or under CI=true fails it.
func (h *H) Skip(reason string) {
	h.t.Helper()
	if os.Getenv("CI") == "true" {
		h.t.Fatal("a skip is a failure under CI=true: " + reason)
	}
	h.t.Skip(reason)
}

// WriteFile writes a file under Dir and gives its full path. Text that starts
// with "#!" is made executable.
func (h *H) WriteFile(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(h.t, os.WriteFile(path, []byte(text), mode))
	return path
}

// ReadFile reads a file by its full path or its name under Dir.
func (h *H) ReadFile(name string) string {
	h.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(h.Dir, name)
	}
	text, err := os.ReadFile(name)
	require.NoError(h.t, err)
	return string(text)
}

// scratchFile writes a new file of the harness's own, outside Dir, Home and TMPDIR.
func (h *H) scratchFile(text string) string {
	h.t.Helper()
	path := filepath.Join(h.scratch, rand.Text())
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func uniqueName(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }
