package kube

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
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
	return c.doShared(ctx, request, time.Time{}, func(data []byte, err error) (helper.Value, error) {
		value := helper.Value{Data: data}
		// A gateway's own page is not kept.
		var list struct{ GroupVersion string }
		if json.Unmarshal(data, &list) == nil && list.GroupVersion == apiVersion {
			value.Expires = time.Now().Add(builtInLifetime)
		}
		return value, err
	})
}

// refusalLifetime keeps a read that the task can do without from running the credential plugin again in every task.
const refusalLifetime = time.Minute

// Peek is Do for a read that the caller can do without. The answer may be one that an earlier task of the run got, at most
// maxAge ago and since the run's last write. It is nil if the user has lately been forbidden that read.
func (c *Client) Peek(ctx context.Context, request Request, maxAge time.Duration) ([]byte, error) {
	return c.peek(ctx, request, maxAge, time.Time{})
}

// PeekAhead renews Peek's answer if it is about to expire, so that the next task need not wait for the read. It does so in the
// background, until stop is called.
func (c *Client) PeekAhead(ctx context.Context, request Request, maxAge time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var read sync.WaitGroup
	read.Go(func() { _, _ = c.peek(ctx, request, maxAge, time.Now().Add(-maxAge*3/4)) })
	return func() { cancel(); read.Wait() }
}

func (c *Client) peek(ctx context.Context, request Request, maxAge time.Duration, notBefore time.Time) ([]byte, error) {
	return c.doShared(ctx, request, notBefore, func(data []byte, err error) (helper.Value, error) {
		if StatusCode(err) == http.StatusForbidden {
			return helper.Value{Expires: time.Now().Add(refusalLifetime), UntilWrite: true}, nil
		}
		return helper.Value{Data: data, Expires: time.Now().Add(maxAge), UntilWrite: true}, err
	})
}

// doShared returns the answer that the helper has for a read, or else sends it and leaves there what keep makes of the outcome.
// It passes over an answer that was asked for earlier than notBefore.
func (c *Client) doShared(ctx context.Context, request Request, notBefore time.Time, keep func([]byte, error) (helper.Value, error)) ([]byte, error) {
	query := helper.Query{NotBefore: notBefore}
	if c.ReusesConnections() {
		query.Key = helper.Digest(c.route.identity(), request.Path, request.Query, request.Accept)
	}
	ctx, _, release := c.withTimeout(ctx)
	defer release()
	value, err := c.route.helper.Remember(ctx, query, func() (helper.Value, error) { return keep(c.Do(ctx, request)) })
	return value.Data, err
}

// ReusesConnections reports whether the task is part of a run that keeps connections between its tasks.
func (c *Client) ReusesConnections() bool { return c.route.helper != nil }

type spareTargetKey struct{}

// UpgradeAhead is Upgrade for a request that does nothing until its stream is written to. It returns a stream that was opened ahead
// of time, or nil if there is none, and has more opened for later tasks. The stream leads to the same instance of the named target.
func (c *Client) UpgradeAhead(ctx context.Context, request Request, header http.Header, target, instance string) (io.ReadWriteCloser, http.Header) {
	if !c.ReusesConnections() {
		return nil, nil
	}
	ctx = context.WithValue(ctx, spareTargetKey{}, helper.Target{Name: helper.Digest(c.route.identity(), target), Instance: instance})
	stream, answer, err := c.Upgrade(ctx, request, header)
	if err != nil {
		return nil, nil
	}
	return stream, answer
}

// CloseAhead closes the streams that UpgradeAhead has had opened to the target.
func (c *Client) CloseAhead(ctx context.Context, target string) {
	c.route.helper.DropSpares(ctx, helper.Digest(c.route.identity(), target))
}
