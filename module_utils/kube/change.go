package kube

import (
	"net/url"
	"strings"

	"kubego/module_utils/ansible"
)

// Change is the object's entry in the summary of a run. It has no version, which is no part of an object's identity.
func (r Ref) Change(action ansible.Action) ansible.Change {
	subject := map[string]string{"type": "object", "group": r.Group, "kind": r.Kind, "namespace": r.Namespace, "name": r.Name}
	return ansible.Change{Action: action, Title: r.String(), Subject: subject}
}

// ListsChanges reports whether the client's task lists its changes for a plan.
func (c *Client) ListsChanges() bool { return c.task.ListsChanges() }

// WithoutWarnings returns a client that drops the server's warnings.
func (c *Client) WithoutWarnings() *Client {
	quiet := *c
	quiet.dropsWarnings = true
	return &quiet
}

// clusterSubject tells apart the changes in different clusters, by an address without credentials or query.
func clusterSubject(server *url.URL) map[string]string {
	address := url.URL{Scheme: server.Scheme, Host: server.Host, Path: strings.TrimRight(server.Path, "/")}
	return map[string]string{"cluster": address.String()}
}
