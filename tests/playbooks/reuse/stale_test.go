package reuse

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAKindThatAnEarlierTaskAddedOrRemoved(t *testing.T) {
	c := newCloud(t, "")
	group := c.Namespace + ".example.com"
	c.WriteFile("crd.yml", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: Gadget, plural: gadgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, group))
	// kubectl makes the changes, so the helper cannot know of them.
	kubectl := c.Tool("cluster", "kubectl") + " --kubeconfig " + c.Kubeconfig
	until := func(condition string) string {
		return fmt.Sprintf(`until %s %s api-resources --api-group %s 2>/dev/null | grep -q gadgets; do sleep 0.1; done`, condition, kubectl, group)
	}
	list := `kubego.core.k8s_info: {api_version: ` + group + `/v1, kind: Gadget}`
	run := c.Play(`
		- {name: before, ` + list + `}
		- raw: ` + kubectl + ` create -f {{ playbook_dir }}/crd.yml && ` + until("") + `
		- {name: added, ` + list + `}
		- raw: ` + kubectl + ` delete -f {{ playbook_dir }}/crd.yml && ` + until("!") + `
		- {name: removed, ` + list + `}
	`)
	for name, found := range map[string]bool{"before": false, "added": true, "removed": false} {
		assert.Equal(t, found, run.Task(name).Get("api_found"), name)
	}
}

func TestAGatewaysPageIsNotKeptAsDiscovery(t *testing.T) {
	h := harness.New(t)
	var answered atomic.Bool
	h.Env["KUBECONFIG"] = h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if answered.Swap(true) {
			pass.ServeHTTP(w, r)
		} else {
			fmt.Fprint(w, "<html>Please wait</html>")
		}
	})
	run := h.Play(`[{name: "fails: page", ` + read + "}, {name: next, " + read + "}]")
	assert.Len(t, run.Task("next").List("resources"), 1)
}

func TestAnExpiredCredentialIsNotReused(t *testing.T) {
	// The first is good for the task that fetches it and no longer.
	c := newCloud(t, `[ $run != 1 ] || expires=$(date -u -d '+4 seconds' +%Y-%m-%dT%H:%M:%SZ)`)
	c.Play("[{" + read + "}, {" + read + "}, {" + read + "}]")
	assert.Equal(t, 2, c.plugin.Runs())
}

func TestARefusalThatAFreshCredentialMends(t *testing.T) {
	t.Parallel()
	const write = `kubego.core.k8s: {kind: ConfigMap, name: a, namespace: "{{ ns }}"}`
	t.Run("403", func(t *testing.T) {
		c := newCloud(t, "")
		c.usePlugin(fmt.Sprintf(`token=%s; [ $run != 1 ] || token=%s`, c.token, c.ServiceAccount(readsAccounts).Token))
		run := c.Play("[{" + read + "}, {name: write, " + write + "}, {" + read + "}]")
		assert.True(t, run.Task("write").Changed())
		assert.Equal(t, 2, c.plugin.Runs())
	})
	t.Run("401", func(t *testing.T) {
		c := newCloud(t, "")
		c.Env["KUBECONFIG"], _ = c.ExpiringCredentials(isPost)
		run := c.Play("[{" + read + "}, {name: write, " + write + "}]")
		assert.True(t, run.Task("write").Changed())
	})
	t.Run("a 403 that stays", func(t *testing.T) {
		c := newCloud(t, "")
		c.usePlugin("token=" + c.ServiceAccount(readsAccounts).Token)
		run := c.Play("[{" + read + `}, {name: "fails: write", ` + write + "}]")
		assert.Contains(t, run.Task("write").Msg(), "403 Forbidden")
		assert.Equal(t, 2, c.plugin.Runs())
	})
}
