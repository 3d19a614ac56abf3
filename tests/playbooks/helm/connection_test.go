package helm

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestProxyAndImpersonation(t *testing.T) {
	h := harness.New(t)
	user := h.Namespace + "-deployer"
	h.Kubectl("create", "role", "deploy", "--verb=*", "--resource=secrets,configmaps")
	h.Kubectl("create", "rolebinding", "deploy", "--role=deploy", "--group="+user+"s")
	h.AwaitRights("list", "secrets", "--as", user, "--as-group", user+"s")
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
	ok(t, h.Module("helm", release(h, "shop", write(t, h, "app", app))))
	results := strings.Split(strings.TrimSpace(h.RunInPod(`for set in KUBECONFIG=/home/.kube/config HOME=/home HOME=/none; do
		echo '{"name": "shop", "namespace": "`+h.Namespace+`"}' | env $set /modules/helm_info -
	done`)), "\n")
	require.Len(t, results, 3)
	assert.Equal(t, "1", h.ParseJSON(results[0]).Get("status.revision"))
	assert.Equal(t, "1", h.ParseJSON(results[1]).Get("status.revision"))
	assert.Contains(t, results[2], "system:serviceaccount:"+h.Namespace+":default")
}

func TestAnExpiredCredentialDoesNotFailAnAtomicInstall(t *testing.T) {
	h := harness.New(t)
	kubeconfig, refusals := h.ExpiringCredentials(func(r *http.Request) bool { return r.Method != http.MethodGet })
	ok(t, h.Module("helm", with(release(h, "shop", write(t, h, "app", app)), args{"kubeconfig": kubeconfig, "atomic": true})))
	revision, status := state(h, "shop")
	assert.Equal(t, 1, revision)
	assert.Equal(t, "deployed", status)
	assert.Greater(t, refusals(), 1)
}

func TestAUserWithRightsInOneNamespace(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	limited := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, create, update, patch, delete]}]`)
	converge(t, h, "helm", with(shop, args{"kubeconfig_path": limited, "create_namespace": true, "wait": true}))
}

func TestAUserWithNoRights(t *testing.T) {
	h := harness.New(t)
	refused := h.Module("helm_info", args{"name": "shop", "namespace": h.Namespace, "impersonate_user": "nobody"})
	assert.Contains(t, failure(t, refused), `"nobody"`)
	assert.Equal(t, "Forbidden", refused.Get("reason"))
}

func TestHelmsVariables(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	ok(t, h.Module("helm", shop))
	info := args{"name": "shop", "namespace": h.Namespace}
	delete(h.Env, "KUBECONFIG")
	h.Env["HELM_KUBEAPISERVER"], h.Env["HELM_KUBETOKEN"] = h.Admin.Server, h.Token
	assert.Contains(t, failure(t, h.Module("helm_info", info)), "certificate verify failed")
	assert.Equal(t, "1", ok(t, h.Module("helm_info", with(info, args{"validate_certs": false}))).Get("status.revision"))
	h.Env["HELM_KUBECAFILE"], h.Env["HELM_DRIVER"] = h.WriteFile("ca.pem", h.Admin.CA), "configmap"
	assert.False(t, ok(t, h.Module("helm_info", info)).Has("status"))
	converge(t, h, "helm", with(shop, args{"name": "other"}))
	assert.NotNil(t, h.Get("configmap", "sh.helm.release.v1.other.v1"))
}
