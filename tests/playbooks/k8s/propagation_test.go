package k8s_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestDeletedJobTakesItsPodsUnlessToldOtherwise(t *testing.T) {
	h := harness.New(t)
	for _, name := range []string{"named", "selected", "all", "orphaned", "marked"} {
		h.Apply(strings.Replace(job(name, "true"), "restartPolicy:", "schedulerName: none, restartPolicy:", 1))
		h.Kubectl("wait", "--timeout=2m", "--for=jsonpath={.status.active}=1", "job/"+name)
	}
	h.Kubectl("patch", "job", "marked", "-p", `{"metadata": {"finalizers": ["orphan"]}}`)
	for _, args := range []string{
		"name: named", "label_selectors: [job-name=selected]", "name: orphaned, delete_options: {propagationPolicy: Orphan}", "delete_all: true",
	} {
		assert.True(t, succeeds(t, h, "state: absent, api_version: batch/v1, kind: Job, wait: true, "+args).Changed(), args)
	}
	h.Kubectl("wait", "--timeout=2m", "--for=delete", "pods", "-l", "job-name in (named, selected, all)")
	assert.Equal(t, "marked orphaned", h.Kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.labels.job-name}"))
}
