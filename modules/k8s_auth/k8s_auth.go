// Package k8sauth logs in to OpenShift, or out.
//
// Trades a user name and password for a token at the cluster's OAuth server, or revokes a token. A login is
// never reported as a change, and its token is in the result, which `-v` does not print. Check mode only finds
// the OAuth server, and returns an empty token; set `check_mode: false` if later tasks need a real one.
//
// It is tested against a local server that follows OpenShift's flow, not against OpenShift itself.
//
//kubego:added 0.1.0
package k8sauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Module is k8s_auth.
var Module = ansible.Define(ansible.Spec{Name: "k8s_auth", Sensitive: true, Diff: true, Rules: ansible.Rules{RequiredIf: []ansible.RequiredIf{
	{Option: "state", Value: "present", Requires: []string{"username", "password"}},
	{Option: "state", Value: "absent", Requires: []string{"api_key"}},
}}}, run)

var accessTokens = kube.Resource{Group: "oauth.openshift.io", Version: "v1", Kind: "OAuthAccessToken", Plural: "oauthaccesstokens"}

type options struct {
	// `present` logs in, and `absent` revokes `api_key`.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// The API server's URL.
	Host string `opt:"host,required"`
	// The user to log in as.
	Username string `opt:"username"`
	// That user's password.
	Password string `opt:"password,secret"`
	// The token to revoke.
	APIKey string `opt:"api_key,secret"`
	// A file with the certificates that those of the API server and the OAuth server must chain to.
	CACert string `opt:"ca_cert,path" aliases:"ssl_ca_cert"`
	// Whether to verify those servers' certificates.
	ValidateCerts bool `opt:"validate_certs" aliases:"verify_ssl" default:"true"`
	// Seconds that a login, or a request of a logout, may take. 0 is no limit.
	RequestTimeout float64 `opt:"request_timeout" default:"60"`
}

type result struct {
	// After a login, the options that other modules need to use it. Empty after a logout.
	Auth any `json:"k8s_auth"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	// With a credential of its own, a connection reads no kubeconfig.
	connection := kube.Connection{ValidateCerts: &o.ValidateCerts, Access: kube.Access{Host: o.Host, CACert: o.CACert, RequestTimeout: &o.RequestTimeout}}
	if o.State == "absent" {
		connection.APIKey = o.APIKey
	} else {
		connection.Username, connection.Password = o.Username, o.Password
	}
	if o.Host == "" || connection.APIKey+connection.Password == "" {
		return nil, errors.New("host, and password or api_key, may not be empty")
	}
	client, err := kube.Connect(task, connection)
	if err != nil {
		return nil, err
	}
	if o.State == "absent" {
		return &result{Auth: map[string]any{}}, logOut(ctx, task, client, strings.TrimSpace(o.APIKey))
	}
	token, err := logIn(ctx, task, client, o.Username, o.Password)
	if err != nil {
		return nil, err
	}
	auth := map[string]any{"api_key": token, "host": o.Host, "ca_cert": nil, "validate_certs": o.ValidateCerts, "username": o.Username}
	if o.CACert != "" {
		auth["ca_cert"] = o.CACert
	}
	return &result{Auth: auth}, nil
}

func logOut(ctx context.Context, task *ansible.Task, client *kube.Client, token string) error {
	ref := accessTokens.Ref("", tokenName(token))
	path, err := ref.Path()
	if err != nil {
		return errors.New("api_key is not an OpenShift token")
	}
	request := kube.Request{Method: http.MethodDelete, Path: path}
	if task.CheckMode {
		request.Method = http.MethodGet
	}
	_, err = client.Do(kube.OutsidePlan(ctx), request)
	switch code := kube.StatusCode(err); {
	case code == http.StatusUnauthorized:
		return nil
	case code == http.StatusNotFound:
		task.Warn("Nothing was revoked: the server has no OAuth token that matches api_key. A service account's token cannot be revoked this way.")
		return nil
	// Users may revoke their token but not read it. Being refused the read shows that it still works.
	case err == nil, task.CheckMode && code == http.StatusForbidden:
		task.SetChanged()
		task.AddDiff(ansible.Diff{BeforeHeader: "api_key", AfterHeader: "api_key", Before: "valid\n", After: "revoked\n"})
		return nil
	case kube.MaybeWritten(err):
		task.SetChanged()
	}
	return fmt.Errorf("Couldn't delete user oauth access token: %w", err)
}

// tokenName is what the server stores a token under. Before OpenShift 4.6 that was the token itself.
func tokenName(token string) string {
	const prefix = "sha256~"
	if secret, hashed := strings.CutPrefix(token, prefix); hashed {
		return prefix + digest(secret)
	}
	return token
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
