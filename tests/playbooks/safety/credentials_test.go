package safety

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/module_utils/ansible"
	"kubego/tests/harness"
)

func withPassword(address string) string {
	return strings.Replace(address, "://", "://user:"+passwordMarker+"@", 1)
}

// flagged gives, for each option or sub-option with the flag, arguments that set it to value.
func flagged(options []ansible.Option, flag string, value any) map[string]args {
	found := map[string]args{}
	for _, option := range options {
		if option.Is(flag) {
			found[option.Name] = args{option.Name: value}
		}
		for name, inner := range flagged(option.Options, flag, value) {
			found[option.Name+"."+name] = args{option.Name: inner}
			if option.Type == "list" {
				found[option.Name+"."+name] = args{option.Name: []args{inner}}
			}
		}
	}
	return found
}

// kubeconfigFor is the content of a kubeconfig for the intercepted cluster, and that cluster's address.
func (w *testEnv) kubeconfigFor(user, cluster args) (content args, server string) {
	config, err := clientcmd.BuildConfigFromFlags("", w.proxied)
	require.NoError(w.t, err)
	entry := args{"server": config.Host, "certificate-authority-data": config.CAData}
	maps.Copy(entry, cluster)
	return args{
		"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"contexts": []args{{"name": "test", "context": args{"cluster": "test", "user": "test"}}},
		"clusters": []args{{"name": "test", "cluster": entry}},
		"users":    []args{{"name": "test", "user": user}},
	}, config.Host
}

func (w *testEnv) oidcUser(expiry int64) args {
	claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, expiry))
	return args{"auth-provider": args{"name": "oidc", "config": args{
		"idp-issuer-url": w.web, "client-id": "test", "client-secret": passwordMarker + "-client",
		"id-token": "e30." + claims + "." + passwordMarker, "refresh-token": passwordMarker + "-refresh",
	}}}
}

const farFuture = 1 << 33

// credentials are all the ways of handing the module a credential. Those named "bad ..." need not work.
func (x *testCase) credentials() map[string]args {
	ways := map[string]args{"the scenario's own": {}}
	for name, value := range x.arguments() {
		if address, ok := value.(string); ok && strings.HasPrefix(address, x.web) {
			ways["a password in "+name] = args{name: withPassword(address)}
			ways["bad password in "+name] = args{name: strings.Replace(withPassword(address), "@", "/more@", 1)}
			if strings.HasPrefix(address, x.web+"/files") {
				ways["a token in the query of "+name] = args{name: address + "?ref=main&private_token=" + passwordMarker}
			}
		}
	}
	tunnel := harness.ConnectProxy(x.t, "").URL
	for name, way := range flagged(x.module.Options, "secret", "user:"+passwordMarker) {
		if _, given := x.Args[name]; !given {
			way["proxy"] = tunnel
			if user, is := strings.CutSuffix(name, "password"); is {
				way[user+"username"] = "someone"
			}
			ways[name] = way
		}
	}
	if !x.takes("kubeconfig") {
		return ways
	}
	token := args{"token": passwordMarker}
	_, server := x.kubeconfigFor(nil, nil)
	for name, parts := range map[string][2]args{
		"token":     {token},
		"password":  {{"username": "someone", "password": passwordMarker}},
		"OIDC":      {x.oidcUser(farFuture)},
		"proxy-url": {token, {"proxy-url": withPassword(tunnel)}},
		"server":    {token, {"server": withPassword(server)}},
		"plugin": {{"exec": args{
			"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "/bin/sh", "args": []string{x.Dir + "/login"},
			"env": []args{{"name": "TOKEN", "value": passwordMarker}},
		}}},
	} {
		content, _ := x.kubeconfigFor(parts[0], parts[1])
		ways["a kubeconfig's "+name] = args{"kubeconfig": content}
	}
	for name, user := range map[string]args{
		"OIDC token": x.oidcUser(1),
		"client key": {"client-certificate-data": []byte("none"), "client-key-data": []byte(passwordMarker)},
		"token":      {"token": []string{passwordMarker}},
	} {
		content, _ := x.kubeconfigFor(user, nil)
		ways["bad "+name] = args{"kubeconfig": content}
	}
	ways["a password in proxy"] = args{"proxy": withPassword(tunnel)}
	ways["a password in host"] = args{"host": withPassword(server), "api_key": passwordMarker, "ca_cert": x.Dir + "/ca.pem"}
	ways["bad proxy"] = args{"proxy": withPassword(tunnel) + "port"}
	ways["bad kubeconfig text"] = args{"kubeconfig": "users:\n- user: {token: " + passwordMarker + "}\n"}
	return ways
}
