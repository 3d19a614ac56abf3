package helm

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestQuotesAndFlagsInDownloadOptions(t *testing.T) {
	h := harness.Offline(t)
	address := servePrivately(t, h, publish(t, h, app, versioned("0.2.0")))

	added := converge(t, h, "helm_repository", args{"name": "'private'", "url": address + " --ca-file ca.pem --username=deploy --password " + marker})
	assert.NotContains(t, added.JSON(), marker)
	assert.Contains(t, helm3(h, "show", "chart", "private/app"), "0.2.0")

	converge(t, h, "helm_pull", args{
		"chart_ref": "app --untar --untardir inner", "chart_version": "'>=0.1 <0.2'", "repo_url": `"` + address + `"`, "destination": "'my charts'",
		"chart_ca_cert": "'ca.pem'", "username": "'deploy'", "password": "'" + marker + "'",
	})
	assert.Contains(t, h.ReadFile("my charts/inner/app/Chart.yaml"), "0.1.0")

	login := args{"host": hostOf(servePrivately(t, h, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))) + " --insecure", "username": "'deploy'"}
	assert.Contains(t, failure(t, h.Module("helm_registry_auth", with(login, args{"password": "'" + marker + "'"}))), "401")
	converge(t, h, "helm_registry_auth", with(login, args{"password": marker}))

	write(t, h, "my plugin", files{"plugin.yaml": "name: spaced\nversion: 0.1.0\n"})
	converge(t, h, "helm_plugin", args{"plugin_path": "'./my plugin' --verify=false"})
}

func TestFlagsThatCannotBeHonouredAreRefused(t *testing.T) {
	h := harness.Offline(t)
	before := tree(t, h.Home)
	for _, c := range []struct {
		module    string
		arguments args
		want      string
	}{
		{"helm_repository", args{"name": "a", "url": "shelf://a --repository-config other.yaml"}, "set HELM_REPOSITORY_CONFIG"},
		{"helm_pull", args{"chart_ref": "a/b --wait", "destination": h.Home}, "chart_ref: the flag --wait"},
		{"helm_plugin", args{"plugin_path": "./a --verify"}, "Helm 4"},
		{"helm_plugin_info", args{"binary_path": "helm --kube-context=prod"}, "binary_path: the flag --kube-context"},
		{"helm_info", args{"name": "a", "namespace": "a", "binary_path": "helm --kube-context prod"}, "binary_path: the flag --kube-context"},
	} {
		assert.Contains(t, failure(t, h.Module(c.module, c.arguments)), c.want)
	}
	assert.Equal(t, before, tree(t, h.Home))
}

func TestAPasswordWithQuotesInItStaysLiteral(t *testing.T) {
	h := harness.Offline(t)
	charts := publish(t, h, app)
	for name, password := range map[string]string{"open": `it's-secret`, "inner": `se"cr"et\one`, "outer": `'secret-two'`} {
		address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, sent, _ := r.BasicAuth(); sent != password {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			charts.ServeHTTP(w, r)
		}))
		converge(t, h, "helm_repository", args{"name": name, "url": address, "username": "deploy", "password": password})
		assert.Contains(t, helm3(h, "show", "chart", name+"/app"), "0.1.0")
		ok(t, h.Module("helm_pull", args{"chart_ref": "app", "repo_url": address, "username": "deploy", "password": password, "destination": name}))
	}
}
