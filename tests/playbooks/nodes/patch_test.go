package nodes

import (
	"encoding/base64"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestJSONPatch(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "") + `
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: old-marker}}`)
	encoded := base64.StdEncoding.EncodeToString([]byte("new-marker"))
	h.Vars["encoded"] = encoded
	res := h.Play(`
		- name: "converges: image"
		  kubego.core.k8s_json_patch: &web
		    kind: Deployment
		    namespace: "{{ ns }}"
		    name: web
		    patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: redis}]
		    wait: true
		- name: "fails: never ready"
		  kubego.core.k8s_json_patch:
		    <<: *web
		    patch: [{op: add, path: /metadata/labels/a, value: b}]
		    wait_for: [{jsonpath: .status.replicas, equals: 9}]
		    wait_timeout: 1
		- name: "converges: a Secret"
		  kubego.core.k8s_json_patch:
		    {kind: Secret, namespace: "{{ ns }}", name: login, patch: [{op: add, path: /data/password, value: "{{ encoded }}"}]}
		- name: hidden
		  kubego.core.k8s_json_patch:
		    {kind: Secret, namespace: "{{ ns }}", name: login, patch: [{op: copy, from: /data/password, path: /data/copy}], hidden_fields: [data]}
	`)
	patched := res.Task("image")
	assert.Equal(t, "redis", patched.Check.Get("diff.after."+image))
	assert.Equal(t, patched.Get("result.metadata.generation"), patched.Get("result.status.observedGeneration"))
	assert.True(t, patched.Has("duration"))
	assert.True(t, res.Task("never ready").Changed())
	assert.Contains(t, res.Task("never ready").Text("diagnostics.0.reason"), ".status.replicas")
	secret := res.Task("a Secret")
	assert.Equal(t, encoded, secret.Get("result.data.password"))
	assert.NotContains(t, secret.Map("diff").JSON()+secret.Map("invocation").JSON(), encoded)
	assert.False(t, res.Task("hidden").Has("result.data"))

	login := func(patch ...args) args {
		return args{"kind": "Secret", "namespace": h.Namespace, "name": "login", "patch": patch}
	}
	refuses(t, h, "k8s_json_patch", login(args{"op": "remove", "path": "/data/copy"}, args{"op": "remove", "path": "/data/copy"}), "operation 2 (remove /data/copy) finds no such path")
	refuses(t, h, "k8s_json_patch", login(args{"op": "test", "path": "/type", "value": "other"}), "operation 1 (test /type) does not hold")
	refuses(t, h, "k8s_json_patch", login(args{"op": "add", "path": "/data/a"}), `needs "value"`)
	refuses(t, h, "k8s_json_patch", login(args{"op": "set", "path": "/data/a"}), "needs an op")
	refuses(t, h, "k8s_json_patch", login(args{"op": "remove", "path": "data.a"}), "starts with /")
	plain := h.Module("k8s_json_patch", login(args{"op": "add", "path": "/data/a", "value": "plain-marker!"}))
	assert.True(t, plain.Failed())
	assert.NotRegexp(t, "marker|"+encoded, plain.JSON())
	missing := h.Module("k8s_json_patch", args{"kind": "Secret", "name": "missing", "patch": []args{}})
	assert.Equal(t, []any{404, "Not Found"}, []any{missing.Get("status"), missing.Get("reason")})
}

func TestJSONPatchNeverAppendsTwice(t *testing.T) {
	h := harness.New(t)
	h.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}, imagePullSecrets: [{name: first}]}`)
	add := func(name, kubeconfig string) args {
		return args{"kind": "sa", "namespace": h.Namespace, "name": "app", "kubeconfig": kubeconfig,
			"patch": []args{{"op": "add", "path": "/imagePullSecrets/-", "value": args{"name": name}}}}
	}
	landed := h.Module("k8s_json_patch", add("landed", loseFirstAnswer(h, http.MethodPatch)))
	assert.True(t, landed.Failed() && landed.Changed())
	assert.Contains(t, landed.Msg(), "may have been patched")

	var refused atomic.Bool
	succeeds(t, h, "k8s_json_patch", add("retried", h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch && !refused.Swap(true) {
			harness.Answer(w, http.StatusServiceUnavailable)
			return
		}
		pass.ServeHTTP(w, r)
	})))
	assert.Equal(t, []string{"first", "landed", "retried"}, h.Get("sa", "app").Strings("imagePullSecrets.*.name"))
}
