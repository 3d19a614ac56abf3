package safety

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// serve starts a TLS server on loopback that modules trust.
func (w *testEnv) serve(handler http.HandlerFunc) string {
	server := harness.ServeTLS(w.t, handler)
	w.Env["SSL_CERT_FILE"] = w.WriteFile("ca.pem", harness.Certificate(server))
	w.Env["SSL_CERT_DIR"] = w.Home
	return server.URL
}

// website stands for the servers that the test cluster lacks: a chart repository at /files, which
// serves each folder of files/ as an archive, a manifest, a registry's login, and OpenShift's OAuth server.
func website(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/files/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "apiVersion: v1\nentries: {app: [{apiVersion: v2, name: app, version: 0.1.0, urls: [app.tgz]}]}\n")
	})
	mux.HandleFunc("/files/manifest.yml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{kind: ConfigMap, data: {a: b}}") })
	for _, folder := range []string{"app", "greeter"} {
		archive := pack(t, folder)
		mux.HandleFunc("/files/"+folder+".tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	}
	mux.HandleFunc("/v2/", func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); !given {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})

	var loggedIn atomic.Bool
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"authorization_endpoint": "https://%[1]s/oauth/authorize", "token_endpoint": "https://%[1]s/oauth/token"}`, r.Host)
	})
	mux.HandleFunc("/oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/oauth/token/implicit?code=granted", http.StatusFound)
	})
	mux.HandleFunc("/oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		loggedIn.Store(true)
		fmt.Fprint(w, `{"access_token": "sha256~issued", "token_type": "Bearer"}`)
	})
	mux.HandleFunc("/apis/oauth.openshift.io/", func(w http.ResponseWriter, r *http.Request) {
		wasLoggedIn := loggedIn.CompareAndSwap(true, r.Method != http.MethodDelete)
		if !wasLoggedIn {
			harness.Answer(w, http.StatusUnauthorized)
		}
	})
	return mux
}

func pack(t *testing.T, folder string) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive, root := tar.NewWriter(zipped), os.DirFS("files")
	require.NoError(t, fs.WalkDir(root, folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		require.NoError(t, err)
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(content))}))
		_, err = archive.Write(content)
		return err
	}))
	require.NoError(t, archive.Close())
	require.NoError(t, zipped.Close())
	return out.Bytes()
}
