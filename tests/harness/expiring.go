package harness

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// ExpiringCredentials gives the path of a kubeconfig whose credential plugin prints a new token on
// each run, and a count of the 401s so far. The first attempt at each request that expires selects
// finds its token revoked. A request that was refused is admitted with any other token, since a
// request sent beside it may have revoked that one already.
func (h *H) ExpiringCredentials(expires func(*http.Request) bool) (kubeconfig string, refusals func() int) {
	h.t.Helper()
	var mutex sync.Mutex
	revoked, refusedToken, refused := map[string]bool{}, map[string]string{}, 0
	admit := func(r *http.Request) bool {
		mutex.Lock()
		defer mutex.Unlock()
		token, request := r.Header.Get("Authorization"), r.Method+" "+r.URL.String()
		if earlier, repeated := refusedToken[request]; repeated && token != earlier {
			return true
		}
		if expires(r) {
			revoked[token] = true
		}
		if revoked[token] {
			refusedToken[request] = token
			refused++
		}
		return !revoked[token]
	}
	proxied := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		admitted := admit(r)
		if !admitted {
			Answer(w, http.StatusUnauthorized)
			return
		}
		pass.ServeHTTP(w, r)
	})
	plugin := h.scratchFile(`printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "token-%s"}}' $$`)
	user := fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: /bin/sh, args: [%q]}", plugin)
	return h.scratchFile(strings.Replace(h.ReadFile(proxied), `token: "fault-proxy"`, user, 1)), func() int {
		mutex.Lock()
		defer mutex.Unlock()
		return refused
	}
}
