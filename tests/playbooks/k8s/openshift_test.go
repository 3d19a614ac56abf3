package k8s_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// openShift stands in for OpenShift's project API as an ordinary user meets it: Projects may not be
// created, one that is missing or someone else's may not be read, and a ProjectRequest ignores dryRun.
type openShift struct {
	mu       sync.Mutex
	projects map[string]harness.Object
	requests int
}

func (o *openShift) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	resource, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/apis/project.openshift.io/v1/"), "/")
	switch {
	case r.URL.Path == "/apis/project.openshift.io/v1":
		fmt.Fprint(w, `{"kind": "APIResourceList", "groupVersion": "project.openshift.io/v1", "resources": [{"name": "projects", "kind": "Project"}, {"name": "projectrequests", "kind": "ProjectRequest"}]}`)
	case resource == "projects" && r.Method == http.MethodGet && o.projects[name] != nil:
		fmt.Fprint(w, o.projects[name].JSON())
	case resource == "projectrequests" && r.Method == http.MethodPost:
		var request harness.Object
		_ = json.NewDecoder(r.Body).Decode(&request)
		name := request.Text("metadata.name")
		if _, taken := o.projects[name]; taken {
			w.WriteHeader(http.StatusConflict)
			fmt.Fprint(w, `{"kind": "Status", "reason": "AlreadyExists"}`)
			return
		}
		o.requests++
		o.projects[name] = harness.Object{"apiVersion": "project.openshift.io/v1", "kind": "Project", "metadata": map[string]any{
			"name": name, "uid": name, "annotations": map[string]any{"openshift.io/display-name": request.Text("displayName")},
		}}
		fmt.Fprint(w, o.projects[name].JSON())
	default:
		harness.Answer(w, http.StatusForbidden)
	}
}

func TestOpenShiftProjects(t *testing.T) {
	h := harness.Offline(t)
	api := &openShift{projects: map[string]harness.Object{"theirs": nil}}
	server := httptest.NewServer(api)
	defer server.Close()
	h.Vars["server"] = server.URL
	res := h.Play(`
		- module_defaults:
		    kubego.core.k8s: {host: "{{ server }}", api_key: developer-token, api_version: project.openshift.io/v1}
		  block:
		  - {name: "converges: request", kubego.core.k8s: {kind: ProjectRequest, name: shop}}
		  - name: "converges: enough for dry runs ahead"
		    kubego.core.k8s: {kind: ProjectRequest, definition: [{metadata: {name: a}}, {metadata: {name: b}}, {metadata: {name: c}}, {metadata: {name: d}}, {metadata: {name: e}}, {metadata: {name: f}}]}
		  - {name: "converges: project", kubego.core.k8s: {kind: Project, name: blog, definition: {metadata: {annotations: {openshift.io/display-name: Blog}}}}}
		  - {name: someone else's request, kubego.core.k8s: {kind: ProjectRequest, name: theirs}}
		  - {name: "fails: someone else's project", kubego.core.k8s: {kind: Project, name: theirs}}
	`)
	assert.Equal(t, 8, api.requests)
	assert.Equal(t, "Blog", res.Task("project").Get("result.metadata.annotations.openshift.io/display-name"))
	assert.False(t, res.Task("someone else's request").Changed())
	assert.Contains(t, warnings(res.Task("someone else's request")), "exists already")
	assert.Contains(t, res.Task("someone else's project").Msg(), "ask its administrator")
}
