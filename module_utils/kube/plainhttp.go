package kube

import (
	"cmp"
	"fmt"
	"net/url"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// authorizeOverHTTP adds the credentials of a kubeconfig's user, which client-go leaves out for an
// http:// server. It does so only where they cannot leave the machine unencrypted. Otherwise it
// returns the reason, for the message of a 401 or 403.
func (c Connection) authorizeOverHTTP(config *rest.Config, user *clientcmdapi.AuthInfo, server, proxy *url.URL) (withheld string) {
	explicit := c.APIKey+c.Password != "" || server.User != nil
	if server.Scheme != "http" || user == nil || explicit {
		return ""
	}
	credential, option := describeCredential(user)
	switch {
	case credential == "":
		return ""
	case !isLoopback(server):
		return fmt.Sprintf("the kubeconfig's %s was not sent, because the server is plain http and not on loopback; "+
			"use https, or give it in %s to send it unencrypted", credential, option)
	case proxy != nil:
		return fmt.Sprintf("the kubeconfig's %s was not sent, because the server is plain http and behind a proxy; "+
			"use https, list the server in no_proxy, or give it in %s to send it unencrypted", credential, option)
	}
	config.BearerToken, config.BearerTokenFile = user.Token, user.TokenFile
	config.Username, config.Password = cmp.Or(c.Username, user.Username), user.Password
	config.ExecProvider, config.AuthProvider = user.Exec, user.AuthProvider
	return ""
}

// describeCredential names what a user would send in a header, and the option that takes the same.
func describeCredential(user *clientcmdapi.AuthInfo) (credential, option string) {
	switch {
	case user.Token != "" || user.TokenFile != "" || user.AuthProvider != nil:
		return "token", "api_key"
	case user.Password != "":
		return "password", "username and password"
	case user.Exec != nil:
		return "token, from its credential plugin,", "api_key"
	}
	return "", ""
}
