package preview

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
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
	// OpenShift makes a Namespace of each.
	if ref.Is("project.openshift.io", "Project") || ref.Is("project.openshift.io", "ProjectRequest") {
		return namespaceName(ref.Name)
	}
	return name{ref.Group, ref.Kind, ref.Namespace, ref.Name}
}

func namespaceName(namespace string) name { return name{Kind: "Namespace", Name: namespace} }

func crdName(group, plural string) name {
	return name{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: plural + "." + group}
}

func (n name) String() string {
	return kube.Ref{Resource: kube.Resource{Kind: n.Kind}, Namespace: n.Namespace, Name: n.Name}.String()
}

// Note tells later tasks of an outcome that creates or deletes its object.
func (r *Run) Note(outcome reconcile.Outcome) {
	switch {
	case !outcome.Changed:
	case outcome.Before == nil && outcome.After != nil:
		r.NoteCreated(outcome.Ref, outcome.After)
	case outcome.Before != nil && outcome.After == nil && metav1.GetControllerOf(outcome.Before) == nil:
		// A controller would replace what it owns, as when a playbook deletes a pod to restart it.
		r.NoteDeleted(outcome.Ref)
	}
}

// NoteCreated tells later tasks that this one would create an object. The object matters only for a CRD, and may be nil.
func (r *Run) NoteCreated(ref kube.Ref, object *kube.Object) {
	r.add(note{name: nameOf(ref), Plural: ref.Plural, Serves: servedBy(object)})
}

// NoteDeleted tells later tasks that this one would delete an object.
func (r *Run) NoteDeleted(ref kube.Ref) { r.add(note{name: nameOf(ref), Deleted: true}) }

func (r *Run) add(n note) {
	if !r.task.KeepsNotes() || n.Name == "" {
		return
	}
	n.Cluster = r.cluster
	line, _ := json.Marshal(n) // text and booleans always encode
	r.task.AddNote(line)
}

func servedBy(crd *kube.Object) (served []kube.Resource) {
	if crd == nil || crd.GetKind() != "CustomResourceDefinition" {
		return nil
	}
	text := func(path ...string) string { return nested.Get[string](crd.Object["spec"], path...) }
	var shortNames []string
	for _, item := range nested.Get[[]any](crd.Object, "spec", "names", "shortNames") {
		if short, ok := item.(string); ok {
			shortNames = append(shortNames, short)
		}
	}
	for _, version := range nested.Maps(crd.Object, "spec", "versions") {
		if version["served"] != true {
			continue
		}
		resource := kube.Resource{
			Group: text("group"), Version: nested.Get[string](version, "name"), Kind: text("names", "kind"), Plural: text("names", "plural"),
			Singular: text("names", "singular"), ShortNames: shortNames, Namespaced: text("scope") == "Namespaced",
		}
		if nested.Map(version, "subresources", "scale") != nil {
			resource.Subresources = []string{"scale"}
		}
		served = append(served, resource)
	}
	return served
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
