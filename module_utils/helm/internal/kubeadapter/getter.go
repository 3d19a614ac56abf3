package kubeadapter

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// placeholderHost is the address in the SDK's requests. kube.Client knows the real one.
const placeholderHost = "kubernetes"

// Getter is what the SDK builds its clients from.
type Getter struct {
	transport *transport
	config    *rest.Config
	discovery steadyDiscovery
}

// newGetter takes the context of each request from requestContext.
func (t Target) newGetter(requestContext func() context.Context) (*Getter, error) {
	shared := &transport{Target: t, context: requestContext}
	config := &rest.Config{
		Host:      placeholderHost,
		Transport: shared, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"},
	}
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(direct)
	return &Getter{transport: shared, config: config, discovery: steadyDiscovery{cached}}, nil
}

// Config returns a copy of the client configuration.
func (g *Getter) Config() *rest.Config { return rest.CopyConfig(g.config) }

// ToRESTConfig is for the SDK.
func (g *Getter) ToRESTConfig() (*rest.Config, error) { return g.Config(), nil }

// ToRESTMapper is for the SDK, which only resets it. Build looks up the kinds.
func (g *Getter) ToRESTMapper() (meta.RESTMapper, error) { return meta.MultiRESTMapper{}, nil }

// ToDiscoveryClient is for the SDK.
func (g *Getter) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return g.discovery, nil
}

// ToRawKubeConfigLoader gives the SDK an empty kubeconfig, so that it reads no file.
func (g *Getter) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(*clientcmdapi.NewConfig(), &clientcmd.ConfigOverrides{})
}
