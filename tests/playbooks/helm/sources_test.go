package helm

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

func versioned(version string) files {
	return with(app, files{"Chart.yaml": chartYAML("app", version)})
}

func TestPrivateRepository(t *testing.T) {
	h := harness.New(t)
	address := servePrivately(t, h, publish(t, h, app, versioned("0.2.0"), versioned("0.3.0-rc.1")))
	h.Vars["url"], h.Vars["secret"] = address, marker
	res := h.Play(`
		- {name: "fails: untrusted", kubego.core.helm_repository: {name: private, url: "{{ url }}"}}
		- {name: "fails: password", kubego.core.helm_repository: {name: private, url: "{{ url }}", repo_ca_cert: ca.pem, username: deploy, password: wrong-one}}
		- name: "converges: add"
		  kubego.core.helm_repository: {name: private, url: "{{ url }}/", repo_ca_cert: ca.pem, username: deploy, password: "{{ secret }}"}
		- {name: no slash, kubego.core.helm_repository: {name: private, url: "{{ url }}"}}
		- {name: "fails: taken", kubego.core.helm_repository: {name: private, url: "{{ url }}/other"}}
		- name: "converges: install"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: private/app, chart_version: "<0.2"}
		- name: "converges: newest"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: private/app}
		- name: by URL
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: "{{ url }}/app-0.2.0.tgz"}
		- name: "converges: pull"
		  kubego.core.helm_pull:
		    {chart_ref: app, repo_url: "{{ url }}", chart_devel: true, chart_ca_cert: ca.pem, username: deploy, password: "{{ secret }}", destination: pulled}
	`, "-vvv")
	t.Run("a bad certificate or login is refused", func(t *testing.T) {
		assert.Contains(t, res.Task("untrusted").Msg(), "certificate verify failed")
		assert.Contains(t, res.Task("password").Msg(), "401")
	})
	t.Run("a name keeps its URL", func(t *testing.T) {
		assert.False(t, res.Task("no slash").Changed())
		assert.Equal(t, "Repository already have a repository named private", res.Task("taken").Msg())
	})
	t.Run("chart_version picks the chart", func(t *testing.T) {
		assert.Equal(t, "app-0.1.0", res.Task("install").Get("status.chart"))
		assert.Equal(t, "app-0.2.0", res.Task("newest").Get("status.chart"))
	})
	t.Run("a URL gets the stored login", func(t *testing.T) {
		assert.False(t, res.Task("by URL").Changed())
	})
	t.Run("chart_devel pulls a prerelease", func(t *testing.T) {
		assert.Equal(t, h.ReadFile("repo/app-0.3.0-rc.1.tgz"), h.ReadFile("pulled/app-0.3.0-rc.1.tgz"))
	})
	t.Run("the password is not printed", func(t *testing.T) {
		assert.NotContains(t, res.Output, marker)
	})
	t.Run("helm can use the repository", func(t *testing.T) {
		assert.Contains(t, helm3(h, "show", "chart", "private/app"), "0.2.0")
	})
}

// addPrivateRepository serves app 0.1.0, and adds it under the name private.
func addPrivateRepository(t *testing.T, h *harness.H) (address string) {
	address = servePrivately(t, h, publish(t, h, app))
	ok(t, h.Module("helm_repository", args{"name": "private", "url": address, "repo_ca_cert": "ca.pem", "username": "deploy", "password": marker}))
	return address
}

func TestTheCachedIndexServesUntilUpdateRepoCache(t *testing.T) {
	h := harness.New(t)
	addPrivateRepository(t, h)
	shop := release(h, "shop", "private/app")
	ok(t, h.Module("helm", shop))
	publish(t, h, versioned("0.4.0"))
	steady(t, h, "helm", shop)
	before := tree(t, h.Home)
	assert.True(t, ok(t, h.Module("helm", with(shop, args{"update_repo_cache": true, "_ansible_check_mode": true}))).Changed())
	assert.Equal(t, before, tree(t, h.Home))
	converge(t, h, "helm", with(shop, args{"update_repo_cache": true}))
	steady(t, h, "helm", shop)
}

func TestEditingAndRemovingARepository(t *testing.T) {
	h := harness.New(t)
	address := addPrivateRepository(t, h)
	shop := release(h, "shop", "private/app")
	ok(t, h.Module("helm", shop))
	insecure := args{"name": "private", "url": address, "username": "deploy", "password": marker, "insecure_skip_tls_verify": true}
	converge(t, h, "helm_repository", insecure)
	assert.True(t, ok(t, h.Module("helm_repository", with(insecure, args{"force_update": true}))).Changed())
	steady(t, h, "helm", shop)
	converge(t, h, "helm_repository", args{"name": "private", "state": "absent"})
	assert.NotContains(t, fmt.Sprint(tree(t, h.Home)), "private")
}

func TestTwentyForksKeepTwentyRepositories(t *testing.T) {
	h := harness.Offline(t)
	address := serve(t, publish(t, h, app))
	before := tree(t, h.Home)
	ok(t, h.Module("helm_repository", with(checkMode, args{"name": "a", "url": address})))
	assert.Equal(t, before, tree(t, h.Home))
	var forks []*harness.ModuleProcess
	for i := range 20 {
		forks = append(forks, h.StartModule("helm_repository", args{"name": fmt.Sprint("fork", i), "url": address}))
	}
	helm3(h, "repo", "add", "program", address)
	for _, fork := range forks {
		assert.True(t, ok(t, fork.Result()).Changed())
	}
	assert.Equal(t, 21, strings.Count(helm3(h, "repo", "list"), address))
}

func TestRepositoriesAsUsersSaveThem(t *testing.T) {
	h := harness.Offline(t)
	h.Env["HELM_REPOSITORY_CONFIG"] = h.Dir + "/repositories.yaml"
	remove := func(saved string) *harness.Result {
		h.WriteFile("repositories.yaml", saved)
		return h.Module("helm_repository", args{"name": "old", "state": "absent"})
	}
	clean := "repositories:\n- {name: old, url: 'https://example.com'}\n- {name: kept, url: 'https://example.com', password: 1234}\n"
	assert.True(t, ok(t, remove("---\n--- # mine\n"+clean)).Changed())
	assert.Contains(t, h.ReadFile("repositories.yaml"), `password: "1234"`)
	assert.Contains(t, failure(t, remove(clean+"---\n"+clean)), "holds 2 documents")
	assert.NotContains(t, failure(t, remove(strings.Replace(clean, "1234", "*"+marker, 1))), marker)
}

func TestCredentialsStayWithTheRepository(t *testing.T) {
	h := harness.Offline(t)
	charts := publish(t, h, app)
	var told atomic.Bool
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.Referer(), marker)
		if r.Header.Get("Authorization") != "" {
			told.Store(true)
		}
		charts.ServeHTTP(w, r)
	}))
	helm3(h, "repo", "index", "repo", "--url", elsewhere)
	redirecting := serve(t, http.RedirectHandler(elsewhere+"/index.yaml", http.StatusFound))
	pull := args{"chart_ref": "app", "repo_url": redirecting, "username": "deploy", "password": marker, "destination": h.Dir}
	ok(t, h.Module("helm_pull", pull))
	assert.False(t, told.Load())
	forgetArchives(t, h)
	ok(t, h.Module("helm_pull", with(pull, args{"pass_credentials": true})))
	assert.True(t, told.Load())
}

func TestATokenInAURLIsNotPassedOnOrPrinted(t *testing.T) {
	h := harness.Offline(t)
	charts := publish(t, h, app)
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.Referer(), marker)
		charts.ServeHTTP(w, r)
	}))
	redirecting := serve(t, http.RedirectHandler(elsewhere+"/index.yaml", http.StatusFound))
	ok(t, h.Module("helm_template", args{"chart_ref": "./published", "values_files": []string{redirecting + "/values.yml?token=" + marker}}))
	signed := h.Module("helm_template", args{"chart_ref": elsewhere + "/missing.tgz?token=" + marker})
	assert.Contains(t, failure(t, signed), "404")
	assert.NotContains(t, signed.Msg()+signed.Text("stderr")+signed.Text("command"), marker)
}

func TestRegistry(t *testing.T) {
	h := harness.New(t)
	store := registry(t, h)
	open, private := hostOf(serve(t, store)), hostOf(servePrivately(t, h, store))
	helm3(h, "package", write(t, h, "app", versioned("0.1.0+build.7")))
	helm3(h, "push", "app-0.1.0+build.7.tgz", "oci://"+open+"/charts", "--plain-http")
	h.Vars["open"], h.Vars["private"], h.Vars["secret"] = open, private, marker
	res := h.Play(`
		- name: "converges: install"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: "oci://{{ open }}/charts/app", chart_version: 0.1.0+build.7, plain_http: true}
		- name: render
		  kubego.core.helm_template: {chart_ref: "oci://{{ open }}/charts/app"}
		- name: "fails: anonymous"
		  kubego.core.helm_template: &private {chart_ref: "oci://{{ private }}/charts/app", insecure_registry: true}
		- name: "fails: password"
		  kubego.core.helm_registry_auth: {host: "{{ private }}", username: deploy, password: wrong-one, insecure: true}
		- name: "converges: login"
		  kubego.core.helm_registry_auth: {host: "oci://{{ private }}/charts", username: deploy, password: "{{ secret }}", ca_file: ca.pem}
		- {name: logged in, kubego.core.helm_template: *private}
		- name: "converges: pull"
		  kubego.core.helm_pull: {chart_ref: "oci://{{ private }}/charts/app", chart_ca_cert: ca.pem, destination: pulled}
	`, "-vvv")
	t.Run("a chart installs and renders", func(t *testing.T) {
		assert.Equal(t, "app-0.1.0+build.7", res.Task("install").Get("status.chart"))
		assert.Equal(t, helm3(h, "template", "app"), res.Task("render").Text("stdout"))
	})
	t.Run("a missing or wrong login is refused", func(t *testing.T) {
		assert.Contains(t, res.Task("anonymous").Msg(), "cannot pull oci://"+private)
		assert.Contains(t, res.Task("password").Msg(), "401")
	})
	t.Run("a pull saves the archive", func(t *testing.T) {
		assert.Equal(t, h.ReadFile("app-0.1.0+build.7.tgz"), h.ReadFile("pulled/app-0.1.0+build.7.tgz"))
	})
	t.Run("neither the password nor the log of the SDK is printed", func(t *testing.T) {
		for _, unwanted := range []string{marker, "Pulled:", "Digest:", "underscore"} {
			assert.NotContains(t, res.Output, unwanted)
		}
	})
	top := write(t, h, "top", files{"Chart.yaml": chartYAML("top", "0.1.0") + "dependencies: [{name: app, version: ^0.1, repository: 'oci://" + private + "/charts'}]\n"})
	assert.Contains(t, ok(t, h.Module("helm_template", args{"chart_ref": top, "dependency_update": true, "insecure_registry": true})).Text("stdout"), "top/charts/app")
	show := []string{"show", "chart", "oci://" + private + "/charts/app", "--ca-file", "ca.pem"}
	helm3(h, show...)
	converge(t, h, "helm_registry_auth", args{"host": private, "state": "absent"})
	assert.NotZero(t, h.Command(h.Tool("helm3", "helm"), show...).Code)
}

func TestDependencyUpdate(t *testing.T) {
	h := harness.New(t)
	sub := func(name, mode string) files {
		return files{"Chart.yaml": chartYAML(name, "1.0.0"), "templates/config.yaml": configMap(name, "mode: "+mode)}
	}
	address := serve(t, publish(t, h, sub("remote", "one")))
	write(t, h, "near", sub("near", "one"))
	declared := chartYAML("app", "0.1.0") + "dependencies:\n- {name: near, version: 1.0.0, repository: 'file://../near'}\n- {name: remote, version: ^1, repository: '" + address + "'}\n"
	chart := write(t, h, "app", with(app, files{"Chart.yaml": declared}))
	shop := with(release(h, "shop", chart), args{"dependency_update": true})
	folder, home := tree(t, chart), tree(t, h.Home)
	assert.Len(t, ok(t, h.Module("helm", with(shop, checkMode))).List("diff"), 4)
	assert.Equal(t, folder, tree(t, chart))
	assert.Equal(t, home, tree(t, h.Home))
	converge(t, h, "helm", shop)
	assert.FileExists(t, filepath.Join(chart, "charts", "remote-1.0.0.tgz"))

	write(t, h, "near", sub("near", "two"))
	converge(t, h, "helm", shop)
	assert.Equal(t, "two", h.Get("configmap", "near").Get("data.mode"))

	h.WriteFile("app/Chart.yaml", strings.Replace(declared, address, address+"/gone", 1))
	assert.Contains(t, failure(t, h.Module("helm", shop)), "404")
}

// dependingOn gives the arguments that render a chart whose one dependency is app from a repository.
func dependingOn(t *testing.T, h *harness.H, repository string) args {
	return args{"dependency_update": true, "chart_ref": write(t, h, "top", files{
		"Chart.yaml": chartYAML("top", "0.1.0") + "dependencies: [{name: app, version: 0.1.0, repository: '" + repository + "'}]\n",
	})}
}

func TestADependencyGetsItsRepositorysLogin(t *testing.T) {
	h := harness.Offline(t)
	charts := publish(t, h, app)
	private := servePrivately(t, h, charts)
	login := args{"name": "private", "url": private, "username": "deploy", "password": marker, "repo_ca_cert": "ca.pem"}
	ok(t, h.Module("helm_repository", login))
	assert.Contains(t, ok(t, h.Module("helm_template", dependingOn(t, h, "@private"))).Text("stdout"), "top/charts/app")

	var told atomic.Bool
	helm3(h, "repo", "index", "repo", "--url", serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		told.Store(r.Header.Get("Authorization") != "")
		charts.ServeHTTP(w, r)
	})))
	for _, passed := range []bool{false, true} {
		forgetArchives(t, h)
		ok(t, h.Module("helm_repository", with(login, args{"pass_credentials": passed})))
		ok(t, h.Module("helm_template", dependingOn(t, h, private)))
		assert.Equal(t, passed, told.Load())
	}
}

func TestAHugeIndexIsRefused(t *testing.T) {
	h := harness.Offline(t)
	huge := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9999999999") }))
	assert.Contains(t, failure(t, h.Module("helm_pull", args{"chart_ref": "app", "repo_url": huge, "destination": h.Dir})), "256 MiB")
	refused := h.Module("helm_template", dependingOn(t, h, strings.Replace(huge, "//", "//deploy:"+marker+"@", 1)))
	assert.Contains(t, failure(t, refused), "256 MiB")
	assert.NotContains(t, refused.JSON(), marker)
	assert.NotContains(t, refused.Msg(), "helm repo update")
}

func TestASignalEndsADependencyUpdate(t *testing.T) {
	h := harness.Offline(t)
	var asked atomic.Bool
	process := h.StartModule("helm_template", dependingOn(t, h, serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Store(true)
		harness.Stall(r)
	}))))
	require.Eventually(t, asked.Load, time.Minute, 20*time.Millisecond)
	process.Signal(syscall.SIGTERM)
	assert.Contains(t, failure(t, process.Result()), "cannot update the dependencies")
}

func TestClientCertificate(t *testing.T) {
	h := harness.Offline(t)
	authority, err := cluster.NewAuthority()
	require.NoError(t, err)
	pair, err := authority.Issue("deploy")
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(publish(t, h, app))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}, log.New(t.Output(), "", 0)
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(authority.Cert))
	server.StartTLS()
	t.Cleanup(server.Close)
	cert, key := h.WriteFile("cert.pem", pair.Cert), h.WriteFile("key.pem", pair.Key)

	pull := args{"chart_ref": "app", "repo_url": server.URL, "skip_tls_certs_check": true, "destination": "pulled"}
	assert.Contains(t, failure(t, h.Module("helm_pull", pull)), server.URL)
	converge(t, h, "helm_pull", with(pull, args{"chart_ssl_cert_file": cert, "chart_ssl_key_file": key}))
	helm3(h, "repo", "add", "mutual", server.URL, "--insecure-skip-tls-verify", "--cert-file", cert, "--key-file", key)
	ok(t, h.Module("helm_template", args{"chart_ref": "mutual/app", "update_repo_cache": true}))
}

func TestPullUnpacked(t *testing.T) {
	h := harness.Offline(t)
	destination := filepath.Join(h.Dir, "vendor")
	pull := args{"chart_ref": "app", "repo_url": serve(t, publish(t, h, with(app, files{"old.txt": ""}), versioned("0.2.0"))), "destination": destination, "untar_chart": true}
	ok(t, h.Module("helm_pull", with(pull, checkMode)))
	assert.NoDirExists(t, destination)
	converge(t, h, "helm_pull", with(pull, args{"chart_version": "0.1.0"}))
	assert.FileExists(t, filepath.Join(destination, "app", "old.txt"))
	converge(t, h, "helm_pull", pull)
	assert.NoFileExists(t, filepath.Join(destination, "app", "old.txt"))

	h.WriteFile("vendor/app/values.yaml", "mine: true\n")
	assert.Contains(t, ok(t, h.Module("helm_pull", pull)).Warnings()[0], "left alone")
	assert.Equal(t, "mine: true\n", h.ReadFile("vendor/app/values.yaml"))
	assert.True(t, ok(t, h.Module("helm_pull", with(pull, args{"force": true}))).Changed())
	assert.Equal(t, app["values.yaml"], h.ReadFile("vendor/app/values.yaml"))

	require.NoError(t, os.Remove(filepath.Join(destination, "app", "Chart.yaml")))
	assert.Contains(t, failure(t, h.Module("helm_pull", pull)), "is not the chart app")
	assert.Contains(t, failure(t, h.Module("helm_pull", with(pull, args{"chart_version": "9"}))), `chart "app" matching "9" not found`)
}

func TestARedirectedTokenRequestFailsALogin(t *testing.T) {
	h := harness.Offline(t)
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/anonymous":
			t.Error("the POST was followed as a GET")
		case r.Method == http.MethodPost:
			http.Redirect(w, r, "/anonymous", http.StatusFound)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	login := args{"host": hostOf(address), "plain_http": true, "username": "deploy", "password": marker}
	assert.Contains(t, failure(t, h.Module("helm_registry_auth", login)), "cannot log in")
}
