package kubeadapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	helmkube "helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/rest"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// readsAtOnce is more than for writes, since a read costs the server little and no kind waits for another.
const readsAtOnce = 2 * parallel.Requests

// state is one object as the task last read or wrote it.
type state struct {
	// object is nil if it is missing.
	object *kube.Object
	err    error
}

// KeyOf identifies an object at any version.
func KeyOf(ref kube.Ref) string { return ref.Group + " " + ref.String() }

func stateKey(ref kube.Ref) string { return ref.Version + " " + KeyOf(ref) }

// Live returns an object, or nil if it is missing.
func (c *Cluster) Live(ref kube.Ref) (*kube.Object, error) {
	found := c.stateOf(ref)
	return found.object, found.err
}

// ReadAll reads objects side by side, for Live to return.
func (c *Cluster) ReadAll(refs []kube.Ref) {
	parallel.Each(len(refs), readsAtOnce, func(i int) bool {
		c.stateOf(refs[i])
		return true
	})
}

func (c *Cluster) stateOf(ref kube.Ref) state {
	known, _ := c.objects.LoadOrStore(stateKey(ref), sync.OnceValue(func() state { return c.read(ref) }))
	return known.(func() state)()
}

func (c *Cluster) read(ref kube.Ref) state {
	if ref.Name == "" || ref.IsProjectRequest() {
		return state{}
	}
	live, err := c.Client.GetIfExists(c.ctx, ref)
	if err != nil {
		return state{err: fmt.Errorf("cannot read %s: %w", ref, err)}
	} else if live != nil {
		c.Redactor.AddSecret(live.Object)
	}
	return state{object: live}
}

// remember takes an object as a write has left it.
func (c *Cluster) remember(ref kube.Ref, object *kube.Object) {
	if ref.Name != "" {
		c.objects.Store(stateKey(ref), func() state { return state{object: object} })
	}
}

func refsOf(lists ...helmkube.ResourceList) (refs []kube.Ref) {
	for _, list := range lists {
		for _, info := range list {
			refs = append(refs, refOf(info))
		}
	}
	return refs
}

// clientFor returns what the SDK reads one object through, to see who owns it. The SDK asks for one after
// the other, so its first question has all objects of the manifest read side by side.
func (o *Operation) clientFor(ref kube.Ref) (resource.RESTClient, error) {
	content := resource.UnstructuredPlusDefaultContentConfig()
	version := kindOf(ref).GroupVersion()
	return rest.NewRESTClient(&url.URL{Scheme: "http", Host: placeholderHost}, "", rest.ClientContentConfig{
		GroupVersion: version, ContentType: content.ContentType, Negotiator: runtime.NewClientNegotiator(content.NegotiatedSerializer, version),
	}, nil, &http.Client{Transport: ownerTransport{o, ref}})
}

type ownerTransport struct {
	operation *Operation
	ref       kube.Ref
}

func (t ownerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	o := t.operation
	o.cluster.ReadAll(refsOf(o.lastBuilt))
	o.lastBuilt = nil
	live, err := o.cluster.Live(t.ref)
	code := http.StatusOK
	var body []byte
	switch {
	case err != nil:
		code, body = asStatus(err)
	case live == nil:
		code, body = asStatus(apierrors.NewNotFound(schema.GroupResource{Group: t.ref.Group, Resource: t.ref.Plural}, t.ref.Name))
	default:
		body, _ = json.Marshal(map[string]any{"apiVersion": live.GetAPIVersion(), "kind": live.GetKind(), "metadata": live.Object["metadata"]})
	}
	return &http.Response{
		StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}, nil
}
