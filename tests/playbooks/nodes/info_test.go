package nodes

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestClusterInfo(t *testing.T) {
	h := harness.Private(t)
	h.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com}, spec: {group: down.example.com,
		version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {name: missing, namespace: ` + h.Namespace + `}}}`)
	require.Eventually(t, func() bool {
		return len(h.Module("k8s_cluster_info", args{}).List("unavailable_apis")) > 0
	}, time.Minute, 100*time.Millisecond)
	proxy := harness.ConnectProxy(t, "user:proxy-marker").URL
	h.Vars["proxy"], h.Vars["token"] = strings.Replace(proxy, "://", "://user:proxy-marker@", 1), h.Token
	h.Vars["host"], h.Vars["ca"] = h.Admin.Server, h.WriteFile("ca.pem", h.Admin.CA)
	res := h.Play(`
		- name: broken
		  kubego.core.k8s_cluster_info:
		- name: options
		  kubego.core.k8s_cluster_info: {host: "{{ host }}", api_key: "{{ token }}", ca_cert: "{{ ca }}", proxy: "{{ proxy }}", invalidate_cache: false}
		  check_mode: true
	`)
	info := res.Task("broken")
	assert.False(t, info.Changed())
	assert.Equal(t, []any{"down.example.com/v1"}, info.Get("unavailable_apis"))
	assert.Contains(t, info.Warnings()[0], "down.example.com/v1")
	assert.Equal(t, `{"categories":["all"],"name":"deployments","namespaced":true,"preferred":true,"short_names":["deploy"],"singular_name":"deployment"}`,
		info.Map("apis.apps/v1.Deployment").JSON())
	assert.Equal(t, false, info.Get("apis.autoscaling/v1.HorizontalPodAutoscaler.preferred"))
	assert.Equal(t, "1", info.Get("version.server.kubernetes.major"))
	assert.Regexp(t, `^0\.\d+`, info.Get("version.client"))
	assert.Equal(t, harness.Object{
		"host": h.Admin.Server, "proxy": proxy, "ssl_ca_cert": h.Vars["ca"], "verify_ssl": true, "cert_file": nil, "username": nil, "password": nil,
	}, res.Task("options").Map("connection"))
	assert.NotRegexp(t, "proxy-marker|"+h.Token, res.Task("options").JSON())

	refuses(t, h, "k8s_cluster_info", args{"api_key": "wrong", "host": h.Admin.Server, "ca_cert": h.Vars["ca"]}, "does not accept these credentials")
}
