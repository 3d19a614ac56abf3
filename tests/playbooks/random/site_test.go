package random

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

type kind struct {
	name, plural, group string
	// managed are the names that the release and the set give to objects of the kind.
	managed []string
}

var (
	configMaps  = &kind{"ConfigMap", "configmaps", "", []string{"shop-config", "member"}}
	secrets     = &kind{"Secret", "secrets", "", []string{"shop-login", "member"}}
	services    = &kind{"Service", "services", "", []string{"member"}}
	deployments = &kind{"Deployment", "deployments", "apps", []string{"shop-web", "member"}}
	jobs        = &kind{name: "Job", plural: "jobs", group: "batch"}
	pods        = &kind{name: "Pod", plural: "pods"}
	accounts    = &kind{name: "ServiceAccount", plural: "serviceaccounts"}
	cronJobs    = &kind{name: "CronJob", plural: "cronjobs", group: "batch"}
	widgets     = &kind{name: "Widget", plural: "widgets"}
	namespaces  = &kind{name: "Namespace", plural: "namespaces"}
	nodes       = &kind{name: "Node", plural: "nodes"}
	crds        = &kind{name: "CustomResourceDefinition", plural: "customresourcedefinitions", group: "apiextensions.k8s.io"}
	// releases stands for a release's records together.
	releases = &kind{name: "release"}

	namespacedKinds = []*kind{configMaps, secrets, services, deployments, jobs, pods, accounts, cronJobs, widgets}
	allKinds        = append([]*kind{namespaces, nodes, crds}, namespacedKinds...)
)

// address names an object or a release.
type address struct {
	kind            *kind
	namespace, name string
}

func (a address) String() string {
	return a.kind.name + " " + strings.TrimPrefix(a.namespace+"/"+a.name, "/")
}

// site is the part of the cluster that one seed's playbooks work on.
type site struct {
	seed uint64
	// home is always there. Tasks make and delete the spare namespace, the CRD of the group, and the Node.
	home, spare, group, node string
	// repository serves the chart too.
	chart, repository string

	t      *testing.T
	h      *harness.H
	client dynamic.Interface
}

const chartFolder = "testdata/app"

// serveChart gives the URL of a repository with the chart.
func serveChart(t *testing.T, h *harness.H) string {
	folder, helm := t.TempDir(), h.Tool("helm3", "helm")
	chart, err := filepath.Abs(chartFolder)
	require.NoError(t, err)
	h.Command(helm, "package", chart, "--destination", folder).OK()
	h.Command(helm, "repo", "index", folder).OK()
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	return server.URL
}

// newSite gives the drawer of a site that is ready for its first playbook.
func newSite(t *testing.T, h *harness.H, seed uint64, repository string) *drawer {
	// Not as the test's user, so that the audit log has only the modules' requests.
	config, err := clientcmd.BuildConfigFromFlags("", cluster.FromEnvironment().Kubeconfig)
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	chart, err := filepath.Abs(chartFolder)
	require.NoError(t, err)
	id := fmt.Sprintf("%s-%d-", h.Namespace, seed)
	s := &site{seed, id + "home", id + "spare", id + "group.example.com", id + "node", chart, repository, t, h, client}
	t.Cleanup(s.cleanUp)

	d := newDrawer(s)
	edits, tasks := d.start()
	s.edit(edits...)
	s.settled()
	for _, task := range tasks {
		result := h.Module(task.module, task.args)
		require.False(t, result.Failed(), "seed %d: %s", seed, result.Msg())
	}
	return d
}

// cleanUp leaves the namespaces on a cluster that is thrown away, since deleting one takes over a hundred requests.
func (s *site) cleanUp() {
	s.edit(edit{verb: "delete", target: address{nodes, "", s.node}}, edit{verb: "delete", target: address{crds, "", s.crd()}})
	for _, namespace := range []string{s.home, s.spare} {
		require.NoError(s.t, s.collection(deployments, namespace).DeleteCollection(context.Background(), inBackground, metav1.ListOptions{}))
	}
}

func (s *site) crd() string { return widgets.plural + "." + s.group }

func (s *site) has(a address) bool {
	name := cmp.Or(a.namespace, a.name)
	return name == s.home || name == s.spare || name == s.node || name == s.crd()
}

func (s *site) resource(k *kind) schema.GroupVersionResource {
	if k == widgets {
		return schema.GroupVersionResource{Group: s.group, Version: "v1", Resource: k.plural}
	}
	return schema.GroupVersionResource{Group: k.group, Version: "v1", Resource: k.plural}
}

func (s *site) apiVersion(k *kind) string { return s.resource(k).GroupVersion().String() }

func (s *site) collection(k *kind, namespace string) dynamic.ResourceInterface {
	return s.client.Resource(s.resource(k)).Namespace(namespace)
}

// edit is a create, a merge patch or a delete by hand.
type edit struct {
	verb   string
	target address
	body   object
}

func (e edit) String() string {
	return fmt.Sprint(e.verb, " ", e.target, " ", harness.Object(e.body).JSON())
}

var inBackground = metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}

// edit passes over an edit whose object is missing, or for a create is there.
func (s *site) edit(edits ...edit) {
	ctx := context.Background()
	for _, e := range edits {
		collection, body := s.collection(e.target.kind, e.target.namespace), []byte(harness.Object(e.body).JSON())
		var err error
		switch e.verb {
		case "create":
			created := &unstructured.Unstructured{}
			require.NoError(s.t, created.UnmarshalJSON(body))
			_, err = collection.Create(ctx, created, metav1.CreateOptions{FieldManager: "hand"})
		case "patch":
			_, err = collection.Patch(ctx, e.target.name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: "hand"})
		case "delete":
			err = collection.Delete(ctx, e.target.name, inBackground)
		}
		if !apierrors.IsNotFound(err) && !apierrors.IsAlreadyExists(err) {
			require.NoError(s.t, err, e)
		}
	}
}

// snapshot has a site's objects, less those that controllers make.
type snapshot map[address]harness.Object

// settled reads the site once the controller has seen each Deployment, and so has numbered its revisions.
func (s *site) settled() snapshot {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		objects, observed := s.read(), true
		for a, live := range objects {
			observed = observed && (a.kind != deployments || live.Get("status.observedGeneration") == live.Get("metadata.generation"))
		}
		if observed {
			return objects
		}
		require.True(s.t, time.Now().Before(deadline), "the Deployments of seed %d are not observed", s.seed)
	}
}

func (s *site) read() snapshot {
	objects := snapshot{}
	list := func(k *kind, namespace, fields string) {
		found, err := s.collection(k, namespace).List(s.t.Context(), metav1.ListOptions{FieldSelector: fields})
		if apierrors.IsNotFound(err) {
			return
		}
		require.NoError(s.t, err)
		for _, item := range found.Items {
			if len(item.GetOwnerReferences()) == 0 && item.GetName() != "kube-root-ca.crt" && item.GetName() != "default" {
				objects[address{k, namespace, item.GetName()}] = item.Object
			}
		}
	}
	for _, a := range []address{{namespaces, "", s.home}, {namespaces, "", s.spare}, {nodes, "", s.node}, {crds, "", s.crd()}} {
		list(a.kind, "", "metadata.name="+a.name)
	}
	for _, namespace := range []string{s.home, s.spare} {
		for _, k := range namespacedKinds {
			if objects[address{namespaces, "", namespace}] != nil {
				list(k, namespace, "")
			}
		}
	}
	return objects
}
