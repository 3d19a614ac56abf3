package nodes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"kubego/tests/harness"
)

const handWritten = `# My clusters.
kind: Config
apiVersion: v1
x-team: platform
clusters:
- name: old # do not remove
  cluster:
    server: https://old.example.com
    insecure-skip-tls-verify: yes
users:
# The robot.
- name: robot
  user:
    token: old-marker # rotated yearly
    as: admin
- name: gone
  user:
    password: gone-marker
contexts: []
`

func modeOf(t *testing.T, path string) os.FileMode {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestKubeconfigKeepsWhatItDoesNotManage(t *testing.T) {
	h := harness.Offline(t)
	path := h.WriteFile("config", handWritten)
	require.NoError(t, os.Chmod(path, 0o644))
	res := h.Play(`
		- name: "converges: edit"
		  kubego.core.kubeconfig:
		    path: config
		    clusters:
		    - {name: old, behavior: keep, cluster: {server: "https://other.example.com"}}
		    - {name: new, cluster: {server: "https://new.example.com", proxy-url: "http://me:proxy-marker@proxy.example.com"}}
		    users: [{name: robot, user: {token: new-marker}}, {name: gone, behavior: remove}]
		    contexts: [{name: "no", context: {cluster: new, user: robot}}]
		    current_context: "no"
		    preferences: {colors: true}
	`, "-vvv")
	assert.Equal(t, `# My clusters.
kind: Config
apiVersion: v1
x-team: platform
clusters:
- name: old # do not remove
  cluster:
    server: https://old.example.com
    insecure-skip-tls-verify: yes
- cluster:
    proxy-url: http://me:proxy-marker@proxy.example.com
    server: https://new.example.com
  name: new
users:
# The robot.
- name: robot
  user:
    token: new-marker # rotated yearly
    as: admin
contexts:
- context:
    cluster: new
    user: robot
  name: "no"
current-context: "no"
preferences:
  colors: true
`, h.ReadFile("config"))
	assert.EqualValues(t, 0o600, modeOf(t, path))
	assert.NotContains(t, res.Output, "-marker")
	edit := res.Task("edit")
	assert.Equal(t, edit.Get("diff"), edit.Check.Get("diff"))
	assert.Equal(t, "******** (after)", edit.Get("diff.after.users.robot.user.token"))
	assert.Equal(t, "0644", edit.Get("diff.before.mode"))
	assert.Equal(t, []any{"old", "new"}, edit.Get("kubeconfig.clusters.*.name"))
}

func TestKubeconfigThatConnects(t *testing.T) {
	h := harness.New(t)
	h.Vars["server"], h.Vars["ca"], h.Vars["token"] = h.Admin.Server, h.Admin.CA, h.Token
	res := h.Play(`
		- name: "converges: create"
		  kubego.core.kubeconfig:
		    path: ~/new/config
		    clusters: [{name: test, cluster: {server: "{{ server }}", certificate-authority: missing.pem}}]
		    users: [{name: me, user: {username: me, password: unused}}]
		    contexts: [{name: test, context: {cluster: test, user: me, namespace: other}}]
		    current_context: test
		- name: "converges: copy"
		  kubego.core.kubeconfig:
		    path: ~/new/config
		    dest: ~/copy
		    clusters: [{name: test, cluster: {certificate-authority-data: "{{ ca | b64encode }}"}}]
		    users: [{name: me, behavior: replace, user: {token: "{{ token }}"}}]
		    contexts: [{name: test, context: {namespace: null}}]
		  register: copy
		- name: connect
		  kubego.core.k8s_info: {kubeconfig: "{{ copy.dest }}", kind: Namespace, name: "{{ ns }}"}
	`)
	assert.Len(t, res.Task("connect").List("resources"), 1)
	assert.Equal(t, `{"cluster":"test","user":"me"}`, res.Task("copy").Map("kubeconfig.contexts.0.context").JSON())
	assert.Contains(t, h.ReadFile(filepath.Join(h.Home, "new/config")), "missing.pem")
	assert.EqualValues(t, 0o700, modeOf(t, filepath.Join(h.Home, "new")))
}

func TestKubeconfigAsUsersSaveIt(t *testing.T) {
	h := harness.Offline(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(handWritten)
	require.NoError(t, err)
	edit := func(name, text string) string {
		path := h.WriteFile(name, text)
		change := args{"path": path, "users": []args{{"name": "robot", "user": args{"token": "new"}}}}
		assert.True(t, succeeds(t, h, "kubeconfig", change).Changed(), name)
		assert.False(t, succeeds(t, h, "kubeconfig", change).Changed(), name)
		return h.ReadFile(name)
	}
	clean := edit("clean", handWritten)
	for name, text := range map[string]string{
		"crlf": strings.ReplaceAll(handWritten, "\n", "\r\n"), "bom": "\ufeff" + handWritten, "utf16": wide, "separators": "---\n" + handWritten + "---\n",
	} {
		assert.Equal(t, clean, edit(name, text), name)
	}
	assert.Equal(t, "new", h.ParseJSON(edit("json", `{"users": [{"name": "robot", "user": {}}]}`)).Get("users.0.user.token"))
	assert.Contains(t, edit("comment", "# Nothing yet.\n"), "# Nothing yet.\n")
	assert.Contains(t, edit("empty", ""), "token: new")
	shared := edit("anchors", "users:\n- {name: robot, user: &shared {token: old}}\n- {name: twin, user: *shared}\n- {name: heir, user: {<<: *shared, as: x}}\n")
	assert.Equal(t, []int{1, 2}, []int{strings.Count(shared, "token: new"), strings.Count(shared, "token: old")}, shared)

	require.NoError(t, os.Symlink("clean", filepath.Join(h.Dir, "link")))
	succeeds(t, h, "kubeconfig", args{"path": "link", "current_context": "linked"})
	assert.Contains(t, h.ReadFile("clean"), "current-context: linked")
}

func TestKubeconfigRefusals(t *testing.T) {
	h := harness.Offline(t)
	for text, words := range map[string]string{
		"users: [":                        "line 1",
		"export TOKEN=shell-marker\n":     "not a valid kubeconfig",
		handWritten + "---\nusers: []\n":  "holds 2 documents",
		"$ANSIBLE_VAULT;1.1;AES256\n00\n": "vaulted",
		"users: [{name: a, user: {token: a-marker}}, {name: a, user: {token: b-marker}}]": "duplicate name",
		"x: " + strings.Repeat("[", 300) + strings.Repeat("]", 300):                       "200 levels",
	} {
		result := h.Module("kubeconfig", args{"path": h.WriteFile("config", text), "current_context": "a"})
		assert.Contains(t, result.Msg(), words)
		assert.NotContains(t, result.JSON(), "-marker")
		assert.Equal(t, text, h.ReadFile("config"))
	}
	fresh := filepath.Join(h.Dir, "folder", "config")
	refuses(t, h, "kubeconfig", args{"path": fresh, "users": []args{{"name": "a", "token": "misplaced"}}}, "token")
	refuses(t, h, "kubeconfig", args{"path": fresh, "users": []args{{"name": "a", "user": args{"client-key-data": "not base64"}}}}, "base64")
	refuses(t, h, "kubeconfig", args{"path": h.Dir}, "not a regular file")
	assert.True(t, succeeds(t, h, "kubeconfig", args{"path": fresh, "_ansible_check_mode": true}).Changed())
	assert.False(t, succeeds(t, h, "kubeconfig", args{"path": fresh, "users": []args{{"name": "a", "behavior": "remove"}}}).Changed())
	assert.NoDirExists(t, filepath.Dir(fresh))
}

func TestConcurrentKubeconfigEditsLoseNothing(t *testing.T) {
	h := harness.Offline(t)
	var forks []*harness.ModuleProcess
	for i := range 20 {
		forks = append(forks, h.StartModule("kubeconfig", args{"path": "shared/config", "users": []args{{"name": fmt.Sprint("fork-", i)}}}))
	}
	for _, fork := range forks {
		assert.True(t, fork.Result().Changed())
	}
	assert.Equal(t, 20, strings.Count(h.ReadFile("shared/config"), "name: fork-"))
	left, err := os.ReadDir(filepath.Join(h.Dir, "shared"))
	require.NoError(t, err)
	assert.Len(t, left, 1)
}
