package download

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAListOfTagsThatNeverEndsIsRefused(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", `</v2/shop/tags/list?last=1.0.0>; rel="next"`)
		fmt.Fprint(w, `{"tags": ["1.0.0"]}`)
	}))
	defer registry.Close()
	client := Client{RegistryConfig: filepath.Join(t.TempDir(), "config.json")}
	address := &url.URL{Scheme: "oci", Host: registry.Listener.Addr().String(), Path: "/shop"}
	_, err := client.Pull(t.Context(), address, "", Access{PlainHTTP: true}, false)
	assert.ErrorContains(t, err, "list of tags does not end")
}
