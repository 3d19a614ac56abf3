package install

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// makePlatform builds the modules of examples/platform in a Go module of their own, beside a deprecated one with a deprecated option.
func makePlatform(t *testing.T, h *harness.H) (installed string) {
	withSharedBuilds(t, h)
	sdk := filepath.Join(h.Checkout, "build/kubego-sdk")
	h.Command(sdk, "new", "example.platform", "--runtime", h.Checkout, "--dir", "source").OK()
	// With the checkout's sums, tidy needs no network for the Kubernetes libraries.
	h.Command("sh", "-ec", `cd "$1/examples/platform"; cp -r modules meta ../../go.sum "$2"`, "sh", h.Checkout, h.Dir+"/source").OK()
	const hello = "source/modules/hello/module.go"
	h.WriteFile(hello, strings.Replace(h.ReadFile(hello), "Diff: true",
		`Diff: true, Deprecated: &ansible.Deprecation{Removal: "2031-12-31", Why: "Nobody reads it.", Alternative: "Use copy."}`, 1))
	h.WriteFile(hello, strings.Replace(h.ReadFile(hello), `opt:"name"`, `opt:"name" deprecated:"2.0.0"`, 1))
	h.Command("go", "-C", "source", "mod", "tidy", "-e").OK()
	h.Command(sdk, "install", "--dir", "source", "--collections-path", "collections").OK()
	return filepath.Join(h.Dir, "collections")
}

func TestThePlatformExample(t *testing.T) {
	builder := harness.New(t)
	installed := makePlatform(t, builder)
	builder.Kubectl("apply", "-f", builder.Checkout+"/examples/platform/crd.yml")
	builder.AwaitCRD("databases.platform.example.com")
	subtest := func(name string, test func(*testing.T, *harness.H)) {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			h.Env["ANSIBLE_COLLECTIONS_PATH"] += ":" + installed
			test(t, h)
		})
	}
	subtest("custom resource", manageADatabase)
	subtest("reuse and plan", planDatabasesWithOneLogin)
	subtest("reviewed plan", holdADatabaseToItsPlan)
	subtest("REST", setAFlag)
	for _, set := range ansibles {
		subtest("deprecations on "+set, func(t *testing.T, h *harness.H) {
			h.Ansible = set
			useWhatIsDeprecated(t, h)
		})
	}
}

func manageADatabase(t *testing.T, h *harness.H) {
	run := h.Play(`
		- module_defaults:
		    example.platform.database: {namespace: "{{ ns }}", name: shop}
		  block:
		    - {name: "converges: create", example.platform.database: {version: 17, storage: 5GB}}
		    - {name: "converges: upgrade", example.platform.database: {version: "18", storage: 5GB}}
		    - {name: "fails: no such version", example.platform.database: {version: 9}}
		    - {name: "fails: not ready", example.platform.database: {name: other, version: 17, wait: true, wait_timeout: 1}}
		    - name: the operator
		      kubego.core.k8s:
		        {api_version: platform.example.com/v1, kind: Database, namespace: "{{ ns }}", name: other, state: patched, subresource: status,
		         definition: {status: {conditions: [{type: Ready, status: "True"}]}}}
		    - {name: ready, example.platform.database: {name: other, version: 17, wait: true}}
		    - {name: "converges: delete", example.platform.database: {name: other, state: absent, wait: true}}
	`)
	assert.Contains(t, run.Task("no such version").Msg(), "must be one of: 16, 17, 18")
	assert.Contains(t, run.Task("not ready").Msg(), "it has no condition Ready")
	assert.Equal(t, "Ready", run.Task("ready").Get("status.conditions.0.type"))
	assert.JSONEq(t, `{"version": 18, "storageBytes": 5368709120}`, h.Get("databases.platform.example.com", "shop").Map("spec").JSON())
	assert.NotContains(t, h.Kubectl("get", "databases.platform.example.com"), "other")
}

func planDatabasesWithOneLogin(t *testing.T, h *harness.H) {
	relay := h.Relay(0)
	plugin := h.Plugin(relay.Server, "token="+h.AdminToken())
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"], h.Vars["kubeconfig"] = "kubego.core.plan", "plan.json", plugin.Kubeconfig
	// The last task finds a cluster only if the group's defaults reach it, by extend_group.
	h.Env["KUBECONFIG"] = filepath.Join(h.Dir, "missing")
	h.Play(`
		- module_defaults:
		    group/example.platform.k8s: {kubeconfig: "{{ kubeconfig }}"}
		  block:
		    - {example.platform.database: {name: "{{ item }}", version: 17}, loop: [a, b, c, d, e]}
		    - {name: core, kubego.core.k8s_info: {kind: ConfigMap}}
	`, "--check")
	assert.Equal(t, 1, plugin.Runs())
	assert.Equal(t, 1, relay.Connections())
	plan := h.ParseJSON(h.ReadFile("plan.json"))
	assert.Equal(t, true, plan.Get("complete"))
	assert.EqualValues(t, 5, plan.Get("totals.create"))
	assert.Equal(t, "Database "+h.Namespace+"/a", plan.Get("changes.0.title"))
}

func holdADatabaseToItsPlan(t *testing.T, h *harness.H) {
	const play = `[{hosts: localhost, gather_facts: false, tasks: [example.platform.database: {namespace: "{{ ns }}", name: shop, version: "{{ v }}"}]}]`
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
	h.Playbook(play, "-e", "v=17", "--check").OK()
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_EXPECT"] = "default", "plan.json"
	assert.Contains(t, h.Playbook(play, "-e", "v=18").Output, "spec.version: planned")
	assert.Empty(t, harness.Writes(h.Requests()))
	assert.Contains(t, h.Playbook(play, "-e", "v=17").OK().Output, "All that was planned was done.")
}

func setAFlag(t *testing.T, h *harness.H) {
	var stored atomic.Value
	stored.Store([]byte(`{"enabled": false}`))
	service := harness.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
			stored.Store(body)
		}
		_, _ = w.Write(stored.Load().([]byte))
	}))
	proxy := harness.ConnectProxy(t, "me:proxy-marker")
	h.WriteFile("files/ca.pem", harness.Certificate(service))
	h.Vars["url"], h.Vars["proxy"] = service.URL, strings.Replace(proxy.URL, "//", "//me:proxy-marker@", 1)
	run := h.Play(`
		- module_defaults:
		    example.platform.feature_flag: {url: "{{ url }}", token: token-marker, name: checkout, enabled: true}
		  block:
		    - {name: "fails: untrusted", example.platform.feature_flag: {}}
		    - {name: "converges: on", example.platform.feature_flag: {ca_path: ca.pem, proxy: "{{ proxy }}"}}
	`)
	assert.Contains(t, run.Task("untrusted").Msg(), "ca_path")
	assert.NotContains(t, run.Task("on").JSON(), "marker")
	assert.NotEmpty(t, proxy.Headers())
}

func useWhatIsDeprecated(t *testing.T, h *harness.H) {
	run := h.Play(`
		- {name: renamed, db: {namespace: "{{ ns }}", name: shop, version: 17, size: 2GB}, collections: [example.platform]}
		- {name: module, example.platform.hello: {path: greeting, name: you}}
	`)
	assert.EqualValues(t, 2<<30, h.Get("databases.platform.example.com", "shop").Get("spec.storageBytes"))
	notices := strings.Join(strings.Fields(run.Stderr), " ")
	for _, notice := range []string{
		`Alias 'size' is deprecated[^\[]*removed from (collection ')?example\.platform'? (in )?version 1\.0\.0`,
		`Param 'name' is deprecated[^\[]*removed from (collection ')?example\.platform'? (in )?version 2\.0\.0`,
		`example\.platform\.db has been deprecated\. Use example\.platform\.database[^\[]*version 1\.0\.0`,
		`example\.platform\.hello has been deprecated\. Nobody reads it\. Use copy[^\[]*after 2031-12-31`,
	} {
		assert.Regexp(t, notice, notices)
	}
	pages := h.ParseJSON(h.Command("ansible-doc", "--json", "example.platform.hello", "example.platform.database").OK().Stdout)
	require.Len(t, pages, 2)
	assert.Equal(t, "2031-12-31", pages.Map("example.platform.hello").Get("doc.deprecated.removed_at_date"))
	options := pages.Map("example.platform.database").Map("doc.options")
	assert.EqualValues(t, 16, options.Get("version.choices.0"))
	assert.Equal(t, "bytes", options.Get("storage.type"))
	assert.Contains(t, options.Strings("storage.description"), "The alias C(size) is deprecated, and will be removed in version 1.0.0.")
}
