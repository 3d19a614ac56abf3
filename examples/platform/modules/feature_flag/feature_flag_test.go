package featureflag

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"kubego/module_utils/ansible/ansibletest"
)

func TestTurnsAFlagOn(t *testing.T) {
	var stored atomic.Value
	stored.Store([]byte(`{"enabled": false}`))
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer right" || r.URL.Path != "/flags/checkout":
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPut:
			body, _ := io.ReadAll(r.Body)
			stored.Store(body)
		default:
			_, _ = w.Write(stored.Load().([]byte))
		}
	}))
	defer service.Close()

	args := ansibletest.Args{"url": service.URL, "token": "right", "name": "checkout", "enabled": true}
	ansibletest.Converges(t, Module, args)
	args["token"] = "wrong"
	ansibletest.Fails(t, Module, args, "403 Forbidden")
}
