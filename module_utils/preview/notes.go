package preview

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// note says that a task would have created or deleted one object. It holds names only.
type note struct {
	Cluster string
	name
	Plural  string `json:",omitempty"`
	Deleted bool   `json:",omitempty"`
	// Serves has, for a CRD, its kind at each version.
	Serves []kube.Resource `json:",omitempty"`
}

// name identifies an object at any version of its kind.
type name struct{ Group, Kind, Namespace, Name string }

func nameOf(ref kube.Ref) name {
	if ref.IsNamespace() {
		return namespaceName(ref.Name)
	}
	return name{ref.Group, ref.Kind, ref.Namespace, ref.Name}
}

func namespaceName(namespace string) name { return name{Kind: "Namespace", Name: namespace} }

func crdName(group, plural string) name {
	return name{Group: kube.CRDs.Group, Kind: kube.CRDs.Kind, Name: plural + "." + group}
}

func holdersOf(ref kube.Ref) []name {
	return []name{namespaceName(ref.Namespace), crdName(ref.Group, ref.Plural)}
}

func (n name) String() string {
	return kube.Ref{Resource: kube.Resource{Kind: n.Kind}, Namespace: n.Namespace, Name: n.Name}.String()
}

// Note tells later tasks of an outcome that creates or deletes its object.
func (r *Run) Note(outcome reconcile.Outcome) {
	switch {
	case !outcome.Changed:
	case outcome.Before == nil && outcome.After != nil:
		if outcome.Succeeds {
			r.NoteDeleted(outcome.Ref)
		}
		r.NoteCreated(outcome.Ref, outcome.After)
	case outcome.Before != nil && outcome.After == nil && metav1.GetControllerOf(outcome.Before) == nil:
		// A controller would replace what it owns, as when a playbook deletes a pod to restart it.
		r.NoteDeleted(outcome.Ref)
	}
}

// NoteCreated tells later tasks that this one would create an object. The object matters only for a CRD, and may be nil.
func (r *Run) NoteCreated(ref kube.Ref, object *kube.Object) {
	created := note{name: nameOf(ref), Plural: ref.Plural}
	if crd := kube.ReadCRD(object); crd != nil {
		created.Serves = crd.Served
	}
	r.add(created)
}

// NoteDeleted tells later tasks that this one would delete an object.
func (r *Run) NoteDeleted(ref kube.Ref) { r.add(note{name: nameOf(ref), Deleted: true}) }

func (r *Run) add(n note) {
	if !r.task.CheckMode || n.Name == "" {
		return
	}
	n.Cluster = r.cluster
	line, _ := json.Marshal(n) // text and booleans always encode
	r.task.AddNote(ansible.Note{Path: []string{"names", strconv.FormatInt(time.Now().UnixNano(), 10)}, Public: line})
}

// clusterAt identifies a cluster by its address. A loopback address means another cluster on each machine.
func clusterAt(address string) string {
	if server, err := url.Parse(address); err == nil {
		host := strings.ToLower(server.Hostname())
		if host == "localhost" || net.ParseIP(host).IsLoopback() {
			machine, _ := os.Hostname()
			host += " on " + machine
		}
		port := server.Port()
		if port == "" && server.Scheme == "https" {
			port = "443"
		}
		address = host + ":" + port + strings.TrimRight(server.Path, "/")
	}
	digest := sha256.Sum256([]byte(address))
	return hex.EncodeToString(digest[:8])
}
