package pods

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func newForJobs(t *testing.T) *harness.H {
	h := harness.New(t)
	h.NeedPods()
	return h
}

// jobSpec has more fields of the Job and of its pod, each followed by a comma.
func jobSpec(job, pod, script string) string {
	return "{" + job + " template: {spec: {" + pod + " terminationGracePeriodSeconds: 1, automountServiceAccountToken: false," +
		` containers: [{name: main, image: busybox, command: [sh, -c, "` + script + `"]}]}}}`
}

const never = "restartPolicy: Never,"

// awaitOnly waits until the namespace has just these Jobs, and no pod of another.
func awaitOnly(t *testing.T, h *harness.H, jobs ...string) {
	t.Helper()
	assert.ElementsMatch(t, jobs, strings.Fields(h.Kubectl("get", "jobs", "-o=jsonpath={.items[*].metadata.name}")))
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Subset(t, jobs, strings.Fields(h.Kubectl("get", "pods", "-o=jsonpath={.items[*].metadata.labels.job-name}")))
	}, 2*time.Minute, 500*time.Millisecond)
}

func TestJobRunsAndDeletesOnlyItself(t *testing.T) {
	h := newForJobs(t)
	h.Apply("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: " + jobSpec("", never, "true") + "}\n---\n" +
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, spec: {schedule: '@daily', suspend: true, successfulJobsHistoryLimit: 0,\n" +
		" jobTemplate: {metadata: {labels: {team: data}}, spec: " + jobSpec("ttlSecondsAfterFinished: 0,", never, "echo saved") + "}}}")
	res := h.Play(`
		- name: predicted
		  kubego.core.k8s_job: &migrate {namespace: "{{ ns }}", name: migrate, image: busybox, command: [printf, '%s\n', "a b", "$$ $(HOME) $$(x) $$$(y) $$$", 7]}
		  check_mode: true
		  diff: true
		- {name: image, kubego.core.k8s_job: *migrate}
		- {name: cron, kubego.core.k8s_job: {namespace: "{{ ns }}", from_cronjob: backup, keep: true}}
	`)
	predicted, image, cron := res.Task("predicted"), res.Task("image"), res.Task("cron")
	for _, task := range []*harness.Result{predicted, image, cron} {
		assert.Equal(t, []any{true, 0}, []any{task.Changed(), task.Get("rc")}, task.Name)
		assert.Empty(t, task.Warnings(), task.Name)
	}
	assert.Contains(t, predicted.Map("diff").JSON(), "busybox")
	assert.Equal(t, []string{"a b", "$$ $(HOME) $$(x) $$$(y) $$$", "7"}, image.Strings("log_lines"))
	assert.Regexp(t, "^"+image.Text("name")+"-", image.Text("pod"))
	assert.Equal(t, "saved\n", cron.Get("log"))
	assert.Equal(t, "data", h.Get("job", cron.Text("name")).Get("metadata.labels.team"))
	awaitOnly(t, h, "migrate", cron.Text("name"))
	assert.NotEmpty(t, h.Kubectl("get", "pods", "-o=name", "--selector=job-name=migrate"))
}

func TestJobFailures(t *testing.T) {
	h := newForJobs(t)
	defined := func(job, pod, script string) map[string]any {
		return map[string]any{"definition": "spec: " + jobSpec(job, pod, script)}
	}
	cases := map[string]struct {
		args     map[string]any
		msg, log string
		rc       any
	}{
		"exits":    {map[string]any{"image": "busybox", "command": "sh -c 'echo oops >&2; exit 3'", "keep_failed": true}, "exit code 3", "oops\n", 3},
		"init":     {defined("backoffLimit: 0,", never+"initContainers: [{name: i, image: busybox, command: [sh, -c, 'echo early; exit 4']}],", "true"), "container i ", "early\n", 4},
		"restarts": {defined("backoffLimit: 0,", "restartPolicy: OnFailure,", "echo again; exit 5"), "BackoffLimitExceeded", "again\n", 5},
		"unpulled": {map[string]any{"image": "missing", "start_timeout": 2}, "no container within 2s (start_timeout)", "", nil},
		"stuck": {map[string]any{"start_timeout": 5, "definition": "spec: " + jobSpec("",
			never+"initContainers: [{name: i, image: busybox, command: [sh, -c, exit]}, {name: next, image: missing}],", "true")}, "within 5s (start_timeout)", "", nil},
		"invalid": {map[string]any{"image": "busybox:"}, "can never be valid\n", "", nil},
		"paused":  {map[string]any{"definition": "spec: " + jobSpec("suspend: true,", never, "true"), "timeout": 1}, "timed out after 1s", "", nil},
	}
	running := map[string]*harness.ModuleProcess{}
	for name, c := range cases {
		c.args["namespace"], c.args["name"] = h.Namespace, name
		running[name] = h.StartModule("k8s_job", c.args)
	}
	var kept string
	for name, c := range cases {
		result := running[name].Result()
		assert.True(t, result.Failed() && result.Changed(), name)
		assert.Contains(t, result.Msg(), c.msg, name)
		assert.Equal(t, []any{c.log, c.rc}, []any{result.Get("log"), result.Get("rc")}, "%s: %v", name, result.Warnings())
		assert.Len(t, result.List("diagnostics"), 1, name)
		if name == "exits" {
			kept = result.Text("name")
		}
	}
	awaitOnly(t, h, kept)
}

func TestAnInterruptedJobIsStopped(t *testing.T) {
	h := newForJobs(t)
	module := h.StartModule("k8s_job", map[string]any{"namespace": h.Namespace, "name": "long", "definition": "spec: " + jobSpec("", never, "echo so far; exec sleep 9999")})
	require.Eventually(t, func() bool {
		log, _ := h.TryKubectl("", "logs", "--selector=job-name")
		return strings.Contains(log, "so far")
	}, 5*time.Minute, 500*time.Millisecond)
	module.Signal(syscall.SIGTERM)
	result := module.Result()
	assert.True(t, result.Failed() && result.Changed())
	assert.Contains(t, result.Msg(), "interrupted")
	h.Kubectl("wait", "--for=delete", "--timeout=300s", "job/"+result.Text("name"))
	awaitOnly(t, h)
}

func TestAJobWhoseAnswersAreLostRunsOnce(t *testing.T) {
	h := newForJobs(t)
	var created, deleted atomic.Int32
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch {
		case r.Method == http.MethodPost && created.Add(1) == 1, r.Method == http.MethodDelete && deleted.Add(1) == 1:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			harness.Drop()
		case strings.HasSuffix(r.URL.Path, "/log"):
			harness.Answer(w, http.StatusForbidden)
		default:
			pass.ServeHTTP(w, r)
		}
	})
	result := h.Module("k8s_job", map[string]any{"kubeconfig": kubeconfig, "namespace": h.Namespace, "name": "once", "image": "busybox", "command": "echo"})
	assert.Equal(t, []any{false, true, 0}, []any{result.Failed(), result.Changed(), result.Get("rc")}, result.Msg())
	assert.EqualValues(t, 1, created.Load())
	require.Len(t, result.Warnings(), 1)
	assert.Contains(t, result.Warnings()[0], "could not be read")
	awaitOnly(t, h)
}

func TestAJobWhoseCredentialExpiresIsNotAwaitedForever(t *testing.T) {
	t.Parallel()
	for name, isLastAllowed := range map[string]func(*http.Request) bool{
		"before the wait": func(r *http.Request) bool { return r.Method == http.MethodPost },
		"during the wait": func(r *http.Request) bool {
			return strings.HasSuffix(r.URL.Path, "/jobs") && r.Method == http.MethodGet
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			var expired, deleted atomic.Bool
			kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				if r.Method == http.MethodDelete {
					deleted.Store(true)
				}
				if expired.Load() {
					harness.Answer(w, http.StatusUnauthorized)
					return
				}
				if isLastAllowed(r) {
					expired.Store(true)
				}
				pass.ServeHTTP(w, r)
			})
			result := h.Module("k8s_job", map[string]any{
				"kubeconfig": kubeconfig, "request_timeout": 9, "namespace": h.Namespace, "name": "long", "definition": "spec: " + jobSpec("suspend: true,", never, "true"),
			})
			assert.True(t, result.Failed() && result.Changed())
			assert.Contains(t, result.Msg(), "may have expired")
			assert.Contains(t, result.Msg(), "the Job is left in the cluster")
			assert.False(t, deleted.Load(), "a deletion might be allowed again, and would stop a sound Job")
			awaitOnly(t, h, result.Text("name"))
		})
	}
}

func TestJobRefusals(t *testing.T) {
	h := harness.New(t)
	for phrase, args := range map[string]map[string]any{
		"one of the following is required":  {},
		"mutually exclusive":                {"image": "busybox", "from_cronjob": "backup"},
		"required by 'command': image":      {"from_cronjob": "backup", "command": "true"},
		`cronjobs.batch "backup" not found`: {"from_cronjob": "backup"},
		"must be a Job":                     {"definition": "{apiVersion: v1, kind: Pod}"},
		"holds 2 objects":                   {"definition": "spec: {}\n---\nspec: {}"},
		"could adopt other pods":            {"definition": "spec: " + jobSpec("manualSelector: true, selector: {},", never, "true")},
		"restartPolicy":                     {"definition": "spec: " + jobSpec("", "", "true")},
		"command is null":                   {"image": "busybox", "command": nil},
		"timeout must be":                   {"image": "busybox", "timeout": -1},
	} {
		args["namespace"], args["name"] = h.Namespace, "refused"
		assertRefused(t, h.Module("k8s_job", args), phrase)
	}
	awaitOnly(t, h)
}
