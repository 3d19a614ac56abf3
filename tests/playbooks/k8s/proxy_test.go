package k8s_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestProxies(t *testing.T) {
	h := harness.New(t)
	proxy := harness.ConnectProxy(t, "me:proxy-marker")
	withPassword := strings.Replace(proxy.URL, "//", "//me:proxy-marker@", 1)
	read := func(options map[string]any) (*harness.Result, []http.Header) {
		seen := len(proxy.Headers())
		options["kind"], options["name"] = "ns", h.Namespace
		result := h.Module("k8s_info", options)
		assert.NotContains(t, result.JSON(), "proxy-marker")
		return result, proxy.Headers()[seen:]
	}
	inKubeconfig := h.WriteFile("config", strings.Replace(withUser(t, h.Admin.Kubeconfig(), "token: "+h.ServiceAccount(`[{apiGroups: [""], resources: [namespaces], verbs: [get]}]`).Token),
		"    server:", "    proxy-url: "+withPassword+"\n    server:", 1))
	for _, options := range []map[string]any{{"proxy": withPassword}, {"kubeconfig": inKubeconfig}} {
		result, headers := read(options)
		assert.Len(t, result.List("resources"), 1, result.Msg())
		assert.NotEmpty(t, headers)
	}
	result, headers := read(map[string]any{"proxy": proxy.URL, "no_proxy": "example.com, 127.0.0.0/8"})
	assert.Len(t, result.List("resources"), 1)
	assert.Empty(t, headers)
	result, _ = read(map[string]any{"proxy": proxy.URL})
	assert.Contains(t, result.Msg(), "Proxy Authentication Required")

	h.Env["K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH"] = "me:proxy-marker"
	result, headers = read(map[string]any{"proxy": proxy.URL, "proxy_headers": map[string]any{"user_agent": "mine", "basic_auth": "a:b"}})
	assert.Len(t, result.List("resources"), 1, result.Msg())
	assert.Equal(t, "mine", headers[0].Get("User-Agent"))
	assert.Equal(t, "Basic YTpi", headers[0].Get("Authorization"))
}

func TestSOCKSProxy(t *testing.T) {
	h := harness.New(t)
	address, tunnels := harness.SOCKSProxy(t, "me:proxy-marker")
	read := func(credentials string) *harness.Result {
		return h.Module("k8s_info", map[string]any{"kind": "ns", "name": h.Namespace, "proxy": strings.Replace(address, "//", "//"+credentials+"@", 1)})
	}
	assert.Contains(t, read("me:wrong").Msg(), "authentication failed")
	assert.Len(t, read("me:proxy-marker").List("resources"), 1)
	assert.Positive(t, tunnels.Load())
}

func TestHTTPSProxy(t *testing.T) {
	h := harness.New(t)
	proxy := harness.ConnectProxy(t, "")
	address, certificate := proxy.OverTLS(t)
	read := func(options map[string]any) *harness.Result {
		options["kind"], options["name"], options["proxy"] = "ns", h.Namespace, address
		return h.Module("k8s_info", options)
	}
	assert.Regexp(t, "unknown authority.*both the proxy and the cluster", read(map[string]any{}).Msg())
	assert.Empty(t, proxy.Headers())
	for _, options := range []map[string]any{{"ca_cert": h.WriteFile("both.pem", h.Admin.CA+certificate)}, {"validate_certs": false}} {
		assert.Len(t, read(options).List("resources"), 1, options)
	}
	assert.NotEmpty(t, proxy.Headers())
}
