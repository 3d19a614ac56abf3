package k8s_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// createCommands has the kubectl command that each module stands for.
var createCommands = map[string][]string{"k8s_configmap": {"create", "configmap"}, "k8s_secret": {"create", "secret", "generic"}}

func decoded(t *testing.T, secret harness.Object, key string) string {
	t.Helper()
	encoded, _ := secret.Map("data")[key].(string)
	value, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	return string(value)
}

func TestConfigDataEqualsKubectls(t *testing.T) {
	h := harness.New(t)
	const env = "# comment\n\n  A=1\nB=\"quoted\" # kept \nC=a=b\nD=\nFROM_ENV\ndotted.key-1=ü\n\tLAST=no newline"
	h.Env["FROM_ENV"] = "inherited"
	for name, content := range map[string]string{
		"plain.env": env, "crlf.env": strings.ReplaceAll(env, "\n", "\r\n") + "\r", "bom.env": "\ufeffZ=1\r\n" + env,
		"export.env": "export A=1", "space.env": "A =1", "digit.env": "1A=1", "twice.env": "A=1\nA=2", "latin1.env": "A=\xfc", "nokey.env": "=1",
		"conf/crlf.txt": "a\r\nb\r\n", "conf/bom.txt": "\ufeffa", "conf/binary": "\xff\xfe\x00\x01", "conf/empty": "", "conf/.hidden": "h", "conf/sub/deep": "d",
		"odd/a b": "x",
	} {
		h.WriteFile(name, content)
	}
	require.NoError(t, os.Symlink("../plain.env", filepath.Join(h.Dir, "conf/link")))
	for source, accepted := range map[string]bool{
		"plain.env": true, "crlf.env": true, "bom.env": true, "conf": true, "conf/link": true, "other=conf/binary": true,
		"export.env": false, "space.env": false, "digit.env": false, "twice.env": false, "latin1.env": false, "nokey.env": false, "missing.env": false,
		"odd": false, "key=conf": false, "=conf/empty": false, "key=": false, "missing": false,
	} {
		option, flag := "from_files", "--from-file="
		if strings.HasSuffix(source, ".env") {
			option, flag = "from_env_file", "--from-env-file="
		}
		for name, command := range createCommands {
			kubectl := h.Command(h.Tool("cluster", "kubectl"), slices.Concat(command, []string{"app", flag + source, "--dry-run=client", "-o=json"})...)
			result := h.Module(name, map[string]any{"name": "app", "namespace": h.Namespace, option: source})
			require.Equal(t, [2]bool{accepted, accepted}, [2]bool{kubectl.Code == 0, !result.Failed()}, "%s of %s: %s, %s", name, source, kubectl.Output, result.Msg())
			if accepted {
				want, live := h.ParseJSON(kubectl.Stdout), h.Get(command[1], "app")
				assert.Equal(t, []any{want["data"], want["binaryData"]}, []any{live["data"], live["binaryData"]}, "%s of %s", name, source)
				assert.Equal(t, source == "conf", len(result.Warnings()) == 1, "%s: %s", source, warnings(result))
			}
		}
	}
}

func TestConfigMapFromARolesFiles(t *testing.T) {
	h := harness.New(t)
	h.Apply(`{apiVersion: v1, kind: ConfigMap, data: {stale: a, logo: text}, binaryData: {port: /w==},
		metadata: {name: app, labels: {theirs: a, old: a}, annotations: {theirs: a}, ownerReferences: [{apiVersion: v1, kind: Namespace, name: ` +
		h.Namespace + `, uid: ` + h.Get("namespace", h.Namespace).Text("metadata.uid") + `}]}}`)
	before := h.Get("configmap", "app")
	const files = "roles/web/files/"
	for name, content := range map[string]string{
		"conf/logo": "\xff\x00", "conf/plain": "plain\n", "web.key": "key\r\n", "a.ini": "a", ".b.ini": "b", "app.env": "\ufeffA=1\r\n",
		"conf/sub/undecryptable": "$ANSIBLE_VAULT;1.1;AES256\n00\n",
	} {
		h.WriteFile(files+name, content)
	}
	require.NoError(t, os.Symlink("web.key", filepath.Join(h.Dir, files, "link.key")))
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	h.Command("ansible-vault", "encrypt", files+"conf/logo", files+"web.key", files+"app.env").OK()
	h.WriteFile("roles/web/tasks/main.yml", `
- name: files
  kubego.core.k8s_configmap:
    name: app
    namespace: "{{ ns }}"
    data: {port: 80, debug: true, raw: "{{ '/wE=' | b64decode }}"}
    from_files: [conf, tls.key=web.key, link.key, "*.ini"]
    from_env_file: app.env
    exclusive: true
    labels: {ours: 1, old: null}
`)
	res := h.Play(`
		- include_role: {name: web}
		- name: "converges: new"
		  kubego.core.k8s_configmap: {name: new, namespace: "{{ ns }}", data: {a: b}, annotations: {a: b, none: null}}
		- name: "converges: empty"
		  kubego.core.k8s_configmap: {name: new, namespace: "{{ ns }}", data: {}}
		- name: "converges: delete"
		  kubego.core.k8s_configmap: {name: new, namespace: "{{ ns }}", state: absent}
	`, "--diff")
	assertNoWarnings(t, res)
	live := h.Get("configmap", "app")
	assert.Equal(t, harness.Object{"port": "80", "debug": "true", "plain": "plain\n", "tls.key": "key\r\n", "link.key": "key\r\n", "a.ini": "a", "A": "1"}, live.Map("data"))
	assert.Equal(t, harness.Object{"logo": "/wA=", "raw": "/wE="}, live.Map("binaryData"))
	assert.Equal(t, harness.Object{"theirs": "a", "ours": "1"}, live.Map("metadata.labels"))
	for _, kept := range []string{"metadata.annotations.theirs", "metadata.ownerReferences", "metadata.uid"} {
		assert.Equal(t, before.Get(kept), live.Get(kept), kept)
	}
	assert.Equal(t, "********", res.Task("files").Get("diff.before.data.stale"), "some of its files are vaulted")
	assert.Equal(t, []any{"create", "b"}, []any{res.Task("new").Get("method"), res.Task("new").Get("result.data.a")})
	assert.Empty(t, harness.Writes(res.Task("new").Again.Requests()))
	assert.False(t, res.Task("empty").Has("result.data"))
	assert.Equal(t, []string{"app"}, names(h, "configmaps"))
}

func TestSecretKeepsWhatItGeneratedAndShowsNoValue(t *testing.T) {
	h := harness.New(t)
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", filepath.Join(h.Dir, "plan.json")
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: db}, type: example.com/own, stringData: {kept: kept-value, blank: '', stale: stale-value}}")
	h.WriteFile("db.env", "FROM_FILE=file-value\n")
	h.WriteFile("broken.env", "A=first\nbroken-value !\n")
	h.Vars["given"] = "given-value"
	res := h.Play(`
		- name: "converges: db"
		  kubego.core.k8s_secret: {name: db, namespace: "{{ ns }}", data: {user: "{{ given }}"}, from_env_file: db.env, generate: [password, kept, blank], exclusive: true}
		- name: "converges: new"
		  kubego.core.k8s_secret: {name: new, namespace: "{{ ns }}", type: kubernetes.io/basic-auth, generate: [password], generate_length: 8}
		- name: "fails: type"
		  kubego.core.k8s_secret: {name: db, namespace: "{{ ns }}", type: Opaque, data: {user: "{{ given }}"}}
		- name: "fails: line"
		  kubego.core.k8s_secret: {name: db, namespace: "{{ ns }}", from_env_file: broken.env}
		- name: "fails: not JSON"
		  kubego.core.k8s_secret: {name: pull, namespace: "{{ ns }}", type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: "{{ given }}"}}
	`, "--diff", "-vvv")
	db, created, task := h.Get("secret", "db"), h.Get("secret", "new"), res.Task("db")
	assert.Equal(t, []string{"FROM_FILE", "blank", "kept", "password", "user"}, task.Strings("data_keys"))
	assert.Equal(t, []string{"blank", "password"}, task.Strings("generated"))
	assert.Equal(t, task.Get("generated"), task.Check.Get("generated"))
	assert.Empty(t, task.Again.Get("generated"))
	assert.Equal(t, "********", task.Get("diff.before.data.stale"))
	assert.Equal(t, []string{"given-value", "kept-value", "example.com/own"}, []string{decoded(t, db, "user"), decoded(t, db, "kept"), db.Text("type")})
	assert.Regexp(t, "^[A-Za-z0-9]{32}$", decoded(t, db, "password"))
	assert.NotEqual(t, decoded(t, db, "password"), decoded(t, db, "blank"))
	assert.Regexp(t, "^[A-Za-z0-9]{8}$", decoded(t, created, "password"))
	assert.Equal(t, "kubernetes.io/basic-auth", created.Get("type"))
	assert.Regexp(t, "type.* immutable.*state: absent", res.Task("type").Msg())
	assert.Contains(t, res.Task("line").Msg(), "broken.env, line 2 is not KEY=value")
	plan := h.ReadFile("plan.json")
	assert.Contains(t, plan, "data.password")
	for _, value := range []string{"given-value", "kept-value", "stale-value", "file-value", "broken-value", decoded(t, db, "password"), decoded(t, created, "password")} {
		for _, form := range []string{value, base64.StdEncoding.EncodeToString([]byte(value))} {
			assert.False(t, strings.Contains(res.Output+plan, form), form)
		}
	}
}

func TestTwentyForksGenerateOneValue(t *testing.T) {
	h := harness.New(t)
	// The first round races to create the Secret, and the second to patch it.
	for _, keys := range [][]string{{"first"}, {"first", "second"}} {
		var forks []*harness.ModuleProcess
		for range 20 {
			forks = append(forks, h.StartModule("k8s_secret", map[string]any{"name": "db", "namespace": h.Namespace, "generate": keys}))
		}
		var generated []string
		for _, fork := range forks {
			result := fork.Result()
			require.False(t, result.Failed(), result.Msg())
			assert.Equal(t, len(result.Strings("generated")) > 0, result.Changed())
			generated = append(generated, result.Strings("generated")...)
		}
		assert.Equal(t, keys[len(keys)-1:], generated)
	}
}

func TestTokenSecretKeepsItsToken(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "serviceaccount", "robot")
	args := map[string]any{
		"name": "robot", "namespace": h.Namespace, "type": "kubernetes.io/service-account-token", "data": map[string]any{},
		"annotations": map[string]any{"kubernetes.io/service-account.name": "robot"},
	}
	require.True(t, h.Module("k8s_secret", args).Changed())
	h.Kubectl("wait", "--timeout=2m", "--for=jsonpath={.data.token}", "secret/robot")
	again := h.Module("k8s_secret", args)
	assert.False(t, again.Changed())
	assert.Contains(t, again.Strings("data_keys"), "token")
}

func TestSecretIsNotStoredInTheRecordOfASet(t *testing.T) {
	h := harness.New(t)
	applySet(t, h, "shop", configMap("ours"))
	result := h.Module("k8s_secret", map[string]any{"name": "shop", "namespace": h.Namespace, "generate": []string{"password"}})
	assert.Contains(t, result.Msg(), "is the record of a prune_set")
	assert.False(t, result.Changed())
	assert.False(t, h.Get("secret", "shop").Has("data"))
}

func TestConfigDataRefusesBadInputBeforeAnyWrite(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("half", strings.Repeat("x", 600<<10))
	h.WriteFile("vaulted", "$ANSIBLE_VAULT;1.1;AES256\n00\n")
	h.WriteFile("hollow/sub/deep", "")
	h.WriteFile("empty.env", "# nothing\n")
	h.WriteFile("wrapped.env", "A=first\nc2Vjb25k\n")
	for given, want := range map[string]string{
		`"labels": {"a": "b"}`:                    "gives no keys",
		`"from_env_file": "empty.env"`:            "gives no keys",
		`"data": {"a": "b"}, "generate": null`:    "generate is null",
		`"data": null, "generate": ["a"]`:         "data is null",
		`"data": {}, "from_files": null`:          "from_files is null",
		`"data": {}, "from_env_file": null`:       "from_env_file is null",
		`"data": {}, "namespace": ""`:             "namespace is empty",
		`"from_files": []`:                        "gives no keys",
		`"data": {}, "from_env_file": ""`:         "from_env_file is empty",
		`"data": {"a": null}`:                     `"a" is null`,
		`"data": {"a": 1.5}`:                      "quote it",
		`"data": {"a": {"b": "c"}}`:               "to_json",
		`"data": {"a/b": "c"}`:                    "not a valid key",
		`"data": {"a": "b"}, "generate": ["a"]`:   "given twice, by data and by generate",
		`"generate": ["a"], "generate_length": 0`: "from 8 to 4096",
		`"from_files": ["a=half", "b=half"]`:      "together exceed the limit of 1 MiB",
		`"from_files": ["` + h.HugeFile() + `"]`:  "exceeds the limit of 1 MiB",
		`"from_files": ["vaulted"]`:               "it is vaulted",
		`"from_env_file": "vaulted"`:              "it is vaulted",
		`"from_files": ["hollow"]`:                "hollow has no files",
		`"from_files": ["*.none"]`:                "*.none has no files",
		`"state": "absent"`:                       "needs namespace",
	} {
		assert.Contains(t, h.Module("k8s_secret", h.ParseJSON(`{"name": "app", `+given+`}`)).Msg(), want, given)
	}
	wrapped := h.Module("k8s_secret", map[string]any{"name": "app", "from_env_file": "wrapped.env"})
	assert.Contains(t, wrapped.Msg(), "wrapped.env, line 2 has no =")
	assert.NotContains(t, wrapped.JSON(), "c2Vjb25k")
	assert.Empty(t, harness.Writes(h.Requests()))
}

func TestConfigDataIsPreviewedInANewNamespace(t *testing.T) {
	h := harness.New(t)
	run := h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  module_defaults: {group/kubego.core.k8s: {namespace: "{{ ns }}-new"}}
		  tasks:
		    - {name: namespace, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-new"}}
		    - {name: config, kubego.core.k8s_configmap: {name: app, data: {a: b}}}
		    - {name: secret, kubego.core.k8s_secret: {name: app, generate: [password]}}
		    - {name: delete, kubego.core.k8s_secret: {name: app, state: absent}}
	`, "--check", "--diff").OK()
	for _, task := range run.Tasks {
		assert.True(t, task.Changed(), task.Name)
	}
	assert.Equal(t, "b", run.Task("config").Get("diff.after.data.a"))
	assert.Equal(t, "********", run.Task("secret").Get("diff.after.data.password"))
}
