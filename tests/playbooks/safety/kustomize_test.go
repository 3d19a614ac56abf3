package safety

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves git, on loopback
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: downloaded}}"

// gitAndFiles starts a server for those who know the password. It has an object at /files/object.yml, the
// website's charts, and the repositories in Dir. The repository /other has a password of its own.
func (w *testEnv) gitAndFiles() string {
	git := &cgi.Handler{
		Path: "/usr/bin/env", Args: []string{"git", "http-backend"}, Stderr: io.Discard,
		Env: []string{"PATH=" + w.Path(), "GIT_PROJECT_ROOT=" + w.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	charts := website(w.t)
	site := http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		wanted := passwordMarker
		if strings.HasPrefix(r.URL.Path, "/other/") {
			wanted += "-other"
		}
		switch _, password, given := r.BasicAuth(); {
		case given && password != wanted:
			// After this answer, unlike a 401, git tries no other login.
			rw.WriteHeader(http.StatusForbidden)
		case !given:
			rw.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			rw.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/files/object.yml":
			fmt.Fprint(rw, object)
		case r.URL.Path == "/files/moved.yml":
			http.Redirect(rw, r, "object.yml", http.StatusFound)
		case r.URL.Path == "/files/page.html":
			fmt.Fprint(rw, "<html>")
		case strings.HasPrefix(r.URL.Path, "/files/"):
			charts.ServeHTTP(rw, r)
		default:
			git.ServeHTTP(rw, r)
		}
	})
	address := w.serve(func(rw http.ResponseWriter, r *http.Request) { w.intercept(rw, r, site) })
	w.Env["GIT_SSL_CAINFO"] = w.Env["SSL_CERT_FILE"]
	return address
}

func (w *testEnv) repository(name, kustomization string) {
	w.writePrivateFile(name+"/kustomization.yaml", kustomization)
	w.WriteFile(name+"/object.yml", object)
	w.Command("sh", "-ec", `cd "$0"; git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a`, name).OK()
}

func (w *testEnv) kustomization(name, text string) args {
	return args{"dir": filepath.Dir(w.writePrivateFile(name+"/kustomization.yaml", text)), "enable_helm": true}
}

// kustomizations are the ways of handing kustomize a secret. Those named "bad ..." fail.
func (w *testEnv) kustomizations() map[string]args {
	server := withPassword(w.gitAndFiles())
	w.repository("repository", "resources: [object.yml]")
	return map[string]args{
		"git":         {"dir": server + "/repository/.git"},
		"bad git":     {"dir": server + "/nonesuch/.git"},
		"download":    w.kustomization("download", "resources: ['"+server+"/files/object.yml']"),
		"base":        w.kustomization("base", "resources: ['"+server+"/repository/.git']"),
		"bad page":    w.kustomization("page", "resources: ['"+server+"/files/page.html']"),
		"chart":       w.kustomization("chart", "helmCharts: [{name: app, repo: '"+server+"/files', valuesInline: {password: a}}]"),
		"bad literal": w.kustomization("literal", "secretGenerator: [{name: a, literals: [a="+passwordMarker+", "+passwordMarker+"-alone]}]"),
		"bad merge":   w.kustomization("merge", "secretGenerator: [{name: a, behavior: merge, literals: [a="+passwordMarker+"]}]"),
		"bad program": {"binary_path": w.WriteFile("chatty", "#!/bin/sh\nenv >&2; exit 1"), "environment": args{"GIT_TOKEN": passwordMarker}},
	}
}

func TestKustomizationsKeepLoginsOffCommandLines(t *testing.T) {
	t.Parallel()
	t.Run("the system's git", func(t *testing.T) { tryLogins(t, newTestEnv(t, harness.New(t))) })
	t.Run("a recent git and curl", func(t *testing.T) {
		w := newTestEnv(t, harness.New(t))
		w.Env["PATH"] = w.Tool("git", "") + ":" + w.Env["PATH"]
		tryLogins(t, w)
	})
}

func tryLogins(t *testing.T, w *testEnv) {
	plain := w.gitAndFiles()
	server := withPassword(plain)
	other := strings.Replace(server, passwordMarker, passwordMarker+"-other", 1)
	w.repository("repository", "resources: [object.yml]")
	w.repository("other", "{resources: [object.yml], namePrefix: other-}")
	w.repository("part", "{kind: Component, apiVersion: kustomize.config.k8s.io/v1alpha1, resources: [object.yml]}")
	w.kustomization("nested", "resources: ['"+other+"/other/.git']")
	w.WriteFile("settings/prefix.yml", "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: set-, fieldSpecs: [{path: metadata/name}]}")
	w.repository("settings", "resources: [prefix.yml]")

	w.repository("outer", "resources: [inner]")
	w.Command("sh", "-ec", `cd outer; git -c protocol.file.allow=always submodule -q add ../repository/.git inner
		git config -f .gitmodules submodule.inner.url ../../repository/.git; git -c user.name=a -c user.email=a@example.com commit -qam b`).OK()
	// None of these may come before a URL's login, or get it.
	for name, text := range map[string]string{
		".netrc":     "machine 127.0.0.1 login other password wrong\n",
		".gitconfig": fmt.Sprintf("[credential]\nhelper = store\n[url \"%s/elsewhere/\"]\ninsteadOf = %[1]s/repository/\n", plain),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(w.Home, name), []byte(text), 0o600))
	}
	w.Env["GIT_TERMINAL_PROMPT"] = "0"

	fill := strings.NewReplacer("${server}", server, "${other}", other, "${plain}", plain).Replace
	build := func(name, text string) (answer, failure string) {
		w.withFault(w.assertNoSecretsExposed, func() {
			answer, failure = w.callHelper("kubego-helm", "kustomize-lookup", w.kustomization("try/"+name, fill(text)))
		})
		return answer, failure
	}
	for name, c := range map[string]struct{ text, shows string }{
		"two logins":  {"resources: ['${server}/repository/.git', '${other}/other/.git']", "name: other-downloaded"},
		"bases":       {"\ufeff# old\r\nbases:\r\n- git::${server}/repository/.git?ref=HEAD\r\n", "name: downloaded"},
		"submodule":   {"resources: ['GIT::${server}/outer/.git']", "name: downloaded"},
		"component":   {"components: ['${server}/part/.git']", "name: downloaded"},
		"transformer": {"{resources: ['${server}/files/object.yml'], transformers: ['${server}/settings/.git']}", "name: set-downloaded"},
		"nested":      {"resources: [../../nested]", "name: other-downloaded"},
		"redirect":    {"resources: ['${server}/files/moved.yml']", "name: downloaded"},
		"origin":      {"{resources: ['${server}/repository/.git'], buildMetadata: [originAnnotations]}", "repo: ${plain}/repository"},
		"chart":       {"helmCharts: [{name: app, repo: '${server}/files', valuesInline: {password: a}}]", "kind: Secret"},
		"old chart":   {"helmChartInflationGenerator: [{chartName: app, chartRepoUrl: '${server}/files', valuesLocal: {password: a}}]", "kind: Secret"},
		// What is data stays whole.
		"alias": {"resources: [&url '${server}/files/object.yml']\ncommonAnnotations: {from: *url}", "from: ${server}/files/object.yml"},
		"itself": {
			"resources: ['${server}/files/object.yml'] # as saved\nconfigMapGenerator: [{name: a, files: [kustomization.yaml]}]",
			"['${server}/files/object.yml'] # as saved",
		},
	} {
		answer, failure := build(name, c.text)
		assert.Contains(t, answer, fill(c.shows), "%s: %s", name, failure)
	}
	for name, c := range map[string]struct{ text, says string }{
		"no repository": {"resources: ['${server}/files/page.html']", "${plain}/files/page.html"},
		"no login":      {"{resources: ['${server}/files/object.yml'], patches: [{path: '${plain}/files/object.yml'}]}", "URL is a git repository"},
		"another's":     {"resources: ['${server}/files/object.yml', '${plain}/part/.git']", "git fetch --depth=1 ${plain}/part/.git"},
		"a token":       {"patches: [{path: '" + strings.Replace(plain, "//", "//"+passwordMarker+"@", 1) + "/missing'}]", "status code 403"},
		"no chart":      {"helmCharts: [{name: nonesuch, repo: '${server}/files'}]", `"nonesuch"`},
		"ssh":           {"resources: ['ssh://user:" + passwordMarker + "@" + strings.TrimPrefix(plain, "https://") + "/a/b']", "kustomization.yaml: git takes a password only"},
	} {
		_, failure := build(name, c.text)
		assert.Contains(t, failure, fill(c.says), name)
		assert.Empty(t, findAny(failure), name)
	}
	assert.NoFileExists(t, filepath.Join(w.Home, ".git-credentials"))
}
