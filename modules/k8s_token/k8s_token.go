// Package k8stoken issues a short-lived token for a service account.
//
// Does what `kubectl create token` does. The cluster stores nothing, so the task is never changed. The
// token is in the result, which `-v` does not print. Check mode tries the request as a dry run and returns an
// empty token; set `check_mode: false` if later tasks need a real one.
//
//kubego:added 0.1.0
package k8stoken

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Module is k8s_token.
var Module = ansible.Define(ansible.Spec{Name: "k8s_token", Group: "k8s", Sensitive: true}, run)

type options struct {
	// The service account's name.
	Name string `opt:"name,required" aliases:"service_account"`
	// Its namespace. Without it, the context's.
	Namespace string `opt:"namespace"`
	// Who is to accept the token. Without it, the API server.
	Audiences []string `opt:"audiences"`
	// The token's lifetime in seconds, at least 600. If the server grants less, a warning says so.
	ExpirationSeconds int64 `opt:"expiration_seconds" default:"3600"`
	kube.Connection
}

type result struct {
	// The bearer token. Empty in check mode.
	Token string `json:"token"`
	// When it expires, as an RFC 3339 time.
	//kubego:sample "2026-01-15T10:30:00Z"
	ExpirationTimestamp string `json:"expiration_timestamp"`
	// The audiences that it was issued for.
	Audiences []string `json:"audiences"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	ref := kube.ServiceAccounts.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	answer, err := client.Create(ctx, ref.Sub("token"), map[string]any{
		"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest",
		"spec": map[string]any{"audiences": o.Audiences, "expirationSeconds": o.ExpirationSeconds},
	}, kube.WriteOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot issue a token for %s: %w", ref, err)
	}
	out := &result{}
	audiences, _, _ := unstructured.NestedStringSlice(answer.Object, "spec", "audiences")
	out.Audiences = append([]string{}, audiences...)
	out.ExpirationTimestamp = nested.Get[string](answer.Object, "status", "expirationTimestamp")
	// The server signs a working token on a dry run too.
	if !task.CheckMode {
		out.Token = nested.Get[string](answer.Object, "status", "token")
	}
	if granted := nested.Get[int64](answer.Object, "spec", "expirationSeconds"); granted < o.ExpirationSeconds {
		task.Warn("The token for %s lasts %d seconds, the longest that the server grants.", ref, granted)
	}
	return out, nil
}
