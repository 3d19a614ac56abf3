package preview

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestWhatAControllerWouldReplaceIsNotTakenForGone(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}")
	h.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: owned, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: %s, controller: true}]}}",
		h.Get("configmap", "owner").Get("metadata.uid")))
	run := h.Play(`
		- {kubego.core.k8s: {kind: ConfigMap, name: owned, namespace: "{{ ns }}", state: absent}}
		- {name: read, kubego.core.k8s_info: {kind: ConfigMap, name: owned, namespace: "{{ ns }}"}}
	`, "--check")
	assert.Len(t, run.Task("read").List("resources"), 1)
}
