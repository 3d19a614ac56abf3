package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

const (
	fieldManager = "helm"
	maxPutTries  = 4
)

// transport sends the SDK's requests through kube.Client. That gives them its timeout, retries and
// readable errors, makes every write a dry run in check mode, and lets a signal stop them.
// It cannot carry a watch, and need not: the waits are our own.
type transport struct {
	task    *ansible.Task
	client  *kube.Client
	context func() context.Context
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	call := kube.Request{
		Method: request.Method, Path: request.URL.EscapedPath(), Query: request.URL.Query(),
		ContentType: request.Header.Get("Content-Type"), Accept: request.Header.Get("Accept"),
	}
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if call.Body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	call.Query.Del("timeout")
	if call.Method != http.MethodGet && call.Method != http.MethodDelete {
		call.Query.Set("fieldManager", fieldManager)
	}
	body, err := t.send(call)
	code, contentType := http.StatusOK, "application/json"
	if err != nil {
		code, body = asRefusal(err)
	} else if bytes.Contains(body[:min(len(body), 64)], []byte("APIGroupDiscoveryList")) {
		contentType = discovery.AcceptV2
	}
	return &http.Response{
		StatusCode: code, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}, nil
}

// send repeats a PUT, which Helm makes unconditional: losing the last one would leave a release pending.
func (t transport) send(call kube.Request) ([]byte, error) {
	for try := 1; ; try++ {
		body, err := t.client.Do(t.context(), call)
		if call.Method != http.MethodGet && (err == nil || kube.MaybeWritten(err)) {
			t.task.SetChanged()
		}
		if call.Method != http.MethodPut || !kube.IsTransient(err) || try == maxPutTries || retry.Sleep(t.context(), retry.Backoff(try)) != nil {
			return body, err
		}
	}
}

// asRefusal dresses even a lost connection as an answer, so that client-go does not retry it again.
// Such an answer has no reason.
func asRefusal(err error) (code int, body []byte) {
	status := metav1.Status{Code: http.StatusServiceUnavailable}
	if refused, ok := errors.AsType[*kube.APIError](err); ok {
		status = refused.Status()
	}
	status.Kind, status.APIVersion, status.Status, status.Message = "Status", "v1", metav1.StatusFailure, err.Error()
	body, _ = json.Marshal(status)
	return int(status.Code), body
}

// clients is what the SDK builds its clients from. Discovery stays in memory, and happens when first needed.
type clients struct {
	config    *rest.Config
	discovery discovery.CachedDiscoveryInterface
	mapper    *restmapper.DeferredDiscoveryRESTMapper
}

func newClients(t transport) (*clients, error) {
	// The host is a placeholder: kube.Client knows the real one.
	config := &rest.Config{Host: "kubernetes", Transport: t, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(direct)
	return &clients{config, cached, restmapper.NewDeferredDiscoveryRESTMapper(cached)}, nil
}

func (c *clients) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(c.config), nil }

func (c *clients) ToRESTMapper() (meta.RESTMapper, error) { return c.mapper, nil }

func (c *clients) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return c.discovery, nil
}

func (c *clients) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(*clientcmdapi.NewConfig(), &clientcmd.ConfigOverrides{})
}
