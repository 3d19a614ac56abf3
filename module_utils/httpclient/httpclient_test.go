package httpclient_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/ansible/ansibletest"
	"kubego/module_utils/httpclient"
)

type args = ansibletest.Args

type options struct {
	URL      string            `opt:"url"`
	Method   string            `opt:"method"`
	Headers  map[string]string `opt:"headers,private"`
	Body     string            `opt:"body"`
	ReadOnly bool              `opt:"read_only"`
	httpclient.Options
}

// fetch returns the answer's body, or fails with it.
var fetch = ansible.Define(ansible.Spec{Name: "fetch"}, func(ctx context.Context, task *ansible.Task, o *options) (map[string]any, error) {
	client, err := httpclient.New(task, o.Options)
	if err != nil {
		return nil, err
	}
	if o.ReadOnly {
		ctx = httpclient.ReadOnly(ctx)
	}
	request, err := http.NewRequestWithContext(ctx, o.Method, o.URL, strings.NewReader(o.Body))
	if err != nil {
		return nil, err
	}
	for name, value := range o.Headers {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return map[string]any{"body": string(body)}, err
})

type server struct {
	*httptest.Server
	requests atomic.Int32
}

// serve speaks TLS if there is a config.
func serve(t *testing.T, config *tls.Config, handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	}))
	s.Config.ErrorLog, s.TLS = log.New(io.Discard, "", 0), config
	if config != nil {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

func echoHeaders(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) }

func TestCheckModeSendsOnlyReads(t *testing.T) {
	s := serve(t, nil, echoHeaders)
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE", "PURGE", "get"} {
		result, err := ansibletest.Execute(t.Context(), fetch, ansible.Input{CheckMode: true, Args: args{"url": s.URL, "method": method}})
		require.NoError(t, err)
		assert.Contains(t, result.Msg, httpclient.ErrCheckMode.Error(), method)
	}
	assert.Zero(t, s.requests.Load())

	ansibletest.RunCheckMode(t, fetch, args{"url": s.URL})
	ansibletest.RunCheckMode(t, fetch, args{"url": s.URL, "method": "POST", "read_only": true})
	ansibletest.Run(t, fetch, args{"url": s.URL, "method": "DELETE"})
	assert.EqualValues(t, 3, s.requests.Load())
}

func TestReadOnlyRefusesWritesInARealRun(t *testing.T) {
	s := serve(t, nil, echoHeaders)
	t.Setenv("KUBEGO_READ_ONLY", "true")
	ansibletest.Fails(t, fetch, args{"url": s.URL, "method": "DELETE"}, "kubego_read_only is set")
	assert.Zero(t, s.requests.Load())
	ansibletest.Run(t, fetch, args{"url": s.URL})
	ansibletest.Run(t, fetch, args{"url": s.URL, "method": "POST", "read_only": true})
}

func TestOnlyReadsAreRepeated(t *testing.T) {
	var s *server
	s = serve(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		if s.requests.Load() < 4 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	ansibletest.Fails(t, fetch, args{"url": s.URL, "method": "POST"}, "503")
	assert.EqualValues(t, 1, s.requests.Load())
	ansibletest.Run(t, fetch, args{"url": s.URL})
	assert.EqualValues(t, 4, s.requests.Load())
}

func TestTimeoutCoversTheBody(t *testing.T) {
	s := serve(t, nil, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	// Which words net/http uses depends on which of its two timers fires first.
	assert.Regexp(t, "Timeout|deadline exceeded", ansibletest.Fails(t, fetch, args{"url": s.URL, "timeout": "100ms"}, "").Get("msg"))
}

func TestCertificates(t *testing.T) {
	countCertificates := func(w http.ResponseWriter, r *http.Request) {
		if target := r.URL.Query().Get("to"); target != "" {
			http.Redirect(w, r, target, http.StatusFound)
			return
		}
		fmt.Fprint(w, len(r.TLS.PeerCertificates))
	}
	asking := &tls.Config{ClientAuth: tls.RequestClientCert}
	s, other := serve(t, asking, countCertificates), serve(t, asking, countCertificates)
	der, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certificate, key := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	file := func(content ...byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, content, 0o600))
		return path
	}
	certFile, keyFile := file(certificate...), file(key...)

	ansibletest.Fails(t, fetch, args{"url": s.URL}, "ca_path names the authority")
	ansibletest.Fails(t, fetch, args{"url": s.URL, "ca_path": keyFile}, "holds no certificate")
	ansibletest.Fails(t, fetch, args{"url": s.URL, "client_cert": certFile}, "needs its unencrypted key")
	ansibletest.Fails(t, fetch, args{"url": s.URL, "client_key": keyFile}, "required by 'client_key': client_cert")
	assert.Zero(t, s.requests.Load())
	assert.Equal(t, "0", ansibletest.Run(t, fetch, args{"url": s.URL, "validate_certs": false}).Get("body"))
	assert.Equal(t, "1", ansibletest.Run(t, fetch, args{"url": s.URL, "ca_path": certFile, "client_cert": certFile, "client_key": keyFile}).Get("body"))
	assert.Equal(t, "1", ansibletest.Run(t, fetch, args{"url": s.URL, "ca_path": certFile, "client_cert": file(append(key, certificate...)...)}).Get("body"))
	for target, offered := range map[string]string{"/near": "1", other.URL: "0", other.URL + "?to=/further": "0"} {
		redirected := args{"url": s.URL + "?to=" + target, "ca_path": certFile, "client_cert": certFile, "client_key": keyFile}
		assert.Equal(t, offered, ansibletest.Run(t, fetch, redirected).Get("body"), target)
	}

	client, err := httpclient.New(ansible.NewTask("fetch"), httpclient.Options{})
	require.NoError(t, err)
	_, err = client.Get(s.URL) //nolint:bodyclose // there is no answer
	assert.ErrorContains(t, err, "certificate", "options that no task has set verify too")
}

func TestProxy(t *testing.T) {
	target, proxy := serve(t, nil, echoHeaders), serve(t, nil, echoHeaders)
	address := strings.Replace(proxy.URL, "//", "//me:marker@", 1)
	result := ansibletest.Run(t, fetch, args{"url": target.URL, "proxy": address})
	assert.Contains(t, result.Get("body"), "Proxy-Authorization: Basic")
	assert.NotContains(t, result.JSON, "marker")
	assert.Zero(t, target.requests.Load())

	ansibletest.Run(t, fetch, args{"url": target.URL, "proxy": address, "use_proxy": false})
	assert.EqualValues(t, 1, target.requests.Load())
	ansibletest.Fails(t, fetch, args{"url": target.URL, "proxy": strings.Replace(proxy.URL, "http", "ftp", 1)}, "proxy must be")
}

func TestMessagesHoldNoCredentials(t *testing.T) {
	s := serve(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/?signature=signed-marker-value", http.StatusFound)
			return
		}
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		http.Error(w, fmt.Sprint("refused ", token, r.Header["X-Auth-Key"], r.Cookies()[0].Value, r.URL), http.StatusUnauthorized)
	})
	headers := map[string]string{"Authorization": "Bearer bearer-marker", "X-Auth-Key": "key-marker", "Cookie": "id=cookie-marker; theme=dark"}
	assert.NotContains(t, ansibletest.Fails(t, fetch, args{"url": s.URL + "/moved", "headers": headers}, "refused").Msg, "marker")
	assert.NotContains(t, ansibletest.Fails(t, fetch, args{"url": s.URL + "/moved", "method": "POST"}, "turn it into a GET").Msg, "marker")
}

func TestRedirects(t *testing.T) {
	other := serve(t, nil, echoHeaders)
	handler := func(w http.ResponseWriter, r *http.Request) {
		if target, ok := map[string]string{"/away": other.URL, "/near": "/"}[r.URL.Path]; ok {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
			return
		}
		echoHeaders(w, r)
	}
	plain, secure := serve(t, nil, handler), serve(t, &tls.Config{}, handler)
	ansibletest.Fails(t, fetch, args{"url": plain.URL + "/away", "method": "PUT"}, "redirects a PUT to this other server")
	ansibletest.Fails(t, fetch, args{"url": plain.URL + "/away", "body": "query"}, "redirects a GET to this other server")
	ansibletest.Fails(t, fetch, args{"url": secure.URL + "/away", "validate_certs": false}, "from HTTPS to this plain address")
	assert.Zero(t, other.requests.Load())

	headers := map[string]string{"Authorization": "Bearer first", "Private-Token": "second", "X-Tenant": "third", "User-Agent": "app/second", "Accept": "text/plain"}
	near := ansibletest.Run(t, fetch, args{"url": plain.URL + "/near", "method": "PUT", "headers": headers}).Get("body")
	away := ansibletest.Run(t, fetch, args{"url": plain.URL + "/away", "headers": headers}).Get("body")
	assert.Contains(t, away, "Accept: text/plain")
	for _, name := range []string{"Authorization", "Private-Token", "X-Tenant", "app/second"} {
		assert.Contains(t, near, name)
		assert.NotContains(t, away, name)
	}
}
