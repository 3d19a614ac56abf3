package reuse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const readsAccounts = `[{apiGroups: [""], resources: [serviceaccounts], verbs: [get]}]`

// userOf returns who the API server took a task's last request for.
func userOf(task *harness.Result) string {
	requests := task.Requests()
	if len(requests) == 0 {
		return "no request"
	}
	last := requests[len(requests)-1]
	return last.User.Username + " as " + last.ImpersonatedUser.Username
}

func TestEachIdentityHasItsOwnConnection(t *testing.T) {
	c := newCloud(t, "")
	var tokens []string
	for range 5 {
		tokens = append(tokens, c.ServiceAccount(readsAccounts).Token)
	}
	c.usePlugin(fmt.Sprintf(`token=%s; [ "$AWS_PROFILE" != other ] || token=%s`, c.token, tokens[0]))
	withUsers := func(first, second string) string {
		text := c.ReadFile(c.plugin.Kubeconfig)
		text = strings.Replace(text, "contexts: [", "contexts: [{name: a, context: {cluster: test, user: a}}, {name: b, context: {cluster: test, user: b}}, ", 1)
		return strings.Replace(text, "users: [", fmt.Sprintf("users: [{name: a, user: {token: %s}}, {name: b, user: {token: %s}}, ", first, second), 1)
	}
	c.Env["KUBECONFIG"] = c.WriteFile("kubeconfig", withUsers(tokens[1], tokens[2]))
	c.WriteFile("edited", withUsers(tokens[3], tokens[2]))
	c.Vars["token"] = tokens[4]
	const account = `kubego.core.k8s_info: {kind: ServiceAccount, name: default, namespace: "{{ ns }}", `
	run := c.Play(`
		- {name: plugin, ` + read + `}
		- {name: profile, ` + read + `, environment: {AWS_PROFILE: other}}
		- {name: context a, ` + account + `context: a}}
		- {name: context b, ` + account + `context: b}}
		- {name: token, ` + account + `api_key: "{{ token }}"}}
		- {name: impersonation, ` + account + `impersonate_user: root, impersonate_groups: ["system:masters"]}}
		- {name: plugin again, ` + read + `}
		- raw: cp {{ playbook_dir }}/edited {{ playbook_dir }}/kubeconfig
		- {name: edited, ` + account + `context: a}}
	`)
	names := []string{"plugin", "profile", "context a", "context b", "token", "impersonation", "edited"}
	users := map[string]string{}
	for _, name := range names {
		user := userOf(run.Task(name))
		assert.Empty(t, users[user], "task %q ran as the user of another, %s", name, user)
		users[user] = name
	}
	assert.NotContains(t, users, "no request")
	assert.Equal(t, userOf(run.Task("plugin")), userOf(run.Task("plugin again")))
	assert.Equal(t, len(names), c.relay.Connections())
	assert.Equal(t, 2, c.plugin.Runs())
}

func TestAClientCertificateCountsByItsContent(t *testing.T) {
	h := harness.New(t)
	relay := h.Relay(0)
	h.WriteFile("ca", h.Admin.CA)
	h.WriteFile("pair", h.Admin.Cert+h.Admin.Key)
	stranger := harness.Serial(t).Admin
	h.WriteFile("stranger", stranger.Cert+stranger.Key)
	task := fmt.Sprintf(`kubego.core.k8s_info: {kind: Namespace, name: default, host: %q, ca_cert: ca, client_cert: pair}`, relay.Server)
	run := h.Play(`
		- {name: own, ` + task + `}
		- raw: cp {{ playbook_dir }}/stranger {{ playbook_dir }}/pair
		- {name: replaced, ` + task + `}
	`)
	assert.NotEmpty(t, run.Task("own").Requests())
	assert.Empty(t, run.Task("replaced").Requests(), "Requests lists only those of the test's own user")
	assert.Equal(t, 2, relay.Connections())
}

func TestAPluginThatIsRewrittenRunsAgain(t *testing.T) {
	c := newCloud(t, "")
	c.Play(`
		- {` + read + `}
		- raw: echo "# a new version" >>` + c.plugin.Path + `
		- {` + read + `}
	`)
	assert.Equal(t, 2, c.plugin.Runs())
}
