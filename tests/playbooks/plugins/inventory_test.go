package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func listInventory(t *testing.T, h *harness.H, args ...string) listing {
	t.Helper()
	return parse(t, h, h.Command("ansible-inventory", append(args, "--list")...))
}

func TestClusterTextIsNeverEvaluated(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		// The owner's kind is unknown, so the garbage collector leaves the pod alone.
		stagePod(h, h.Namespace, "web", `annotations: {sum: "{{ 6 * 7 }}", coded: e3sgNiAqIDcgfX0=},
    ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: "{{ 6 * 7 }}", uid: "1", controller: true}]`)
		h.Env["KUBEGO_INVENTORY_CONFIG"] = write(h, "script.yml", "connections: [{namespaces: [NS]}]")
		plugin := write(h, "k8s.yml", `
plugin: kubego.core.k8s
connections: [{namespaces: [NS]}]
cache: true
cache_plugin: jsonfile
cache_connection: cache
strict: true
compose: {copied: annotations.sum}
groups: {ready: container_ready, unready: not container_ready}
keyed_groups: [{key: container_name, prefix: container}]
`)
		for _, source := range []string{binary(h), plugin, plugin} {
			run := h.Playbook(`
				- hosts: all
				  gather_facts: false
				  tasks:
				  - set_fact: {decoded: "{{ annotations.coded | b64decode }}"}
				  - name: show
				    debug:
				      msg:
				        texts: ["{{ annotations.sum }}", "{{ decoded }}", "{{ workload_name }}", "{{ copied | default(annotations.sum) }}"]
				        groups: "{{ group_names }}"
			`, "-i", source).OK()
			shown := run.Task("show")
			assert.Equal(t, []string{"{{ 6 * 7 }}", "{{ 6 * 7 }}", "{{ 6 * 7 }}", "{{ 6 * 7 }}"}, shown.Strings("msg.texts"))
			groups := shown.Strings("msg.groups")
			assert.Contains(t, groups, "workload_"+h.Namespace+"_thing____6___7___")
			if source == plugin {
				assert.Subset(t, groups, []string{"ready", "container_app"})
				assert.NotContains(t, groups, "unready")
			}
		}
	})
}

func TestOldFilesOfSeveralClustersStayApart(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		stagePod(h, h.Namespace, "web", "")
		write(h, "hosts/0-static", "[mine]\nweb_app colour=green\n")
		for i, plugin := range []string{"kubernetes.core.k8s", "community.kubernetes.k8s", "k8s"} {
			write(h, fmt.Sprintf("hosts/%d.yml", i+1), fmt.Sprintf("plugin: %s\nconnections: [{name: c%d, namespaces: [NS]}]", plugin, i+1))
		}
		write(h, "hosts/group_vars/c2.yml", "winner: cluster")
		write(h, "hosts/group_vars/namespace_"+h.Namespace+".yml", "winner: namespace")
		found := listInventory(t, h, "-i", "hosts")

		assert.Equal(t, []string{"web_app", "web_app.c2", "web_app.c3"}, found.members("namespace_"+h.Namespace+"_pods"))
		for i, host := range found.hosts() {
			assert.Equal(t, []string{host}, found.members(fmt.Sprint("c", i+1)))
			assert.Equal(t, fmt.Sprintf("%s/hosts/%d.yml", h.Dir, i+1), found.vars(host).Get("ansible_kubectl_inventory_source"))
			assert.Equal(t, "namespace", found.vars(host).Get("winner"))
		}
		assert.Equal(t, "green", found.vars("web_app").Get("colour"))
	})
}

func TestCacheHoldsNoCredentialAndFollowsItsFiles(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		stagePod(h, h.Namespace, "old", "")
		h.WriteFile("site/ca.pem", h.Admin.CA)
		kubeconfig := h.WriteFile("site/kubeconfig", h.Admin.Kubeconfig())
		file := write(h, "site/k8s.yml", `
plugin: kubego.core.k8s
cache: true
cache_plugin: jsonfile
cache_connection: `+h.Dir+`/cache
connections:
- {name: token, namespaces: [NS], host: "`+h.Admin.Server+`", ca_cert: ca.pem, api_key: TOKEN}
- {name: file, namespaces: [NS], kubeconfig: kubeconfig}
`)
		h.WriteFile("site/k8s.yml", strings.Replace(h.ReadFile(file), "TOKEN", h.Token, 1))
		vault(h, file, kubeconfig)

		run := h.Command("ansible-inventory", "-i", file, "--list", "-vvvv").OK()
		assert.Contains(t, run.Stdout, "old_app.token")
		cached, err := filepath.Glob(filepath.Join(h.Dir, "cache", "*"))
		require.NoError(t, err)
		require.Len(t, cached, 1)
		for _, text := range []string{run.Output, h.ReadFile(cached[0])} {
			assert.NotContains(t, text, h.Token)
			assert.NotContains(t, text, "client-key")
		}

		stagePod(h, h.Namespace, "new", "")
		assert.Equal(t, []string{"old_app.file", "old_app.token"}, listInventory(t, h, "-i", file).hosts())
		require.NoError(t, os.WriteFile(kubeconfig, []byte(h.Admin.Kubeconfig()), 0o600))
		assert.Equal(t, []string{"new_app.file", "old_app.file"}, listInventory(t, h, "-i", file).members("file"))

		h.Kubectl("delete", "pod", "old")
		refreshed := h.Playbook(`
			- hosts: localhost
			  gather_facts: false
			  tasks:
			  - {name: before, debug: {msg: "{{ groups.token | sort }}"}}
			  - meta: refresh_inventory
			  - {name: after, debug: {msg: "{{ groups.token }}"}}
		`, "-i", file).OK()
		assert.Equal(t, []string{"new_app.token", "old_app.token"}, refreshed.Task("before").Strings("msg"))
		assert.Equal(t, []string{"new_app.token"}, refreshed.Task("after").Strings("msg"))
	})
}

func TestOpenShiftAddsRoutes(t *testing.T) {
	h := harness.New(t)
	file := write(h, "openshift.yml", "plugin: kubego.core.openshift\nconnections: [{namespaces: [NS]}]")
	h.Env["ANSIBLE_INVENTORY_UNPARSED_FAILED"] = "true"
	run := h.Command("ansible-inventory", "-i", file, "--list")
	assert.NotZero(t, run.Code)
	assert.Contains(t, run.Stderr, "does not serve routes")

	h.Apply(`
		apiVersion: apiextensions.k8s.io/v1
		kind: CustomResourceDefinition
		metadata: {name: routes.route.openshift.io}
		spec:
		  group: route.openshift.io
		  scope: Namespaced
		  names: {kind: Route, plural: routes}
		  versions:
		  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
	`)
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "crd", "routes.route.openshift.io") })
	h.AwaitCRD("routes.route.openshift.io")
	h.Kubectl("create", "service", "externalname", "web", "--external-name=example.com")
	h.Apply(`
		apiVersion: route.openshift.io/v1
		kind: Route
		metadata: {name: web, labels: {edge: public}}
		spec: {host: shop.example.com, path: /cart, port: {targetPort: 8080}}
	`)
	for _, plugin := range []string{"kubego.core.openshift", "community.kubernetes.openshift"} {
		config := "plugin: " + plugin + "\nconnections: [{namespaces: [NS]}]"
		found := listInventory(t, h, "-i", write(h, "openshift.yml", config))
		assert.Equal(t, []string{"web.route", "web.service"}, found.hosts())
		assert.Equal(t, []string{"web.route"}, found.members("namespace_"+h.Namespace+"_routes"))
		assert.Equal(t, []string{"web.route"}, found.members("label_edge_public"))
		assert.Subset(t, found.vars("web.route"), harness.Object{
			"object_type": "route", "host": "shop.example.com", "path": "/cart", "port": map[string]any{"targetPort": 8080},
		})
		assert.Equal(t, found.hosts(), parse(t, h, runScript(h, config)).hosts())
	}
}

func TestPluginsAreDocumented(t *testing.T) {
	onBothVersions(t, harness.Offline, func(t *testing.T, h *harness.H) {
		for kind, options := range map[string]map[string]string{
			"inventory": {"k8s": "connections.suboptions.api_key", "openshift": "keyed_groups"},
			"lookup":    {"k8s": "kubeconfig", "kustomize": "enable_helm"},
			"filter":    {"k8s_config_resource_name": "_input"},
		} {
			args := []string{"--json", "-t", kind}
			for name := range options {
				args = append(args, "kubego.core."+name)
			}
			pages := h.ParseJSON(h.Command("ansible-doc", args...).OK().Stdout)
			for name, option := range options {
				assert.NotEmpty(t, pages.Get("kubego.core."+name+".doc.options."+option+".description"), name)
			}
		}
	})
}
