package safety

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

// echoRefusal refuses a request with what it was sent, as a careless gateway or admission webhook does.
func echoRefusal(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	body, _ := io.ReadAll(r.Body)
	_, password, _ := r.BasicAuth()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_ = json.NewEncoder(w).Encode(args{
		"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": http.StatusBadRequest,
		"message": strings.Join([]string{"refused:", r.Header.Get("Authorization"), password, string(body)}, " "),
	})
}

// firstOfEach keeps one scenario of each module.
func firstOfEach() func(scenario) bool {
	seen := map[string]bool{}
	return func(s scenario) bool {
		defer func() { seen[s.module.Name] = true }()
		return !seen[s.module.Name]
	}
}

// Every module is refused with every credential. A group's modules connect alike, so only the first
// of each also succeeds and is redirected with every kubeconfig and proxy.
func TestCredentialsStaySecret(t *testing.T) {
	firstOfGroup := map[string]string{}
	for _, s := range slices.Backward(scenarios(t)) {
		firstOfGroup[s.module.Group] = s.module.Name
	}
	first := firstOfEach()
	each(t, func(s scenario) bool { return first(s) || s.downloads() || *thorough }, func(t *testing.T, x *testCase) {
		elsewhere := x.serve(func(w http.ResponseWriter, r *http.Request) {
			request, _ := httputil.DumpRequest(r, true)
			assert.Empty(t, findAny(string(request)), "it was sent on to another server")
			harness.Answer(w, http.StatusNotFound)
		})
		redirect := func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if r.Header.Get("Authorization") == "" && findAny(r.URL.RawQuery) == "" {
				pass.ServeHTTP(w, r)
			} else {
				http.Redirect(w, r, elsewhere+r.URL.Path, http.StatusTemporaryRedirect)
			}
		}
		base := args{"kubeconfig": x.proxied}
		for name, way := range x.credentials() {
			x.withFault(echoRefusal, func() { x.assertNoSecrets(x.run(base, way, verbose), name+", refused") })
			if _, shared := way["kubeconfig"]; (shared || way["proxy"] != nil) && firstOfGroup[x.module.Group] != x.module.Name && name != "a kubeconfig's token" && !*thorough {
				continue
			}
			x.reset()
			x.assertNoSecrets(x.run(base, way, verbose, args{"_unknown": true}), name+" beside an unknown option")
			x.withFault(redirect, func() { x.assertNoSecrets(x.run(base, way, verbose), name+", redirected") })
			x.withFault(x.assertNoSecretsExposed, func() {
				result := x.run(base, way, verbose)
				assert.True(t, !result.Failed() || strings.HasPrefix(name, "bad ") || name == "a password in host" && !x.takes("api_key"), "%s: %s", name, result.Msg())
				x.assertNoSecrets(result, name)
			})
		}
		x.assertNoSecretsOnDisk(x.Keeps, "at the end")
	})
}

func TestContentStaysSecret(t *testing.T) {
	each(t, always, func(_ *testing.T, x *testCase) {
		base := args{"kubeconfig": x.proxied}
		x.reset()
		x.withFault(x.assertNoSecretsExposed, func() { x.assertNoSecrets(x.run(base, verbose, checkMode), "in check mode") })
		steps := x.recordRequests(step{}, nil, func() { x.assertNoSecrets(x.run(base, verbose), "the first run") }).steps
		x.withFault(x.assertNoSecretsExposed, func() { x.assertNoSecrets(x.run(base, verbose), "the second run") })
		for _, target := range steps {
			if target.write {
				x.reset()
				x.recordRequests(target, echoRefusal, func() { x.assertNoSecrets(x.run(base, verbose), "refused at "+target.String()) })
			}
		}
		if x.takes("wait_for") {
			x.reset()
			x.assertNoSecrets(x.run(verbose, x.waitingFor("never", 1)), "after a wait that timed out")
		}
		x.assertNoSecretsOnDisk(x.Keeps, "at the end")
	})
}

// A value of the wrong shape is the commonest way into an error message. An option that modules share
// is tried on the first of them.
func TestMalformedSecretsStaySecret(t *testing.T) {
	w, first, seen := newTestEnv(t, harness.New(t)), firstOfEach(), map[string]bool{}
	for _, s := range scenarios(t) {
		if !first(s) {
			continue
		}
		var own []ansible.Option
		for _, option := range s.module.Options {
			if !seen[option.Source] {
				own, seen[option.Source] = append(own, option), true
			}
		}
		x := w.newCase(s)
		x.reset()
		for flag, marker := range map[string]string{"secret": passwordMarker, "private": dataMarker} {
			for _, value := range []any{marker, "{a: [" + marker, []any{[]string{marker}}, args{"a": args{"b": marker}}} {
				for name, way := range flagged(own, flag, value) {
					x.assertNoSecrets(x.run(way, verbose), "as "+harness.Object{name: value}.JSON())
				}
			}
		}
	}
}
