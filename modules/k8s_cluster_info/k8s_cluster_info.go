// Package k8sclusterinfo describes a cluster: its version, its APIs and the connection to it.
//
// An aggregated API that is down is left out, with a warning. No credential is returned, and nothing is changed.
//
//kubego:added 0.1.0
package k8sclusterinfo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Module is k8s_cluster_info.
var Module = ansible.Define(ansible.Spec{Name: "k8s_cluster_info", Group: "k8s"}, run)

type options struct {
	// Either value gives a fresh answer, since nothing is cached.
	InvalidateCache bool `opt:"invalidate_cache" default:"true"`
	kube.Connection
}

type result struct {
	// For each API version and then each kind: its `name`, `singular_name`, `short_names` and `categories`,
	// whether it is `namespaced`, and whether the version is its group's `preferred` one.
	APIs map[string]map[string]api `json:"apis"`
	// The API versions that are registered but do not answer.
	//kubego:sample [metrics.k8s.io/v1beta1]
	UnavailableAPIs []string `json:"unavailable_apis"`
	// How the cluster was reached.
	Connection connection `json:"connection"`
	// The versions of both ends.
	//kubego:sample {client: 0.37.2, server: {kubernetes: {gitVersion: v1.34.3, major: "1", minor: "34"}}}
	Version versions `json:"version"`
}

type api struct {
	// The plural.
	Name string `json:"name"`
	// The singular.
	SingularName string `json:"singular_name"`
	// Its short names.
	ShortNames []string `json:"short_names"`
	// Its categories, such as `all`.
	Categories []string `json:"categories"`
	// Whether its objects have a namespace.
	Namespaced bool `json:"namespaced"`
	// Whether this is the group's preferred version.
	Preferred bool `json:"preferred"`
}

type connection struct {
	// The API server's URL.
	Host string `json:"host"`
	// The proxy's URL without its credentials, or null.
	Proxy *string `json:"proxy"`
	// The client certificate's file, or null if there is none or the kubeconfig holds it inline.
	CertFile *string `json:"cert_file"`
	// The file of trusted certificates, likewise.
	CACert *string `json:"ssl_ca_cert"`
	// The user name for basic authentication, or null.
	Username *string `json:"username"`
	// Always null.
	Password *string `json:"password"`
	// Whether the server's certificate was verified.
	VerifySSL bool `json:"verify_ssl"`
}

type versions struct {
	// The version of client-go.
	Client string `json:"client"`
	// Under `kubernetes`, the server's `gitVersion`, `major`, `minor` and more.
	Server map[string]any `json:"server"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	found, err := client.Discover(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list the cluster's APIs: %w", err)
	}
	server, err := serverVersion(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster's version: %w", err)
	}
	out := &result{
		APIs: byVersion(found.Resources), UnavailableAPIs: append([]string{}, found.Unavailable...), Connection: describe(client),
		Version: versions{Client: clientVersion(), Server: map[string]any{"kubernetes": server}},
	}
	if len(found.Unavailable) > 0 {
		task.Warn("These APIs do not answer, and are left out: %s", strings.Join(found.Unavailable, ", "))
	}
	return out, nil
}

func byVersion(resources []kube.Resource) map[string]map[string]api {
	apis := map[string]map[string]api{}
	for _, r := range resources {
		if apis[r.APIVersion()] == nil {
			apis[r.APIVersion()] = map[string]api{}
		}
		apis[r.APIVersion()][r.Kind] = api{
			Name: r.Plural, SingularName: r.Singular, Namespaced: r.Namespaced, Preferred: r.Preferred,
			ShortNames: append([]string{}, r.ShortNames...), Categories: append([]string{}, r.Categories...),
		}
	}
	return apis
}

func serverVersion(ctx context.Context, client *kube.Client) (version map[string]any, err error) {
	data, err := client.Do(ctx, kube.Request{Path: "/version"})
	if err == nil {
		err = json.Unmarshal(data, &version)
	}
	return version, err
}

func clientVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "k8s.io/client-go" {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return ""
}

func describe(client *kube.Client) connection {
	config := client.Config
	// Connect has parsed the address, and has settled on one proxy for every request.
	server, _ := url.Parse(config.Host)
	described := connection{
		Host: withoutUser(server), CertFile: orNull(config.CertFile), CACert: orNull(config.CAFile),
		Username: orNull(config.Username), VerifySSL: !config.Insecure,
	}
	if proxy, _ := config.Proxy(&http.Request{URL: server}); proxy != nil {
		described.Proxy = orNull(withoutUser(proxy))
	}
	return described
}

func withoutUser(address *url.URL) string {
	bare := *address
	bare.User = nil
	return bare.String()
}

func orNull(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}
