package nodes

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const openShiftToken = "sha256~token-marker"

func hashed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// openShift follows the login flow, with the OAuth server apart from the API server as in a real cluster.
func openShift(t *testing.T, logins *atomic.Int32) *httptest.Server {
	var challenge atomic.Value
	var valid atomic.Bool
	oauth, api := http.NewServeMux(), http.NewServeMux()
	issuer := harness.ServeTLS(t, oauth).URL
	oauth.HandleFunc("GET /oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch {
		case r.Header.Get("X-CSRF-Token") == "" || r.FormValue("client_id") != "openshift-challenging-client" || r.FormValue("response_type") != "code":
			w.WriteHeader(http.StatusBadRequest)
		case user == "slow":
			harness.Stall(r)
		case user == "banned":
			http.Redirect(w, r, "/oauth/token/implicit?error=access_denied&error_description=scope+denied", http.StatusFound)
		case user != "alice" || password != "password-marker":
			http.Error(w, password, http.StatusUnauthorized)
		default:
			challenge.Store(r.FormValue("code_challenge"))
			http.Redirect(w, r, "/oauth/token/implicit?code=the-code", http.StatusFound)
		}
	})
	oauth.HandleFunc("/oauth/token/implicit", func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	oauth.HandleFunc("POST /oauth/token", func(w http.ResponseWriter, r *http.Request) {
		client, _, _ := r.BasicAuth()
		if client != "openshift-challenging-client" || r.FormValue("grant_type") != "authorization_code" ||
			r.FormValue("code") != "the-code" || hashed(r.FormValue("code_verifier")) != challenge.Load() {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		logins.Add(1)
		valid.Store(true)
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, openShiftToken)
	})
	api.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		fmt.Fprintf(w, `{"authorization_endpoint": "%[1]s/oauth/authorize", "token_endpoint": "%[1]s/oauth/token", "code_challenge_methods_supported": ["S256"]}`, issuer)
	})
	api.HandleFunc("/apis/oauth.openshift.io/v1/oauthaccesstokens/sha256~"+hashed("token-marker"), func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !valid.Load() || r.Header.Get("Authorization") != "Bearer "+openShiftToken:
			harness.Answer(w, http.StatusUnauthorized)
		case r.Method != http.MethodDelete:
			harness.Answer(w, http.StatusForbidden)
		default:
			valid.Store(false)
		}
	})
	return harness.ServeTLS(t, api)
}

func TestOpenShiftLoginAndLogout(t *testing.T) {
	h := harness.Offline(t)
	var logins atomic.Int32
	server := openShift(t, &logins)
	ca := h.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	h.Vars["host"], h.Vars["ca"] = server.URL, ca
	res := h.Play(`
		- name: check
		  kubego.core.k8s_auth: &alice {host: "{{ host }}", ssl_ca_cert: "{{ ca }}", username: alice, password: password-marker}
		  check_mode: true
		- name: log in
		  kubego.core.k8s_auth: *alice
		  register: login
		- name: "converges: log out"
		  kubego.core.k8s_auth: {state: absent, host: "{{ host }}", verify_ssl: false, api_key: "{{ login.k8s_auth.api_key }}"}
	`)
	assert.EqualValues(t, 1, logins.Load())
	assert.Equal(t, "", res.Task("check").Get("k8s_auth.api_key"))
	assert.Equal(t, harness.Object{"api_key": openShiftToken, "host": server.URL, "ca_cert": ca, "validate_certs": true, "username": "alice"},
		res.Task("log in").Map("k8s_auth"))
	assert.NotContains(t, res.Task("log in").JSON(), "password-marker")
	assert.NotContains(t, res.Task("log out").JSON(), "token-marker")

	foreign := succeeds(t, h, "k8s_auth", args{"host": server.URL, "ca_cert": ca, "state": "absent", "api_key": "other-marker"})
	assert.False(t, foreign.Changed())
	assert.Contains(t, foreign.Warnings()[0], "Nothing was revoked")
}

func TestOpenShiftLoginFailures(t *testing.T) {
	h := harness.Offline(t)
	server := openShift(t, &atomic.Int32{})
	ca := h.WriteFile("ca.pem", harness.Certificate(server))
	login := func(host, user string) args {
		return args{"host": host, "ca_cert": ca, "username": user, "password": "wrong-marker"}
	}
	refuses(t, h, "k8s_auth", login(server.URL, "alice"), "does not accept the user name and password")
	refuses(t, h, "k8s_auth", login(server.URL, "banned"), "access_denied: scope denied")
	slow := login(server.URL, "slow")
	slow["request_timeout"] = 1
	refuses(t, h, "k8s_auth", slow, "request_timeout")
	refuses(t, h, "k8s_auth", login(harness.ServeTLS(t, http.NotFoundHandler()).URL, "alice"), "Couldn't find OpenShift's OAuth API")
	downgrade := harness.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"authorization_endpoint": "http://%[1]s/a", "token_endpoint": "http://%[1]s/t"}`, r.Host)
	}))
	refuses(t, h, "k8s_auth", login(downgrade.URL, "alice"), "not an https URL")
	refuses(t, h, "k8s_auth", args{"host": server.URL, "username": "alice", "password": "x-marker"}, "certificate verify failed")
	refuses(t, h, "k8s_auth", args{"host": server.URL, "state": "absent"}, "api_key")
}
