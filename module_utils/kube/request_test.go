package kube

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProjectRequestIsNeverSentAsADryRun(t *testing.T) {
	g := newGate(t, "")
	request := Request{Method: http.MethodPost, Path: "/apis/project.openshift.io/v1/projectrequests", Body: []byte("{}")}
	_, err := connectAs(t, g.URL, "", Access{}).DryRun().askServer(t.Context(), request)
	assert.ErrorContains(t, err, "ignores dryRun")
	assert.Empty(t, g.headers())
}
