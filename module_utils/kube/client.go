package kube

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"kubego/internal/helper"
	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
	"kubego/module_utils/preview"
	"kubego/module_utils/retry"
)

// FieldManager is the name that the API server records for our writes.
const FieldManager = "kubego"

const defaultRequestTimeout = 60 * time.Second

func init() { klog.SetLogger(logr.Discard()) }

// Client talks to one API server, and is safe for concurrent use. In check mode it turns every
// write into a dry run, and shows the cluster as the dry runs so far would have left it.
type Client struct {
	// Config is the address, credentials and proxy in use. It knows nothing of check mode.
	Config *rest.Config
	// Namespace is the context's or the pod's own, else "default".
	Namespace string
	// Context and KubeconfigPaths are the context and files in use, whether given or found by default.
	Context         string
	KubeconfigPaths []string
	// RequestTimeout is zero for no limit.
	RequestTimeout time.Duration
	// ProxyHeader is what a CONNECT request carries beside the credentials in Config.Proxy's URL.
	ProxyHeader http.Header

	task     *ansible.Task
	server   *url.URL
	http     *http.Client
	dryRun   bool
	readOnly bool
	// previewed keeps what the dry runs returned. It is nil for a client that makes real writes.
	previewed      *preview.Cluster
	schemas        *openapi.Cache
	reached        *atomic.Bool
	discoveryCache *discoveryCache
	concealed      *sync.Map
	route          route
	plan           *planCheck
	dropsWarnings  bool
	// withheld says why the kubeconfig's credential is not sent, if it is not.
	withheld string
	// rotatedToken is what the token file held after a 401.
	rotatedToken *atomic.Pointer[string]
}

// Connect prepares a client. It sends no request.
func Connect(task *ansible.Task, options Connection) (*Client, error) {
	client, err := options.newClient(task)
	if err != nil {
		return nil, fmt.Errorf("Could not create API client: %w", err)
	}
	task.SensitiveIfHolds(`"kind":"Secret"`, `"kind":"SecretList"`, `"kind":"TokenReview"`)
	subject := clusterSubject(client.server)
	// The plan names the cluster by this, unless an option leads elsewhere than the context does.
	if client.Context != "" && options.Host == "" && options.Cluster == "" {
		subject["context"] = client.Context
	}
	task.ShareSubject(subject)
	return client, client.startPlanCheck()
}

// For returns the client for a part of its task. It shares the connection, the credential and the previewed cluster. It has
// its own plan check, and looks up kinds anew, since an earlier part may have added some.
func (c *Client) For(part *ansible.Task) *Client {
	own := *c
	own.task, own.concealed, own.discoveryCache = part, &sync.Map{}, newDiscoveryCache()
	_ = own.startPlanCheck() // c has passed it
	return &own
}

func (c Connection) newClient(task *ansible.Task) (*Client, error) {
	config, from, err := c.loadConfig(task)
	if err != nil {
		return nil, err
	}
	if err := c.override(config); err != nil {
		return nil, err
	}
	server, err := parseServer(config.Host)
	if err != nil {
		return nil, err
	}
	// net/http would send the address's credentials, and client-go would then leave out its own.
	if server.User != nil && c.APIKey+c.Password != "" {
		task.Warn("The credentials in the API server's address are not used, because api_key or password is set.")
		server.User = nil
	}
	// Results show the address, so one that needed no change keeps its trailing slash.
	if server.String() != strings.TrimRight(config.Host, "/") {
		config.Host = server.String()
	}
	client := &Client{
		Config: config, Namespace: cmp.Or(from.namespace, "default"), RequestTimeout: defaultRequestTimeout, ProxyHeader: c.ProxyHeaders.header(task),
		Context: from.context, KubeconfigPaths: from.paths,
		task: task, server: server, dryRun: task.CheckMode, reached: &atomic.Bool{}, discoveryCache: newDiscoveryCache(), concealed: &sync.Map{},
		rotatedToken: &atomic.Pointer[string]{}, readOnly: ansible.IsReadOnly(), schemas: &openapi.Cache{},
	}
	if task.CheckMode {
		client.previewed = preview.ForTask(client.previewOptions())
	}
	if seconds := c.RequestTimeout; seconds != nil {
		if client.RequestTimeout, err = retry.Timeout("request_timeout", *seconds); err != nil {
			return nil, err
		}
	}
	proxy, err := c.chooseProxy(config, server)
	if err != nil {
		return nil, err
	}
	config.Proxy = http.ProxyURL(proxy)
	client.withheld = c.authorizeOverHTTP(config, from.user, server, proxy)
	task.Conceal(config.BearerToken, config.Password)
	config.UserAgent = FieldManager
	config.Wrap(client.wrapTransport)
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true
	}
	return client, client.buildTransport(from, proxy)
}

// buildTransport stacks, from the top: client-go's headers for static credentials and impersonation,
// a serverTransport, a credential plugin if there is one, and the connector.
func (c *Client) buildTransport(from origin, proxy *url.URL) error {
	credentialPlugin, err := newPlugin(c.Config, from)
	if err != nil {
		return err
	}
	c.route = route{
		config: &rest.Config{Host: c.Config.Host, TLSClientConfig: c.Config.TLSClientConfig, DisableCompression: c.Config.DisableCompression},
		proxy:  proxy, proxyHeader: c.ProxyHeader, helper: helper.FromEnvironment(),
		identity: sync.OnceValue(func() string { return identityOf(c.Config, proxy, c.ProxyHeader, credentialPlugin) }),
	}
	static, err := c.route.connector()
	if err != nil {
		return err
	}
	var transport http.RoundTripper = static
	if credentialPlugin != nil {
		credentialPlugin.announce = c.task.Announce
		transport = &pluginTransport{credentials: credentialPlugin.cache(c.route.helper), conceal: c.Conceal, withoutCertificate: static}
	}
	withoutPlugin := rest.CopyConfig(c.Config)
	withoutPlugin.ExecProvider = nil
	transport, err = rest.HTTPWrappersForConfig(withoutPlugin, transport)
	c.http = &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	return err
}

// Warn adds a warning to the client's task.
func (c *Client) Warn(format string, args ...any) { c.task.Warn(format, args...) }

// Conceal keeps values out of the messages and warnings of the client's task.
func (c *Client) Conceal(values ...string) {
	// A wait or a retry meets the same values many times, and a Secret may hold a megabyte.
	for _, value := range values {
		_, known := c.concealed.LoadOrStore(value, nil)
		if !known {
			c.task.Conceal(value)
		}
	}
}

// wrapTransport adds a serverTransport, and gives the innermost transport the proxy's header.
func (c *Client) wrapTransport(next http.RoundTripper) http.RoundTripper {
	setProxyHeader(next, c.ProxyHeader)
	return serverTransport{next, c.server, c.Conceal}
}

// serverTransport refuses a redirect to another host. It sits below client-go's wrappers, which add
// credentials to a request for any host, and so it also sees each credential and conceals it.
type serverTransport struct {
	next    http.RoundTripper
	server  *url.URL
	conceal func(...string)
}

func (t serverTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Response != nil && (request.URL.Host != t.server.Host || request.URL.Scheme != t.server.Scheme) {
		return nil, fmt.Errorf("it redirects to %s://%s, where credentials are not sent; if that is the API server, set host to it", request.URL.Scheme, request.URL.Host)
	}
	// A gateway may quote the header in its refusal, and only here is the token from a file or from OIDC known.
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	t.conceal(credential)
	return t.next.RoundTrip(request)
}

func (t serverTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
