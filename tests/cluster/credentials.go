package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"
)

// Credentials are what a client needs: a certificate, a token or both.
type Credentials struct {
	// Server is the API server's URL.
	Server string
	// CA is the PEM certificate that the server's is signed with.
	CA string
	KeyPair
	Token string
}

// Kubeconfig gives the text of a kubeconfig whose cluster, user and context are
// all named "test".
func (c Credentials) Kubeconfig() string {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	user := ""
	if c.Cert != "" {
		user += fmt.Sprintf("    client-certificate-data: %s\n    client-key-data: %s\n", encode(c.Cert), encode(c.Key))
	}
	if c.Token != "" {
		user += fmt.Sprintf("    token: %q\n", c.Token)
	}
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts:
- name: test
  context: {cluster: test, user: test}
clusters:
- name: test
  cluster:
    server: %s
    certificate-authority-data: %s
users:
- name: test
  user:
%s`, c.Server, encode(c.CA), user)
}

// writeCredentials gives the cluster's own programs a user of their own, so that
// the audit log can leave them out.
func (c *Cluster) writeCredentials() error {
	ca, err := NewAuthority()
	if err != nil {
		return err
	}
	files := map[string]string{
		"ca.crt":     ca.Cert,
		"ca.key":     ca.Key,
		"tokens.csv": fmt.Sprintf("%s,%s,%[2]s,system:masters\n", c.Token, TokenUser),
	}
	for _, user := range []string{"admin", "cluster"} {
		pair, err := ca.Issue(user, "system:masters")
		if err != nil {
			return err
		}
		files[user+".crt"], files[user+".key"] = pair.Cert, pair.Key
		files[user+".kubeconfig"] = Credentials{Server: c.server, CA: ca.Cert, KeyPair: pair}.Kubeconfig()
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca.Cert))
	c.client = &http.Client{
		Timeout:   10 * time.Second,
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
	}
	return c.writeFiles(files)
}
