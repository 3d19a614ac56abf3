package pods

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// listing prints a tree's names, modes, links and checksums, alike here and in a pod.
const listing = `find . -mindepth 1 -exec stat -c '%a %F %n' {} + | sort | md5sum
find . -type f -exec sh -c 'for f do md5sum <"$f"; done' - {} + | sort | md5sum; find . -type l -exec readlink {} \;`

func runLocally(h *harness.H, script string) string {
	return strings.TrimSpace(h.Command("/bin/sh", "-ec", "export LC_ALL=C; "+script).OK().Stdout)
}

func writeAwkwardTree(h *harness.H) {
	for _, name := range []string{"a b", "it's", `"$(touch x)"`, "-rf", "new\nline", `back\slash`, "é", ".hidden", "a ./b", "%s", strings.Repeat("long", 60)} {
		h.WriteFile("files/site/"+name, name)
	}
	runLocally(h, `cd files/site; mkdir -m 750 empty; : >nothing; chmod 751 ./-rf; chmod 666 é; ln -s 'a b' link`)
}

func TestCopyFolders(t *testing.T) {
	h := start(t, "")
	for i := range 300 {
		h.WriteFile(fmt.Sprintf("files/site/many/%d", i), strings.Repeat(fmt.Sprint(i), 100))
	}
	writeAwkwardTree(h)
	inApp(h, "mkdir -m 1777 /into /merged; touch /merged/own")
	require.NoError(t, os.Mkdir(filepath.Join(h.Dir, "into"), 0o755))
	res := h.Play(`
		- name: "converges: to a new path"
		  kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: site, remote_path: /new/my site}
		- name: "converges: into a folder"
		  kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: site, remote_path: /into}
		- name: "converges: what it holds"
		  kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: site/, remote_path: /merged}
		- name: "converges: back to a new path"
		  kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, state: from_pod, remote_path: /new/my site, local_path: "{{ playbook_dir }}/deep/back"}
		- name: "converges: back into a folder"
		  kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, state: from_pod, remote_path: /into/site, local_path: "{{ playbook_dir }}/into"}
	`)
	want := runLocally(h, "cd files/site; "+listing)
	assert.Equal(t, want, inApp(h, "cd '/new/my site'; "+listing))
	assert.Equal(t, want, inApp(h, "cd /into/site; "+listing))
	assert.Equal(t, want, inApp(h, "cd /merged; rm own; "+listing))
	assert.Equal(t, want, runLocally(h, "cd deep/back; "+listing))
	assert.Equal(t, want, runLocally(h, "cd into/site; "+listing))
	assert.Equal(t, "1777\n1777", inApp(h, "stat -c %a /into /merged"))
	requests := 3
	if inputNeedsSPDY(h) {
		requests += 2 // Each stream first asks for a WebSocket.
	}
	for _, task := range []string{"to a new path", "back to a new path"} {
		assert.Equal(t, res.Task(task).Get("diff"), res.Task(task).Check.Get("diff"))
		assert.LessOrEqual(t, len(res.Task(task).Requests()), requests)
	}

	// Same size, another mode, and a new name.
	runLocally(h, `cd files/site; printf 'A B' >'a b'; chmod 600 many/7; echo >added`)
	up := h.Module("k8s_cp", onApp(h, map[string]any{"local_path": "files/site", "remote_path": "/new/my site", "_ansible_diff": true}))
	assert.Equal(t, "/new/my site/a b: file, mode 0644, new content\n/new/my site/added: file, mode 0644\n/new/my site/many/7: file, mode 0600\n", up.Get("diff.after"))
	down := h.Module("k8s_cp", onApp(h, map[string]any{"state": "from_pod", "local_path": "deep/back", "remote_path": "/new/my site", "_ansible_diff": true}))
	assert.Equal(t, 3, strings.Count(down.Text("diff.after"), "\n"))
	assert.Equal(t, runLocally(h, "cd files/site; "+listing), runLocally(h, "cd deep/back; "+listing))
}

func TestUploadedFilesGetTheRightModeAndOwner(t *testing.T) {
	h := start(t, "")
	h.WriteFile("tool", "#!/bin/sh\n")
	runLocally(h, "chmod 770 tool; chown 1234:5678 tool")
	inApp(h, `mkdir /d; echo old >/d/conf; chmod 664 /d/conf; chown 7:8 /d/conf; echo UTC >/zone; ln -s zone /localtime`)
	res := h.Play(`
		- {name: "converges: file", kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: tool, remote_path: /d}}
		- {name: "converges: no_preserve", kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, local_path: tool, remote_path: d/bare, no_preserve: true}}
		- {name: "converges: content", kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, content: "hunter2\n", remote_path: /d/new/secret}}
		- {name: "converges: over a file", kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, content: "", remote_path: /d/conf}}
		- {name: over a link, kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: app, content: CET, remote_path: /localtime}}
	`, "-vvv")
	assert.Equal(t, "770 1234:5678\n750 0:0\n600 0:0\n664 7:8", inApp(h, "cd /d; stat -c '%a %u:%g' tool bare new/secret conf"))
	assert.Equal(t, "hunter2", inApp(h, "cat /d/new/secret /d/conf"))
	assert.Equal(t, "UTC\nCET", inApp(h, "cat /zone /localtime"))
	assert.Equal(t, "bare\nconf\nnew\ntool", inApp(h, "ls -A /d"))
	assert.NotContains(t, res.Task("content").JSON(), "hunter2")
}

func TestDownloadKeepsALocalModeAndSkipsUnsafeLinks(t *testing.T) {
	h := start(t, "")
	h.WriteFile("kept", "old")
	runLocally(h, "chmod 640 kept")
	inApp(h, `echo new >/tool; chmod 770 /tool; mkdir /odd; cd /odd; echo twin >a; ln a b; ln -s /etc/passwd absolute; ln -s ../.. climbs; mkfifo pipe`)
	assertConverges(t, h, map[string]any{"state": "from_pod", "remote_path": "/tool", "local_path": "kept", "no_preserve": true})
	odd := assertConverges(t, h, map[string]any{"state": "from_pod", "remote_path": "/odd", "local_path": "odd"})
	assert.Equal(t, "new\n640", runLocally(h, "cat kept; stat -c %a kept"))
	assert.Equal(t, "a\nb\ntwin\ntwin", runLocally(h, "ls -A odd; cat odd/*"))
	assert.Len(t, odd.Warnings(), 3)
}

func TestCopyInInitAndRestrictedContainers(t *testing.T) {
	h := startOnly(t, func(*harness.H) string {
		return initializing + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {key: value}}\n" +
			pod("app", "", `securityContext: {runAsUser: 1000}, volumes: [{name: v, emptyDir: {}}, {name: c, configMap: {name: settings}}],
  containers: [{name: main, image: nginx, command: [sleep, "9999"], securityContext: {readOnlyRootFilesystem: true},
  volumeMounts: [{name: v, mountPath: /v}, {name: c, mountPath: /c}]}]`)
	})
	awaitInit(h)
	h.WriteFile("tool", "#!/bin/sh\n")
	runLocally(h, "chmod 770 tool; chown 1234:5678 tool")
	for _, args := range []map[string]any{
		{"pod": "starting", "container": "setup", "content": "go", "remote_path": "/go"},
		{"local_path": "tool", "remote_path": "/v/bin/"},
		{"state": "from_pod", "remote_path": "/c/key", "local_path": "key"},
		{"state": "from_pod", "remote_path": "/c", "local_path": "c"},
	} {
		assertConverges(t, h, args)
	}
	assert.Equal(t, "valuevalue", runLocally(h, "cat key c/key"))
	assertRefused(t, h.Module("k8s_cp", onApp(h, map[string]any{"content": "x", "remote_path": "/x"})), "Read-only file system")
}

func TestCopyRefusals(t *testing.T) {
	h := startOnly(t, func(*harness.H) string { return pair("app", "") })
	h.Kubectl("exec", "app", "--container=second", "--", "sh", "-c", "while p=$(which sh); do rm $p; done")
	for phrase, args := range map[string]map[string]any{
		"/bin is a folder":                              {"pod": "app", "container": "first", "content": "x", "remote_path": "/bin"},
		"is a special file":                             {"pod": "app", "container": "first", "content": "x", "remote_path": "/dev/null"},
		"gone does not exist in local filesystem":       {"pod": "app", "container": "first", "local_path": "gone", "remote_path": "/d"},
		"/gone does not exist in remote pod filesystem": {"pod": "app", "container": "first", "state": "from_pod", "local_path": "gone", "remote_path": "/gone"},
		`pods "gone" not found`:                         {"pod": "gone", "container": "first", "state": "from_pod", "local_path": "gone", "remote_path": "/d"},
		"option 'container' should be set":              {"pod": "app", "content": "x", "remote_path": "/x"},
		"needs sh and tar":                              {"pod": "app", "container": "second", "content": "x", "remote_path": "/x"},
	} {
		args["namespace"] = h.Namespace
		assertRefused(t, h.Module("k8s_cp", args), phrase)
	}
}

func TestCopyWithGNUTools(t *testing.T) {
	h := startOnly(t, withGNUTools)
	writeAwkwardTree(h)
	for _, args := range []map[string]any{
		{"local_path": "files/site", "remote_path": "/site"},
		{"local_path": "back", "remote_path": "/site", "state": "from_pod"},
	} {
		assertConverges(t, h, args)
	}
	assert.Equal(t, runLocally(h, "cd files/site; "+listing), runLocally(h, "cd back; "+listing))
}

// assertConverges is a "converges:" task without Ansible's start-up, and gives the run that made the change.
func assertConverges(t *testing.T, h *harness.H, args map[string]any) (changing *harness.Result) {
	t.Helper()
	all := onApp(h, map[string]any{})
	maps.Copy(all, args)
	for i, checkMode := range []bool{true, false, false, true} {
		all["_ansible_check_mode"] = checkMode
		res := h.Module("k8s_cp", all)
		require.False(t, res.Failed(), res.Msg())
		assert.Equal(t, i < 2, res.Changed(), "run %d of %v", i+1, args)
		if i == 1 {
			changing = res
		}
	}
	return changing
}

func TestCopyLargeFile(t *testing.T) {
	h := start(t, "")
	writeRandomFile(t, filepath.Join(h.Dir, "large"), 200)
	for _, args := range []map[string]any{
		{"local_path": "large", "remote_path": "/large"},
		{"local_path": "back", "remote_path": "/large", "state": "from_pod"},
	} {
		assertConverges(t, h, args)
	}
	runLocally(h, "cmp large back")
	inApp(h, "rm /large")
}

func writeRandomFile(t *testing.T, path string, megabytes int) {
	file, err := os.Create(path)
	require.NoError(t, err)
	noise, block := rand.NewChaCha8([32]byte{}), make([]byte, 1e6)
	for range megabytes {
		_, _ = noise.Read(block)
		_, err := file.Write(block)
		require.NoError(t, err)
	}
	require.NoError(t, file.Close())
}
