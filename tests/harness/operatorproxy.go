package harness

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// OperatorProxy stands for the Ansible Operator's proxy while it reconciles one custom resource, and gives the
// path of the kubeconfig that the operator would write. A Lease of that name plays the custom resource.
//
// Like the real one it makes that resource the owner of what is created, and answers reads in the test's namespace
// from a cache. This cache lags for good: it keeps the first answer that it saw, or the object as it was created.
func (h *H) OperatorProxy(owner string) string {
	h.t.Helper()
	h.Apply("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: " + owner + "}}")
	proxy := &operatorProxy{}
	server := h.newProxy(proxy.serve)
	server.Start()
	identity, _ := json.Marshal(operatorOwner{
		metav1.OwnerReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Name: owner, UID: types.UID(h.Get("lease", owner).Text("metadata.uid"))},
		h.Namespace,
	})
	proxy.watched = h.Namespace
	return h.scratchFile(fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: proxy,
  clusters: [{name: proxy, cluster: {server: "http://%s@%s", insecure-skip-tls-verify: true}}],
  contexts: [{name: proxy, context: {cluster: proxy, user: proxy}}],
  users: [{name: proxy, user: {username: %[1]q, password: unused}}]}`, base64.URLEncoding.EncodeToString(identity), server.Listener.Addr()))
}

type operatorOwner struct {
	metav1.OwnerReference
	Namespace string
}

type operatorProxy struct {
	watched string
	// cache maps an object's path, or a list's path and label selector, to an answer.
	cache sync.Map
}

// resourcePath matches a collection or an object, and no subresource. Its groups are the namespace and the name.
var resourcePath = regexp.MustCompile(`^(?:/api|/apis/[^/]+)/[^/]+(?:/namespaces/([^/]+))?/[^/]+(?:/([^/]+))?$`)

func (p *operatorProxy) serve(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	r.Header.Del("Accept-Encoding")
	parts, query := resourcePath.FindStringSubmatch(r.URL.Path), r.URL.Query()
	_, setBased := labels.ConvertSelectorToLabelsMap(query.Get("labelSelector"))
	switch {
	case parts != nil && r.Method == http.MethodPost && parts[2] == "":
		p.create(w, r, pass, parts[1])
	case parts == nil || r.Method != http.MethodGet || parts[1] != p.watched:
		pass.ServeHTTP(w, r)
	case parts[2] != "":
		if !p.answerFromCache(w, r.URL.Path) {
			p.passAndKeep(w, r, pass, r.URL.Path)
		}
	case query.Has("watch"):
		// The real proxy takes a watch on one name for a read of that object.
		name := ""
		if selector, err := fields.ParseSelector(query.Get("fieldSelector")); err == nil {
			name, _ = selector.RequiresExactMatch("metadata.name")
		}
		if !p.answerFromCache(w, r.URL.Path+"/"+name) {
			pass.ServeHTTP(w, r)
		}
	case setBased != nil || query.Get("fieldSelector") != "":
		pass.ServeHTTP(w, r)
	default:
		p.list(w, r, pass)
	}
}

func (p *operatorProxy) answerFromCache(w http.ResponseWriter, key string) bool {
	answer, hit := p.cache.Load(key)
	if hit {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Cache", "HIT")
		_, _ = w.Write(answer.([]byte))
	}
	return hit
}

// passAndKeep keeps a successful answer under key, unless that is empty.
func (p *operatorProxy) passAndKeep(w http.ResponseWriter, r *http.Request, pass http.Handler, key string) {
	answer := httptest.NewRecorder()
	pass.ServeHTTP(answer, r)
	if key != "" && answer.Code < http.StatusMultipleChoices {
		p.cache.LoadOrStore(key, answer.Body.Bytes())
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}

// list ignores limit and continue, and gives the whole list with no version and always the same token.
func (p *operatorProxy) list(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	whole, query := r.Clone(r.Context()), r.URL.Query()
	query.Del("limit")
	query.Del("continue")
	whole.URL.RawQuery = query.Encode()
	whole.Header.Set("Accept", "application/json")
	answer := httptest.NewRecorder()
	pass.ServeHTTP(answer, whole)
	var list Object
	if answer.Code != http.StatusOK || json.Unmarshal(answer.Body.Bytes(), &list) != nil {
		pass.ServeHTTP(w, r)
		return
	}
	list["metadata"] = Object{"continue": "continue-not-supported"}
	key := r.URL.Path + "?" + query.Get("labelSelector")
	p.cache.LoadOrStore(key, []byte(list.JSON()))
	p.answerFromCache(w, key)
}

func (p *operatorProxy) create(w http.ResponseWriter, r *http.Request, pass http.Handler, namespace string) {
	var owner operatorOwner
	var object unstructured.Unstructured
	user, _, _ := r.BasicAuth()
	identity, _ := base64.URLEncoding.DecodeString(user)
	body, _ := io.ReadAll(r.Body)
	if json.Unmarshal(identity, &owner) != nil || json.Unmarshal(body, &object) != nil {
		Answer(w, http.StatusBadRequest)
		return
	}
	if namespace == owner.Namespace {
		object.SetOwnerReferences(append(object.GetOwnerReferences(), owner.OwnerReference))
	} else {
		group, _, _ := strings.Cut(owner.APIVersion, "/")
		annotations := map[string]string{
			"operator-sdk/primary-resource": owner.Namespace + "/" + owner.Name, "operator-sdk/primary-resource-type": owner.Kind + "." + group,
		}
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), annotations))
	}
	body, _ = object.MarshalJSON()
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	key := r.URL.Path + "/" + object.GetName()
	if r.URL.Query().Has("dryRun") || object.GetName() == "" {
		key = ""
	}
	p.passAndKeep(w, r, pass, key)
}
