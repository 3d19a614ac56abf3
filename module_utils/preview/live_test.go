package preview

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/internal/nested"
	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
)

// realCluster answers reads by their path, and every write with a refusal or else a Status.
type realCluster struct {
	answers map[string]string
	refusal error
}

func (r realCluster) send(_ context.Context, request Request) ([]byte, error) {
	if request.Method != http.MethodGet {
		return []byte(`{"kind": "Status"}`), r.refusal
	}
	if answer, found := r.answers[request.Path]; found {
		return []byte(answer), nil
	}
	return nil, apierrors.NewNotFound(resource{}.groupResource(), "")
}

// under returns a task, and the function by which it makes requests of a new layer over r.
func (r realCluster) under(t *testing.T, checkMode bool) (*ansible.Task, func(method, path, body string) (tree, error)) {
	task := ansible.NewTask("test")
	task.CheckMode = checkMode
	c := New(Options{Task: task, Schemas: &openapi.Cache{}})
	return task, func(method, path, body string) (tree, error) {
		request := Request{Method: method, Path: path, Query: url.Values{}, Body: []byte(body)}
		answer, err := c.Do(t.Context(), request, r.send)
		read, _ := decode(answer)
		return orEmpty(read, &object{}).Object, err
	}
}

const flows = "/apis/a.test/v1/flows"

func flow(metadata string) string {
	return `{"apiVersion": "a.test/v1", "kind": "Flow", "metadata": {` + metadata + `}}`
}

func TestOnlyCheckModeDoesWithoutTheServersDryRun(t *testing.T) {
	cluster := realCluster{refusal: apierrors.NewBadRequest(`admission webhook "old" does not support dry run`)}
	for _, checkMode := range []bool{true, false} {
		_, do := cluster.under(t, checkMode)
		_, err := do(http.MethodPost, flows, flow(`"name": "one"`))
		assert.Equal(t, checkMode, err == nil, err)
	}
}

func TestAListAfterADelete(t *testing.T) {
	for name, c := range map[string]struct {
		finalizers, options string
		left                int
		doubts              bool
	}{
		"the dependent goes too":          {"", "{}", 0, false},
		"the request orphans it":          {"", `{"propagationPolicy": "Orphan"}`, 1, false},
		"a finalizer orphans it":          {`"orphan"`, "{}", 1, false},
		"the request overrides that":      {`"orphan"`, `{"propagationPolicy": "Background"}`, 0, false},
		"an operator still holds the one": {`"a.test/hold"`, "{}", 0, true},
	} {
		owner := flow(`"name": "owner", "uid": "1", "finalizers": [` + c.finalizers + `]`)
		dependent := flow(`"name": "dependent", "uid": "2", "ownerReferences": [{"uid": "1"}]`)
		// A CRD may call its list anything.
		list := `{"kind": "FlowCollection", "items": [` + owner + "," + dependent + `]}`
		task, do := realCluster{answers: map[string]string{flows: list, flows + "/owner": owner}}.under(t, true)
		_, err := do(http.MethodDelete, flows+"/owner", c.options)
		require.NoError(t, err, name)
		listed, err := do(http.MethodGet, flows, "")
		require.NoError(t, err, name)
		assert.Len(t, nested.Maps(listed, "items"), c.left, name)
		assert.Equal(t, c.doubts, strings.Contains(strings.Join(task.Warnings(), ""), "finalizer a.test/hold"), name)
	}
}

func TestAReleasesRecordIsSecretInAConfigMapToo(t *testing.T) {
	assert.True(t, isSecret(secrets, &entry{}))
	assert.True(t, isSecret(configMaps, &entry{Labels: map[string]string{"owner": "helm"}}))
	assert.False(t, isSecret(configMaps, &entry{}))
}
