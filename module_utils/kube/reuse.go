package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"kubego/internal/helper"
)

// identityOf is a digest of everything that decides where a request goes, and as whom. Tasks share a connection or
// an answer only if theirs are equal. Files count by their content, which an earlier task may have changed.
func identityOf(config *rest.Config, proxy *url.URL, proxyHeader http.Header, credentialPlugin *plugin) string {
	parts := []any{
		config.Host, config.ServerName, config.Insecure, config.CAData, config.CertData, config.KeyData,
		config.BearerToken, config.Username, config.Password, config.AuthProvider, config.Impersonate, proxyHeader,
	}
	for _, path := range []string{config.CAFile, config.CertFile, config.KeyFile, config.BearerTokenFile} {
		content, _ := os.ReadFile(path) // one that cannot be read fails the request
		parts = append(parts, content)
	}
	if proxy != nil {
		parts = append(parts, proxy.String())
	}
	if credentialPlugin != nil {
		parts = append(parts, credentialPlugin.key())
	}
	return helper.Digest(parts...)
}

// Identity is a digest that is equal for clients whose requests go to the same place as the same user.
func (c *Client) Identity() string { return c.route.identity() }

// builtInVersions are served by the API server itself. No CRD can add to them, and no kind ever leaves them.
var builtInVersions = []string{
	"v1", "apps/v1", "batch/v1", "policy/v1", "autoscaling/v1", "autoscaling/v2",
	"admissionregistration.k8s.io/v1", "apiextensions.k8s.io/v1", "apiregistration.k8s.io/v1", "authentication.k8s.io/v1",
	"authorization.k8s.io/v1", "certificates.k8s.io/v1", "coordination.k8s.io/v1", "discovery.k8s.io/v1", "events.k8s.io/v1",
	"networking.k8s.io/v1", "node.k8s.io/v1", "rbac.authorization.k8s.io/v1", "scheduling.k8s.io/v1", "storage.k8s.io/v1",
}

// builtInLifetime bounds how long an upgrade of the cluster can go unnoticed in a built-in version's subresources.
const builtInLifetime = time.Minute

// describeVersion reads what an API version serves. The run's tasks share the answer for a built-in version. For any other,
// each task asks, because anyone may have added or removed a CRD since the last one.
func (c *Client) describeVersion(ctx context.Context, apiVersion string) ([]byte, error) {
	request := Request{Path: groupVersionPath(apiVersion)}
	if !slices.Contains(builtInVersions, apiVersion) {
		return c.Do(ctx, request)
	}
	return c.doShared(ctx, request, builtInLifetime, func(data []byte) bool {
		// A gateway's own page is not kept.
		var list struct{ GroupVersion string }
		return json.Unmarshal(data, &list) == nil && list.GroupVersion == apiVersion
	})
}

// DoShared is Do for a read whose answer may be one that an earlier task of the run got, at most maxAge ago.
func (c *Client) DoShared(ctx context.Context, request Request, maxAge time.Duration) ([]byte, error) {
	return c.doShared(ctx, request, maxAge, json.Valid)
}

// sharedReadWait is how long a task waits for another's read, before it sends its own.
const sharedReadWait = 15 * time.Second

// doShared leaves an answer with the helper only if it is valid.
func (c *Client) doShared(ctx context.Context, request Request, maxAge time.Duration, valid func([]byte) bool) ([]byte, error) {
	if c.route.helper == nil {
		return c.Do(ctx, request)
	}
	query := helper.Query{Key: helper.Digest(c.route.identity(), request.Path, request.Query, request.Accept), Wait: sharedReadWait}
	if c.RequestTimeout > 0 {
		query.Wait = min(query.Wait, c.RequestTimeout)
	}
	value, err := c.route.helper.Remember(ctx, query, func() (helper.Value, error) {
		data, err := c.Do(ctx, request)
		value := helper.Value{Data: data}
		if valid(data) {
			value.Expires = time.Now().Add(maxAge)
		}
		return value, err
	})
	return value.Data, err
}
