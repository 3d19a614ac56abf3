package download

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
)

// Access is how to reach a repository or a registry.
type Access struct {
	Username, Password        string
	CAFile, CertFile, KeyFile string
	Insecure                  bool
	// PlainHTTP is for registries, whose addresses have no scheme to say so.
	PlainHTTP bool
	// PassCredentials sends the password to every host that a repository's index names.
	PassCredentials bool
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// WithDefaults fills what a task leaves out from a repository's stored access.
func WithDefaults(a, stored Access) Access {
	if a.Username == "" {
		a.Username, a.Password = stored.Username, stored.Password
	}
	a.CAFile, a.CertFile, a.KeyFile = cmp.Or(a.CAFile, stored.CAFile), cmp.Or(a.CertFile, stored.CertFile), cmp.Or(a.KeyFile, stored.KeyFile)
	a.Insecure, a.PassCredentials = a.Insecure || stored.Insecure, a.PassCredentials || stored.PassCredentials
	return a
}

// ForAddress drops a repository's login if its index names an address on another host.
func ForAddress(a Access, repository string, address *url.URL) Access {
	if origin, err := url.Parse(repository); err != nil || !a.PassCredentials && !sameOrigin(origin, address) {
		a.Username, a.Password = "", ""
	}
	return a
}

func (a Access) tls() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: a.Insecure}
	if a.CAFile != "" {
		authorities, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		added := config.RootCAs.AppendCertsFromPEM(authorities)
		if !added {
			return nil, fmt.Errorf("%s holds no PEM certificate", a.CAFile)
		}
	}
	if a.CertFile != "" || a.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate %q with the key %q: %w", a.CertFile, a.KeyFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
