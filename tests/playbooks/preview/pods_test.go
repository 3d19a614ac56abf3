package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPreviewOfJobsOnAnEmptyCluster(t *testing.T) {
	h := harness.New(t)
	h.Vars["shop"] = h.Namespace + "-shop"
	run := h.Play(`
		- kubego.core.k8s: {kind: Namespace, name: "{{ shop }}"}
		- kubego.core.k8s: {api_version: batch/v1, kind: CronJob, name: backup, namespace: "{{ shop }}", definition: {spec: {schedule: "@daily"}}}
		- {name: image, kubego.core.k8s_job: {name: migrate, image: busybox, namespace: "{{ shop }}"}}
		- {name: cron, kubego.core.k8s_job: {from_cronjob: backup, namespace: "{{ shop }}"}}
		- {name: "fails: no CronJob", kubego.core.k8s_job: {from_cronjob: typo, namespace: "{{ shop }}"}}
		- {name: "fails: no namespace", kubego.core.k8s_job: {name: migrate, image: busybox, namespace: "{{ shop }}-typo"}}
	`, "--check")
	for _, name := range []string{"image", "cron"} {
		task := run.Task(name)
		assert.Contains(t, warnings(task), "An earlier task would", name)
		assert.Equal(t, []any{true, 0, ""}, []any{task.Changed(), task.Get("rc"), task.Get("log")}, name)
	}
}
