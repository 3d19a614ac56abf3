package nodes

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestToken(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "serviceaccount", "deployer")
	res := h.Play(`
		- name: issue
		  kubego.core.k8s_token: &vault {name: deployer, namespace: "{{ ns }}", audiences: [vault], expiration_seconds: 900}
		- name: check
		  kubego.core.k8s_token: *vault
		  check_mode: true
		- name: defaults
		  kubego.core.k8s_token: {service_account: deployer, namespace: "{{ ns }}"}
	`)
	userFor := func(task, audiences string) any {
		review := `{apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {audiences: ` + audiences + `, token: ` + res.Task(task).Text("token") + `}}`
		return h.ParseJSON(h.KubectlInput("---\n"+review, "create", "-f", "-", "-o", "json")).Get("status.user.username")
	}
	account := "system:serviceaccount:" + h.Namespace + ":deployer"
	assert.Equal(t, account, userFor("issue", "[vault]"))
	assert.Nil(t, userFor("issue", "[]"), "the API server is not its audience")
	assert.Equal(t, account, userFor("defaults", "[]"))

	issued := res.Task("issue")
	expiry, err := time.Parse(time.RFC3339, issued.Text("expiration_timestamp"))
	require.NoError(t, err)
	assert.WithinRange(t, expiry.Add(-900*time.Second), issued.Start.Add(-2*time.Second), issued.End.Add(2*time.Second))
	assert.False(t, issued.Changed() || res.Task("check").Changed())
	assert.Equal(t, "", res.Task("check").Get("token"))

	refuses(t, h, "k8s_token", args{"name": "missing", "namespace": h.Namespace, "_ansible_check_mode": true}, `"missing" not found`)
	refuses(t, h, "k8s_token", args{"name": "deployer", "namespace": h.Namespace, "expiration_seconds": 5}, "less than 10 minutes")

	// A server with --service-account-max-token-expiration answers like this.
	capped := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), "7200", "1800", 1)))
		pass.ServeHTTP(w, r)
	})
	short := succeeds(t, h, "k8s_token", args{"name": "deployer", "namespace": h.Namespace, "expiration_seconds": 7200, "kubeconfig": capped})
	assert.Contains(t, strings.Join(short.Warnings(), "\n"), "lasts 1800 seconds")
	assert.Empty(t, issued.Warnings())
}
