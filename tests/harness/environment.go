package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
)

// privateEnvironment inherits nothing, so that no K8S_AUTH_*, HELM_* or proxy
// variable of the developer's reaches a test.
func (h *H) privateEnvironment() map[string]string {
	home := func(path string) string { return filepath.Join(h.Home, path) }
	return map[string]string{
		"HOME":             h.Home,
		"TMPDIR":           filepath.Join(h.scratch, "tmp"),
		"LC_ALL":           "C.UTF-8",
		"XDG_CACHE_HOME":   home(".cache"),
		"XDG_CONFIG_HOME":  home(".config"),
		"XDG_DATA_HOME":    home(".local/share"),
		"HELM_CACHE_HOME":  home(".cache/helm"),
		"HELM_CONFIG_HOME": home(".config/helm"),
		"HELM_DATA_HOME":   home(".local/share/helm"),

		"ANSIBLE_COLLECTIONS_PATH":           filepath.Join(h.Checkout, "build", "collections"),
		"ANSIBLE_CALLBACK_PLUGINS":           filepath.Join(h.Checkout, "tests", "harness", "callback"),
		"ANSIBLE_LOAD_CALLBACK_PLUGINS":      "true",
		"ANSIBLE_LOCALHOST_WARNING":          "false",
		"ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
		"ANSIBLE_NOCOLOR":                    "true",
		"ANSIBLE_NOCOWS":                     "true",
		// Ansible expands "~" by the user's name, which leads to the real home.
		"ANSIBLE_REMOTE_TMP": home(".ansible/tmp"),
		"ANSIBLE_ASYNC_DIR":  home(".ansible_async"),
	}
}

// reuseVariable set to false turns the run's helper off in playbooks. Set to true, it gives one also to
// the modules that a test runs without Ansible.
const reuseVariable = "KUBEGO_TEST_REUSE"

// standInRun names the test as if it were a run of Ansible. Its helper ends when the test's folder is removed.
func (h *H) standInRun() string {
	h.t.Helper()
	folder := filepath.Join(h.scratch, "run")
	require.NoError(h.t, os.MkdirAll(folder, 0o700))
	return fmt.Sprintf("%d:%s", os.Getpid(), folder)
}

// JoinRun makes the modules that the test runs without Ansible part of one run, as a port forward needs.
func (h *H) JoinRun() {
	h.t.Helper()
	h.Env["KUBEGO_RUN_WITHOUT_REUSE"] = h.standInRun()
}

// Tool gives the path of a program in a set of scripts/tools, or in a folder that is given by its full path.
func (h *H) Tool(set, name string) string {
	h.t.Helper()
	if filepath.IsAbs(set) {
		return filepath.Join(set, name)
	}
	bin, err := cluster.Tools(set)
	require.NoError(h.t, err)
	return filepath.Join(bin, name)
}

// Path is the PATH of commands when Env has none: Ansible and the system's
// programs, less kubectl and helm.
func (h *H) Path() string {
	h.t.Helper()
	folders := []string{h.Tool(h.Ansible, "")}
	for _, folder := range []string{"/usr/bin", "/bin", "/usr/sbin", "/sbin"} {
		folders = append(folders, h.withoutClients(folder))
	}
	return strings.Join(folders, ":")
}

// withoutClients gives folder itself or, if it holds kubectl or helm, a folder of
// links to all else in it. That is kept until the original changes.
func (h *H) withoutClients(folder string) string {
	h.t.Helper()
	clients := []string{"kubectl", "helm"}
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	if !slices.ContainsFunc(clients, func(name string) bool { return exists(filepath.Join(folder, name)) }) {
		return folder
	}
	info, err := os.Stat(folder)
	require.NoError(h.t, err)
	mirror := filepath.Join(h.Checkout, "build", "path", fmt.Sprint(filepath.Base(folder), "-", info.ModTime().UnixNano()))
	if exists(mirror) {
		return mirror
	}
	draft := mirror + "-" + h.Namespace
	require.NoError(h.t, os.MkdirAll(draft, 0o755))
	programs, err := os.ReadDir(folder)
	require.NoError(h.t, err)
	for _, program := range programs {
		if name := program.Name(); !slices.Contains(clients, name) {
			require.NoError(h.t, os.Symlink(filepath.Join(folder, name), filepath.Join(draft, name)))
		}
	}
	if err := os.Rename(draft, mirror); err != nil {
		require.DirExists(h.t, mirror, "another test did not get there first: %v", err)
		require.NoError(h.t, os.RemoveAll(draft))
	}
	return mirror
}
