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
		- kubego.core.k8s: {api_version: batch/v1, kind: CronJob, name: backup, namespace: "{{ shop }}", definition: {spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}}}}}}
		- {name: image, kubego.core.k8s_job: {name: migrate, image: busybox, namespace: "{{ shop }}"}}
		- {name: cron, kubego.core.k8s_job: {from_cronjob: backup, namespace: "{{ shop }}"}}
		- {name: "fails: no CronJob", kubego.core.k8s_job: {from_cronjob: typo, namespace: "{{ shop }}"}}
		- {name: "fails: no namespace", kubego.core.k8s_job: {name: migrate, image: busybox, namespace: "{{ shop }}-typo"}}
	`, "--check")
	for _, name := range []string{"image", "cron"} {
		task := run.Task(name)
		assert.Contains(t, warnings(task), "could not validate", name)
		assert.Equal(t, []any{true, 0, ""}, []any{task.Changed(), task.Get("rc"), task.Get("log")}, name)
	}
}

func TestPreviewOfASmokeTestOnAnEmptyCluster(t *testing.T) {
	run := harness.New(t).Play(`
		- kubego.core.k8s: {kind: Service, name: web, namespace: "{{ ns }}", definition: {spec: {selector: {app: web}, ports: [{port: 80}]}}}
		- {name: forward, kubego.core.k8s_port_forward: {target: service/web, port: 80, namespace: "{{ ns }}"}, register: web}
		- {name: smoke, uri: {url: "http://127.0.0.1:{{ web.local_port }}/"}}
		- {name: end, kubego.core.k8s_port_forward: {target: service/web, state: absent, namespace: "{{ ns }}"}}
		- {name: "fails: typo", kubego.core.k8s_port_forward: {target: service/wbe, port: 80, namespace: "{{ ns }}"}}
	`, "--check")
	assert.Contains(t, warnings(run.Task("forward")), "An earlier task would")
	assert.True(t, run.Task("forward").Skipped() && run.Task("smoke").Skipped())
}
