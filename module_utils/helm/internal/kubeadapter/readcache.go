package kubeadapter

import (
	"net/http"
	"strings"
	"sync"

	"k8s.io/client-go/discovery"

	"kubego/module_utils/kube"
)

// readCache sends each of the SDK's reads once while a task observes. The SDK asks for one thing after
// the other, and repeats discovery for each call of lookup, and every request is a round trip.
type readCache struct {
	mutex sync.Mutex
	// answers is nil while the cache is off.
	answers map[string]func() ([]byte, error)
}

func (c *readCache) reset(answers map[string]func() ([]byte, error)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.answers = answers
}

// once returns the function that gives a request's answer: the first send that was offered for it.
func (c *readCache) once(call kube.Request, send func() ([]byte, error)) func() ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.answers == nil || call.Method != http.MethodGet {
		return send
	}
	key := call.Path + "?" + call.Query.Encode()
	if c.answers[key] == nil {
		c.answers[key] = sync.OnceValues(send)
	}
	return c.answers[key]
}

// Reads is what a rendering is expected to ask the cluster.
type Reads struct {
	Version, APIs bool
	// APIVersions are those whose kinds lookup needs.
	APIVersions []string
}

// CacheReads starts the expected reads side by side, and keeps these and all later answers until stop is
// called, or an operation writes an object. A read that fails is an error only for whoever asks for it.
func (c *Cluster) CacheReads(expected Reads) (stop func()) {
	cache := &c.transport.reads
	cache.reset(map[string]func() ([]byte, error){})
	start := func(path, accept string) {
		call := kube.Request{Method: http.MethodGet, Path: path, Accept: accept}
		answer := cache.once(call, func() ([]byte, error) { return c.transport.send(call) })
		go func() { _, _ = answer() }()
	}
	if expected.Version {
		start("/version", "")
	}
	if expected.APIs {
		start("/api", discovery.AcceptV2+","+discovery.AcceptV1)
		start("/apis", discovery.AcceptV2+","+discovery.AcceptV1)
	}
	for _, apiVersion := range expected.APIVersions {
		if strings.Contains(apiVersion, "/") {
			start("/apis/"+apiVersion, "")
		} else {
			start("/api/"+apiVersion, "")
		}
	}
	return func() { cache.reset(nil) }
}
