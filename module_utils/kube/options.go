// Package kube turns connection options into a client for the Kubernetes API: it finds credentials,
// looks up kinds, sends requests and makes their errors readable. It stays off the typed clientset,
// which would more than double the binary.
package kube

//kubego:page Connection options: [Connecting](../connecting.md) says how they combine.

// Connection is the connection options of the k8s modules.
type Connection struct {
	// A kubeconfig: a path, several paths as a list or joined by `:`, or the content as a dictionary.
	// Over a local connection a path is searched like `files/`, and the file may be vaulted.
	// Without it, in-cluster credentials are tried, then `KUBECONFIG`, then `~/.kube/config`.
	Kubeconfig Kubeconfig `opt:"kubeconfig,vault" env:"K8S_AUTH_KUBECONFIG"`
	// The kubeconfig context to use in place of the current one.
	Context string `opt:"context" env:"K8S_AUTH_CONTEXT"`
	// The user name for HTTP basic authentication.
	Username string `opt:"username" env:"K8S_AUTH_USERNAME"`
	// The password for HTTP basic authentication.
	Password string `opt:"password,secret" env:"K8S_AUTH_PASSWORD"`
	// Whether to verify the API server's certificate. When unset, the kubeconfig decides.
	ValidateCerts *bool `opt:"validate_certs" aliases:"verify_ssl" env:"K8S_AUTH_VALIDATE_CERTS,K8S_AUTH_VERIFY_SSL"`
	Access

	// LikeKubectl looks for credentials as kubectl and helm do: a kubeconfig is always read, and
	// comes before in-cluster credentials.
	LikeKubectl bool
	// Cluster and User name entries of the kubeconfig to use in place of the context's, and
	// ImpersonateUID goes with the user to act as. They serve kubectl's flags.
	Cluster, User, ImpersonateUID string
}

// Access is the connection options that the k8s and Helm modules spell alike.
type Access struct {
	// The API server's URL.
	Host string `opt:"host" env:"K8S_AUTH_HOST"`
	// A bearer token.
	APIKey string `opt:"api_key,secret" env:"K8S_AUTH_API_KEY"`
	// A file with the certificates that the API server's must chain to.
	CACert string `opt:"ca_cert,path" aliases:"ssl_ca_cert" env:"K8S_AUTH_CA_CERT,K8S_AUTH_SSL_CA_CERT"`
	// A file with a client certificate.
	ClientCert string `opt:"client_cert,path" aliases:"cert_file" env:"K8S_AUTH_CLIENT_CERT,K8S_AUTH_CERT_FILE"`
	// A file with the client certificate's key.
	ClientKey string `opt:"client_key,path" aliases:"key_file" env:"K8S_AUTH_CLIENT_KEY,K8S_AUTH_KEY_FILE"`
	// The name to expect in the API server's certificate, when that is not the host's.
	TLSServerName string `opt:"tls_server_name" env:"K8S_AUTH_TLS_SERVER_NAME"`
	// The user to act as.
	ImpersonateUser string `opt:"impersonate_user" env:"K8S_AUTH_IMPERSONATE_USER"`
	// The groups to act in. Needs a user to act as.
	ImpersonateGroups []string `opt:"impersonate_groups" env:"K8S_AUTH_IMPERSONATE_GROUPS"`
	// Whether to save refreshed OIDC tokens to the kubeconfig file. Check mode never saves them.
	PersistConfig bool `opt:"persist_config" env:"K8S_AUTH_PERSIST_CONFIG"`
	// The URL of an HTTP, HTTPS or SOCKS5 proxy for the API server. Without it, the kubeconfig's
	// `proxy-url` applies, then `HTTPS_PROXY` and `NO_PROXY`.
	Proxy string `opt:"proxy" env:"K8S_AUTH_PROXY"`
	// Hosts, domains and CIDR ranges to reach without the proxy, separated by commas.
	NoProxy string `opt:"no_proxy" env:"K8S_AUTH_NO_PROXY"`
	// What to tell the proxy.
	ProxyHeaders ProxyHeaders `opt:"proxy_headers"`
	// Seconds that one request may take, retries included; 60 when unset, and no limit for 0.
	// For a watch or a stream it bounds only the wait for the server's first answer.
	// It also bounds the download of a `src` URL.
	RequestTimeout *float64 `opt:"request_timeout" env:"K8S_AUTH_REQUEST_TIMEOUT"`
}

// ProxyHeaders is the proxy_headers option.
type ProxyHeaders struct {
	// `user:password` for the `Proxy-Authorization` header.
	ProxyBasicAuth string `opt:"proxy_basic_auth,secret" env:"K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH"`
	// `user:password` for an `Authorization` header that only the proxy sees.
	BasicAuth string `opt:"basic_auth,secret" env:"K8S_AUTH_PROXY_HEADERS_BASIC_AUTH"`
	// The `User-Agent` header that the proxy sees.
	UserAgent string `opt:"user_agent" env:"K8S_AUTH_PROXY_HEADERS_USER_AGENT"`
}
