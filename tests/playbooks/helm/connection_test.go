package helm

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

func TestProxyAndImpersonation(t *testing.T) {
	h := harness.New(t)
	user := h.Namespace + "-deployer"
	h.Kubectl("create", "role", "deploy", "--verb=*", "--resource=secrets,configmaps")
	h.Kubectl("create", "rolebinding", "deploy", "--role=deploy", "--group="+user+"s")
	proxy := harness.ConnectProxy(t, "me:"+marker)
	shop := with(release(h, "shop", write(t, h, "app", app)), args{
		"proxy": strings.Replace(proxy.URL, "//", "//me:"+marker+"@", 1), "impersonate_user": user, "impersonate_groups": []string{user + "s"},
	})
	assert.NotContains(t, converge(t, h, "helm", shop).JSON(), marker)
	assert.NotEmpty(t, proxy.Headers())

	write(t, h, "app", with(app, files{"templates/peek.yaml": `{{ $_ := lookup "v1" "Namespace" "" "default" }}`}))
	assert.Contains(t, failure(t, h.Module("helm", shop)), `User "`+user+`" cannot get`)
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"proxy": proxy.URL}))), "Proxy Authentication Required")
}

// A runner pod's kubeconfig leads to the cluster that it deploys to, and its own account to the one that it runs in.
func TestKubeconfigComesBeforeThePod(t *testing.T) {
	h := harness.New(t)
	if h.NeedPods() != cluster.NodeName {
		h.Skip("the pod mounts the binary from this machine, so it needs the cluster of make test")
	}
	server, err := url.Parse(h.Admin.Server)
	require.NoError(t, err)
	ok(t, h.Module("helm", release(h, "shop", write(t, h, "app", app))))
	h.Kubectl("create", "secret", "generic", "admin", "--from-file=config="+h.Kubeconfig, `--from-literal=args={"name": "shop", "namespace": "`+h.Namespace+`"}`)
	h.Apply(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: runner}
spec:
  hostNetwork: true
  restartPolicy: Never
  volumes: [{name: modules, hostPath: {path: %s/build/modules}}, {name: admin, secret: {secretName: admin}}]
  containers:
    - name: app
      image: busybox
      command: [sh, -c, 'for set in KUBECONFIG=/home/.kube/config HOME=/home HOME=/none; do env $set /modules/helm_info /home/.kube/args; done; true']
      env: [{name: KUBERNETES_SERVICE_HOST, value: %q}, {name: KUBERNETES_SERVICE_PORT, value: %q}]
      volumeMounts: [{name: modules, mountPath: /modules}, {name: admin, mountPath: /home/.kube}]
`, h.Checkout, server.Hostname(), server.Port()))
	require.Eventually(t, func() bool { return h.Get("pod", "runner").Text("status.phase") == "Succeeded" }, 2*time.Minute, 300*time.Millisecond)
	results := strings.Split(strings.TrimSpace(h.Kubectl("logs", "runner")), "\n")
	require.Len(t, results, 3)
	assert.Equal(t, "1", h.ParseJSON(results[0]).Get("status.revision"))
	assert.Equal(t, "1", h.ParseJSON(results[1]).Get("status.revision"))
	assert.Contains(t, results[2], "system:serviceaccount:"+h.Namespace+":default")
}
